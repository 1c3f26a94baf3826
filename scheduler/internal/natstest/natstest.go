// Package natstest runs a real NATS server for the length of a test.
package natstest

import (
	"net"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/streams"
)

// Start connects to a new server that has all of jetjob's streams and buckets, and asks for no credentials.
func Start(t testing.TB) (*nats.Conn, jetstream.JetStream) {
	t.Helper()
	conn, js := StartBare(t, &server.Options{JetStream: true})
	require.NoError(t, streams.Ensure(t.Context(), js, streams.Config{}))
	return conn, js
}

// StartBare connects to a new, empty server. It fills in the address and the folder.
func StartBare(t testing.TB, options *server.Options) (*nats.Conn, jetstream.JetStream) {
	t.Helper()
	return connect(t, serve(t, options))
}

// StartCluster connects to a new, empty cluster of three servers.
func StartCluster(t testing.TB) (*nats.Conn, jetstream.JetStream) {
	t.Helper()
	// Even the first server must be given a route, so its port has to be known beforehand.
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, probe.Close())

	var servers []*server.Server
	for i, port := range []int{probe.Addr().(*net.TCPAddr).Port, server.RANDOM_PORT, server.RANDOM_PORT} {
		servers = append(servers, serve(t, &server.Options{
			ServerName: "n" + strconv.Itoa(i),
			JetStream:  true,
			Cluster:    server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: port},
			Routes:     server.RoutesFromStr("nats://" + probe.Addr().String()),
		}))
	}
	require.Eventually(t, func() bool {
		return slices.ContainsFunc(servers, func(s *server.Server) bool { return len(s.JetStreamClusterPeers()) == len(servers) })
	}, time.Minute, 10*time.Millisecond, "the cluster did not form")
	return connect(t, servers[0])
}

func serve(t testing.TB, options *server.Options) *server.Server {
	t.Helper()
	options.Host, options.Port, options.StoreDir, options.NoSigs = "127.0.0.1", server.RANDOM_PORT, t.TempDir(), true
	srv, err := server.NewServer(options)
	require.NoError(t, err)
	srv.Start()
	t.Cleanup(func() {
		srv.Shutdown()
		srv.WaitForShutdown()
	})
	require.True(t, srv.ReadyForConnections(time.Minute), "NATS did not start")
	return srv
}

func connect(t testing.TB, srv *server.Server) (*nats.Conn, jetstream.JetStream) {
	t.Helper()
	conn, err := nats.Connect(srv.ClientURL(), nats.Timeout(time.Minute))
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(time.Minute))
	require.NoError(t, err)
	return conn, js
}
