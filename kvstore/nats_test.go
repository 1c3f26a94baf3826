package kvstore_test

import (
	"context"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

const patience = 30 * time.Second

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// node is a server that can be stopped, and started again with its address and its data.
type node struct {
	t       *testing.T
	options server.Options
	server  *server.Server
}

func startNode(t *testing.T, options server.Options) *node {
	t.Helper()
	options.Host, options.Port, options.JetStream, options.StoreDir, options.NoSigs = "127.0.0.1", server.RANDOM_PORT, true, t.TempDir(), true
	n := &node{t: t, options: options}
	n.start()
	t.Cleanup(n.stop)
	return n
}

func (n *node) start() {
	var err error
	n.server, err = server.NewServer(n.options.Clone())
	require.NoError(n.t, err)
	n.server.Start()
	require.True(n.t, n.server.ReadyForConnections(patience))
	n.options.Port = n.server.Addr().(*net.TCPAddr).Port
}

func (n *node) stop() {
	n.server.Shutdown()
	n.server.WaitForShutdown()
}

func (n *node) connect() jetstream.JetStream {
	conn, err := nats.Connect(n.server.ClientURL(), nats.Timeout(patience), nats.MaxReconnects(-1), nats.ReconnectWait(time.Millisecond))
	require.NoError(n.t, err)
	n.t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	require.NoError(n.t, err)
	return js
}

// withBucket starts a single server that has one bucket.
func withBucket(t *testing.T, config jetstream.KeyValueConfig) (*node, jetstream.KeyValue) {
	t.Helper()
	t.Parallel()
	n := startNode(t, server.Options{})
	kv, err := n.connect().CreateKeyValue(t.Context(), config)
	require.NoError(t, err)
	return n, kv
}

// withReplicatedBucket starts three servers that share one bucket.
func withReplicatedBucket(t *testing.T, name string) *node {
	t.Helper()
	t.Parallel()
	// A clustered server insists on a route, so the first is given one to itself.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	seed := listener.Addr().(*net.TCPAddr)
	require.NoError(t, listener.Close())

	var n *node
	for i, port := range []int{seed.Port, server.RANDOM_PORT, server.RANDOM_PORT} {
		n = startNode(t, server.Options{
			ServerName: fmt.Sprint("n", i),
			Cluster:    server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: port},
			Routes:     server.RoutesFromStr("nats://" + seed.String()),
		})
	}
	js := n.connect()
	require.Eventually(t, func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: name, Replicas: 3})
		return err == nil
	}, 2*patience, 10*time.Millisecond)
	return n
}

func receive[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(patience):
		require.FailNow(t, "nothing came")
		panic("unreachable")
	}
}
