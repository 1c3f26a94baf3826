package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
)

// NATS is a stock nats-server that syncs every write and asks for no credentials.
type NATS struct {
	*Process
	Address string
	URL     string
}

// StartNATS starts one server and waits until JetStream answers.
func StartNATS(t T) *NATS {
	t.Helper()
	n := NewNATS(t, "")
	n.Start()
	n.AwaitReady()
	return n
}

// StartNATSCluster starts a cluster and waits until JetStream answers on each of its servers.
func StartNATSCluster(t T, size int) []*NATS {
	t.Helper()
	routes := make([]string, size)
	for i := range routes {
		routes[i] = Address(t)
	}
	servers := make([]*NATS, size)
	for i := range servers {
		servers[i] = NewNATS(t, fmt.Sprintf("server_name: n%d\ncluster {name: test, listen: %q, routes: [\"nats://%s\"]}",
			i, routes[i], strings.Join(routes, `", "nats://`)))
		servers[i].Start()
	}
	AwaitNATSCluster(t, servers...)
	return servers
}

// AwaitNATSCluster waits until JetStream answers on each server, and knows them all as places for a replica.
func AwaitNATSCluster(t T, servers ...*NATS) {
	t.Helper()
	for _, server := range servers {
		server.AwaitReady()
	}
	js := Connect(t, servers[0].URL)
	defer js.Conn().Close()
	soon := func(request func(context.Context) error) func() bool {
		return func() bool {
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
			defer cancel()
			return request(ctx) == nil
		}
	}
	Await(t, "room for a replica on each server", soon(func(ctx context.Context) error {
		_, err := js.CreateStream(ctx, jetstream.StreamConfig{Name: "PROBE", Replicas: len(servers), Storage: jetstream.MemoryStorage})
		return err
	}))
	Await(t, "the probe to be gone", soon(func(ctx context.Context) error {
		if err := js.DeleteStream(ctx, "PROBE"); !errors.Is(err, jetstream.ErrStreamNotFound) {
			return err
		}
		return nil
	}))
}

// NewNATS prepares a server, with more lines for its configuration file, and does not start it.
func NewNATS(t T, config string) *NATS {
	t.Helper()
	address := Address(t)
	n := &NATS{Process: NewProcess(t, "nats-server", "-c", "nats.conf"), Address: address, URL: "nats://" + address}
	config = fmt.Sprintf("listen: %q\njetstream {store_dir: %q, sync_interval: always}\n%s\n", address, n.Dir, config)
	require.NoError(t, os.WriteFile(filepath.Join(n.Dir, "nats.conf"), []byte(config), 0o600))
	return n
}

// AwaitReady waits until JetStream answers. In a cluster that takes a majority.
func (n *NATS) AwaitReady() {
	n.t.Helper()
	n.await("JetStream to answer", func() bool {
		conn, err := nats.Connect(n.URL)
		if err != nil {
			return false
		}
		defer conn.Close()
		ctx, cancel := context.WithTimeout(n.t.Context(), time.Second)
		defer cancel()
		js, err := jetstream.New(conn)
		require.NoError(n.t, err)
		_, err = js.AccountInfo(ctx)
		return err == nil
	})
}

// URLs lists the servers as --nats-url takes them.
func URLs(servers ...*NATS) string {
	urls := make([]string, len(servers))
	for i, server := range servers {
		urls[i] = server.URL
	}
	return strings.Join(urls, ",")
}

// Connect opens a connection that reconnects until t ends.
func Connect(t T, url string, options ...nats.Option) jetstream.JetStream {
	t.Helper()
	conn, err := nats.Connect(url, append(options, nats.Timeout(Patience), nats.MaxReconnects(-1), nats.ReconnectWait(50*time.Millisecond))...)
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(Patience))
	require.NoError(t, err)
	return js
}
