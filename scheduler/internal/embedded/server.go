// Package embedded runs a NATS server inside the scheduler, closed to all but three kinds of client:
// the scheduler, workers with an app's token, and a read-only observer.
package embedded

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/internal/auth"
)

const startTimeout = time.Minute

// Config says where the server keeps its data and listens, and which workers it lets in.
type Config struct {
	// Dir is the scheduler's data folder. The server adds jetstream/ and ObserverFile to it.
	Dir string
	// Listen is a host and a port. Port 0 is any that is free.
	Listen string
	// Name is the server's name.
	Name string
	// Authenticate says whose a worker's token is. It runs on that worker's connection, so it may
	// read from this server, or wait a moment for that to become possible. Nil refuses every worker.
	Authenticate func(token string) (auth.Identity, bool)
	Log          *zap.Logger
}

// Server is a running NATS server with JetStream, on which acknowledged means on disk.
type Server struct {
	nats *server.Server
	door *door
	desk *desk
}

// Start returns once the server has recovered its streams and accepts connections.
// ctx bounds only the start: the server runs until Shutdown.
func Start(ctx context.Context, config Config) (*Server, error) {
	config.Log = cmp.Or(config.Log, zap.NewNop())
	options, err := newOptions(config)
	if err != nil {
		return nil, err
	}
	s := &Server{door: &door{
		schedulerToken: rand.Text(),
		deskToken:      rand.Text(),
		observerToken:  observerToken(config.Dir),
		authenticate:   config.Authenticate,
		log:            config.Log,
	}}
	options.CustomClientAuthentication = s.door
	if s.nats, err = server.NewServer(options); err != nil {
		return nil, fmt.Errorf("configure NATS: %w", err)
	}
	if err := s.start(ctx, config); err != nil {
		s.Shutdown()
		return nil, fmt.Errorf("start NATS: %w", err)
	}
	return s, nil
}

func newOptions(config Config) (*server.Options, error) {
	if config.Dir == "" {
		return nil, errors.New("NATS needs a data folder")
	}
	host, portText, err := net.SplitHostPort(config.Listen)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil {
		return nil, fmt.Errorf("NATS cannot listen on %q: give a host and a port, such as 127.0.0.1:4222", config.Listen)
	}
	// The server itself would find out only after recovering its streams, which can take long.
	probe, err := net.Listen("tcp", config.Listen)
	if err != nil {
		return nil, fmt.Errorf("NATS cannot listen on %s: %w; stop what uses that address, or choose another", config.Listen, err)
	}
	_ = probe.Close()

	// Only a configuration text can give an account JetStream from the very start.
	options := &server.Options{}
	if err := options.ProcessConfigString("accounts { " + schedulerAccount + " { jetstream: enabled } }"); err != nil {
		return nil, fmt.Errorf("configure NATS: %w", err)
	}
	options.ServerName = config.Name
	options.Host, options.Port = host, cmp.Or(int(port), server.RANDOM_PORT)
	options.JetStream, options.StoreDir, options.SyncAlways = true, config.Dir, true
	options.NoSigs = true
	return options, nil
}

func (s *Server) start(ctx context.Context, config Config) error {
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
	if s.desk, err = s.openDesk(); err != nil {
		return err
	}
	return writeObserverFile(config.Dir, s.URL(), s.door.observerToken)
}

// Connect opens a connection with all of the scheduler's rights. The caller closes it.
func (s *Server) Connect(options ...nats.Option) (*nats.Conn, error) {
	return s.connect("jetjob-scheduler", s.door.schedulerToken, options...)
}

// connect uses a pipe, which carries messages faster than loopback TCP does.
func (s *Server) connect(name, token string, options ...nats.Option) (*nats.Conn, error) {
	return nats.Connect(s.URL(), append([]nats.Option{
		nats.InProcessServer(s.nats), nats.Name(name), nats.Token(token),
		nats.Timeout(startTimeout), nats.MaxReconnects(-1), nats.ReconnectWait(10 * time.Millisecond),
	}, options...)...)
}

// URL is where a client on this machine reaches the server.
func (s *Server) URL() string {
	address := *s.nats.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "nats://" + address.String()
}

// Shutdown stops the server, and returns when its files are closed.
func (s *Server) Shutdown() {
	if s.desk != nil {
		s.desk.close()
	}
	s.nats.Shutdown()
	s.nats.WaitForShutdown()
}
