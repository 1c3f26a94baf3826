package kvstore_test

import (
	"context"
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/jetjob/jetjob/test/harness"
)

const patience = 30 * time.Second

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// node is a server that can be stopped, and started again with its address and its data.
type node struct {
	t       *testing.T
	options server.Options
	server  *server.Server
}

// reserve returns an address that nothing else takes while its server is stopped.
func reserve(t *testing.T) (host string, port int) {
	address := netip.MustParseAddrPort(harness.Address(t))
	return address.Addr().String(), int(address.Port())
}

func startNode(t *testing.T, options server.Options) *node {
	t.Helper()
	options.Host, options.Port = reserve(t)
	options.JetStream, options.StoreDir, options.NoSigs = true, t.TempDir(), true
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
	host, seed := reserve(t)

	var n *node
	for i, port := range []int{seed, server.RANDOM_PORT, server.RANDOM_PORT} {
		n = startNode(t, server.Options{
			ServerName: fmt.Sprint("n", i),
			Cluster:    server.ClusterOpts{Name: "test", Host: host, Port: port},
			Routes:     server.RoutesFromStr(fmt.Sprintf("nats://%s:%d", host, seed)),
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

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		require.FailNow(t, "nothing came")
	}
	return value
}
