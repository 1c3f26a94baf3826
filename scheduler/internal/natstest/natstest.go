// Package natstest runs a real NATS server for the length of a test.
package natstest

import (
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
	options.Host, options.Port, options.StoreDir, options.NoSigs = "127.0.0.1", server.RANDOM_PORT, t.TempDir(), true
	srv, err := server.NewServer(options)
	require.NoError(t, err)
	srv.Start()
	t.Cleanup(func() {
		srv.Shutdown()
		srv.WaitForShutdown()
	})
	require.True(t, srv.ReadyForConnections(time.Minute), "NATS did not start")

	conn, err := nats.Connect(srv.ClientURL(), nats.Timeout(time.Minute))
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	return conn, js
}
