// Package embedded runs a NATS server inside the scheduler, closed to all but three kinds of client:
// the scheduler, workers with an app's token, and a read-only observer.
package embedded

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/internal/auth"
	"github.com/jetjob/jetjob/scheduler/internal/datadir"
)

const (
	startTimeout = time.Minute
	tlsSeconds   = 5
)

// Config says where the server keeps its data and listens, and which workers it lets in.
type Config struct {
	// Dir is the scheduler's data folder. The server adds jetstream/ and ObserverFile to it.
	Dir string
	// Listen is a host and a port. Port 0 is any that is free.
	Listen string
	// TLS, if set, is required of every client. Host then stands for the address in URL, and CAFile goes into ObserverFile.
	TLS          *tls.Config
	Host, CAFile string
	// Name is the server's name.
	Name string
	// Cluster is nil for a single server. A member adds cluster/ to Dir in place of jetstream/.
	Cluster *Cluster
	// Authenticate says whose a worker's token is. It runs on that worker's connection, so it may
	// read from this server, or wait a moment for that to become possible. Nil refuses every worker.
	Authenticate func(token string) (auth.Identity, bool)
	Log          *zap.Logger

	standing *standing
}

// Server is a running NATS server with JetStream, on which acknowledged means on disk.
type Server struct {
	nats   *server.Server
	door   *door
	desk   *desk
	relay  *relay
	member *member // nil on a single server
	url    string

	launchedAt time.Time
}

// Start returns once the server has recovered its streams and accepts connections.
// ctx bounds only the start: the server runs until Shutdown.
func Start(ctx context.Context, config Config) (*Server, error) {
	config.Log = cmp.Or(config.Log, zap.NewNop())
	config.standing = &standing{}
	options, err := newOptions(config)
	if err != nil {
		return nil, err
	}
	s, err := launch(ctx, options, config)
	if err != nil {
		return nil, err
	}
	s.url = clientURL(*s.nats.Addr().(*net.TCPAddr), config)
	if err := writeObserverFile(config.Dir, s.url, s.door.observerToken, config.CAFile); err != nil {
		s.Shutdown()
		return nil, err
	}
	return s, nil
}

func launch(ctx context.Context, options *server.Options, config Config) (_ *Server, err error) {
	s := &Server{launchedAt: time.Now(), door: &door{
		schedulerToken: rand.Text(),
		deskToken:      rand.Text(),
		systemToken:    rand.Text(),
		relayToken:     rand.Text(),
		guests:         newGuests(),
		observerToken:  observerToken(config.Dir),
		authenticate:   config.Authenticate,
		log:            config.Log,
	}}
	options.CustomClientAuthentication = s.door
	if s.nats, err = server.NewServer(options); err != nil {
		return nil, fmt.Errorf("configure NATS: %w", err)
	}
	if err := s.start(ctx, config, options.Cluster.Port != 0); err != nil {
		s.Shutdown()
		return nil, fmt.Errorf("start NATS: %w", err)
	}
	return s, nil
}

func newOptions(config Config) (*server.Options, error) {
	if config.Dir == "" {
		return nil, errors.New("NATS needs a data folder")
	}
	host, port, err := splitAddress(config.Listen)
	if err != nil {
		return nil, fmt.Errorf("NATS cannot listen on %q: give a host and a port, such as 127.0.0.1:4222", config.Listen)
	}
	if err := probe(config.Listen); err != nil {
		return nil, err
	}
	options, err := storeOptions(config)
	if err != nil {
		return nil, err
	}
	options.Host, options.Port = host, cmp.Or(port, server.RANDOM_PORT)
	options.TLSConfig, options.TLSTimeout = config.TLS, tlsSeconds
	if config.Cluster == nil {
		return options, refuseMemberAlone(config.Dir)
	}
	return options, config.Cluster.configure(options, config.standing)
}

// probe tries an address. The server itself would do so only after recovering its streams, which can take long.
func probe(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("NATS cannot listen on %s: %w; stop what uses that address, or choose another", address, err)
	}
	return listener.Close()
}

func storeOptions(config Config) (*server.Options, error) {
	// Only a configuration text can give an account JetStream from the very start.
	options := &server.Options{}
	if err := options.ProcessConfigString("accounts { " + schedulerAccount + " { jetstream: enabled } }"); err != nil {
		return nil, fmt.Errorf("configure NATS: %w", err)
	}
	options.ServerName = config.Name
	options.JetStream, options.StoreDir, options.SyncAlways = true, config.Dir, true
	options.NoSigs = true
	// The default is a share of what is free at the start, and would refuse writes with room left.
	if _, total, err := datadir.Space(config.Dir); err == nil {
		options.JetStreamMaxStore = total
	}
	return options, nil
}

func (s *Server) start(ctx context.Context, config Config, clustered bool) error {
	log := newLogger(config.Log)
	s.nats.SetLogger(log, false, false)
	s.nats.Start()
	if err := log.started(); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if !s.nats.ReadyForConnections(startTimeout) {
		return fmt.Errorf("it was not ready after %s", startTimeout)
	}
	accounts, err := newAccounts(s.nats)
	if err != nil {
		return err
	}
	s.door.accounts.Store(accounts)
	if s.relay, err = s.openRelay(config.Log); err != nil {
		return err
	}
	if clustered {
		if s.member, err = s.openMember(config); err != nil {
			return err
		}
	}
	accounts.admitWorkers(s.relay)
	s.desk, err = s.openDesk()
	return err
}

// Connect opens a connection with all of the scheduler's rights. The caller closes it.
func (s *Server) Connect(options ...nats.Option) (*nats.Conn, error) {
	return s.connect("jetjob-scheduler", s.door.schedulerToken, options...)
}

// connect uses a pipe, which carries messages faster than loopback TCP does.
func (s *Server) connect(name, token string, options ...nats.Option) (*nats.Conn, error) {
	return nats.Connect("nats://in-process", append([]nats.Option{
		nats.InProcessServer(s.nats), nats.Name(name), nats.Token(token),
		nats.Timeout(startTimeout), nats.MaxReconnects(-1), nats.ReconnectWait(10 * time.Millisecond),
	}, options...)...)
}

// URL is where a client on this machine reaches the server.
func (s *Server) URL() string { return s.url }

func clientURL(address net.TCPAddr, config Config) string {
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	if config.TLS != nil {
		return "tls://" + net.JoinHostPort(cmp.Or(config.Host, address.IP.String()), strconv.Itoa(address.Port))
	}
	return "nats://" + address.String()
}

// Shutdown stops the server, and returns when its files are closed.
func (s *Server) Shutdown() {
	if s.desk != nil {
		s.desk.close()
	}
	if s.member != nil {
		s.member.conn.Close()
	}
	if s.relay != nil {
		s.relay.close()
	}
	store := s.nats.StoreDir()
	s.nats.Shutdown()
	s.nats.WaitForShutdown()
	awaitConsumerStates(store, s.launchedAt)
}
