package scheduler

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/internal/auth"
	"github.com/jetjob/jetjob/scheduler/internal/embedded"
	"github.com/jetjob/jetjob/scheduler/internal/streams"
)

// bus is the scheduler's NATS, embedded or not.
type bus struct {
	js  jetstream.JetStream
	url string // for workers; it holds no credential

	tokens   *auth.Tokens
	prepared chan struct{} // closed once tokens is set

	// Only with the embedded server:
	server       *embedded.Server
	observerFile string
}

func openBus(ctx context.Context, config *Config, node string, waiting func(reason string)) (_ *bus, err error) {
	b := &bus{prepared: make(chan struct{})}
	defer func() {
		if err != nil {
			b.close()
		}
	}()

	var conn *nats.Conn
	if config.NATSURL != "" {
		b.url = withoutCredentials(config.NATSURL)
		err = waitForNATS(ctx, config, waiting, func() (err error) {
			conn, err = nats.Connect(config.NATSURL, append(connectOptions(node, config.Log), config.NATSOptions...)...)
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("connecting to NATS at %s: %w", b.url, err)
		}
	} else {
		b.server, err = embedded.Start(ctx, embedded.Config{
			Dir: config.Data, Listen: config.NATSListen, Name: node, Cluster: config.cluster(), Log: config.Log,
			TLS: config.TLS, Host: config.certifiedHost(config.NATSListen), CAFile: config.CAFile, Authenticate: b.authenticate,
		})
		if err != nil {
			return nil, err
		}
		if err := b.server.Join(ctx, waiting); err != nil {
			return nil, err
		}
		b.url, b.observerFile = b.server.URL(), filepath.Join(config.Data, embedded.ObserverFile)
		if conn, err = b.server.Connect(connectOptions(node, config.Log)...); err != nil {
			return nil, err
		}
	}
	if b.js, err = jetstream.New(conn); err != nil {
		conn.Close()
		return nil, err
	}
	return b, nil
}

// prepare sets the streams up, and registers the admin token.
func (b *bus) prepare(ctx context.Context, config *Config, node, adminToken string) error {
	layout := streams.Config{Replicas: config.Replicas, LogMaxAge: config.LogsMaxAge, LogMaxBytes: config.LogsMaxBytes, Log: config.Log}
	if err := streams.Ensure(ctx, b.js, layout); err != nil {
		return err
	}
	tokens, err := streams.Hedge(ctx, func(ctx context.Context) (*auth.Tokens, error) {
		tokens, err := auth.NewTokens(ctx, b.js)
		if err != nil {
			return nil, err
		}
		return tokens, tokens.RegisterAdmin(ctx, node, adminToken)
	})
	if err == nil {
		b.tokens = tokens
		close(b.prepared)
	}
	return err
}

// workerURLs adds the other members of an embedded cluster, as far as they are up.
func (b *bus) workerURLs() string {
	if b.server == nil {
		return b.url
	}
	scheme, _, _ := strings.Cut(b.url, ":")
	var others []string
	for _, url := range b.js.Conn().DiscoveredServers() {
		if url = scheme + strings.TrimPrefix(url, "nats"); url != b.url {
			others = append(others, url)
		}
	}
	return strings.Join(append([]string{b.url}, slices.Sorted(slices.Values(others))...), ",")
}

func (b *bus) authenticate(token string) (auth.Identity, bool) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	select {
	case <-b.prepared:
	case <-ctx.Done():
		return auth.Identity{}, false
	}
	identity, err := b.tokens.Verify(ctx, token)
	return identity, err == nil
}

// expel disconnects the workers whose tokens are revoked, until ctx ends.
func (b *bus) expel(ctx context.Context) error {
	if b.server == nil {
		return nil
	}
	return unlessStopping(ctx, b.tokens.WatchRevoked(ctx, b.server.Revoke))
}

func (b *bus) close() {
	if b.js != nil {
		_ = b.js.Conn().FlushTimeout(time.Second) // the last acknowledgements; they can be lost
		b.js.Conn().Close()
	}
	if b.server != nil {
		b.server.Shutdown()
	}
}

func connectOptions(node string, log *zap.Logger) []nats.Option {
	return []nats.Option{
		nats.Name("jetjob-scheduler " + node),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(200 * time.Millisecond),
		nats.IgnoreAuthErrorAbort(),
		// A write must fail while NATS is away, not be sent long after it was given up.
		nats.ReconnectBufSize(-1),
		nats.PingInterval(2 * time.Second),
		nats.MaxPingsOutstanding(3),
		// Each direct get allocates a queue this long, which must hold its batch: 4,096 messages at most.
		nats.SyncQueueLen(5000),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				log.Warn("lost the connection to NATS", zap.Error(err))
			}
		}),
		nats.ReconnectHandler(func(conn *nats.Conn) {
			log.Info("connected to NATS again", zap.String("url", conn.ConnectedUrlRedacted()))
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS reports an error", zap.Error(err)) }),
	}
}

// withoutCredentials goes by the text, because a secret that needed escaping makes a URL parse wrongly.
func withoutCredentials(urls string) string {
	addresses := strings.Split(credentials.ReplaceAllString(urls, "$1$2"), ",")
	for i, address := range addresses {
		if addresses[i] = strings.TrimSpace(address); !strings.Contains(address, "://") {
			addresses[i] = "nats://" + addresses[i]
		}
	}
	return strings.Join(addresses, ",")
}

// credentials matches an address of a list up to its host.
var credentials = regexp.MustCompile(`(^|,)\s*(\w+://)?[^,]*@`)

// waitForNATS repeats a step of the start for as long as NATS is not up to it.
func waitForNATS(ctx context.Context, config *Config, waiting func(reason string), step func() error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := step()
		switch {
		case config.cluster() != nil && streams.Passing(err):
			waiting("waiting for the cluster: " + err.Error())
		case config.NATSURL != "" && streams.Away(err):
			// The error is left out: it names a new local port at each try, and would fill the log.
			waiting("waiting for NATS at " + withoutCredentials(config.NATSURL) + ": it does not answer, or some of its servers are down")
			config.Log.Debug("NATS is away", zap.Error(err))
		default:
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(200*time.Millisecond)), backoff.WithMaxElapsedTime(0))
	return err
}
