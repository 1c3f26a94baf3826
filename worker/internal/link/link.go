// Package link is a worker's connection to NATS, through outages of any length.
package link

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

const (
	reconnectWait = 250 * time.Millisecond // and up to as much again, at random
	pingInterval  = 4 * time.Second
	maxPingsOut   = 2
	writeTimeout  = 10 * time.Second
	inboxSize     = 1024
)

// Config says where to connect, and what to listen to.
type Config struct {
	Conn *nats.Conn // the caller's own; if nil, the next four are used

	URL     string
	Token   string
	Name    string
	Options []nats.Option

	Subjects []string
	Log      *zap.Logger
}

// Link is a connection with its subscriptions.
type Link struct {
	// Messages has those of all subjects, in the order in which they came.
	Messages chan *nats.Msg
	// Connected hints at each connection, once the subscriptions are in place.
	Connected chan struct{}
	// Lost is closed if the caller's own connection is, which nothing can mend.
	Lost chan struct{}

	config Config
	log    *zap.Logger
	period atomic.Pointer[period]
	stop   context.CancelFunc
	done   chan struct{}
}

// period is a stretch of time in which a connection's status does not change.
type period struct {
	conn *nats.Conn
	ctx  context.Context
	end  context.CancelFunc
}

// Open returns without waiting for NATS to be there. It fails only for a wrong configuration.
func Open(config Config) (*Link, error) {
	ctx, stop := context.WithCancel(context.Background())
	l := &Link{
		Messages: make(chan *nats.Msg, inboxSize), Connected: make(chan struct{}, 1), Lost: make(chan struct{}),
		config: config, stop: stop, done: make(chan struct{}),
		// What goes wrong here goes wrong several times a second. Say each thing once a minute.
		log: config.Log.WithOptions(zap.WrapCore(func(core zapcore.Core) zapcore.Core {
			return zapcore.NewSamplerWithOptions(core, time.Minute, 1, 0)
		})),
	}
	c, err := l.attach()
	if err != nil {
		stop()
		return nil, err
	}
	go l.watch(ctx, c)
	return l, nil
}

// Close ends the subscriptions, and the connection unless it is the caller's own.
func (l *Link) Close() {
	l.stop()
	<-l.done
}

// Publish sends a message if NATS is there. It is never held back for later.
func (l *Link) Publish(subject string, data []byte) {
	if conn := l.period.Load().conn; conn.IsConnected() {
		_ = conn.Publish(subject, data) // as if lost on the way, which the sender must expect
	}
}

// attachment is what the link holds on one connection.
type attachment struct {
	conn          *nats.Conn
	statuses      chan nats.Status
	subscriptions []*nats.Subscription
}

func (l *Link) attach() (*attachment, error) {
	conn := l.config.Conn
	if conn == nil {
		var err error
		if conn, err = l.dial(); err != nil {
			return nil, err
		}
	}
	a := &attachment{conn: conn, statuses: conn.StatusChanged(nats.CONNECTED, nats.RECONNECTING, nats.CLOSED)}
	for _, subject := range l.config.Subjects {
		subscription, err := conn.ChanSubscribe(subject, l.Messages)
		if err != nil {
			l.detach(a)
			return nil, fmt.Errorf("subscribe to %s: %w", subject, err)
		}
		a.subscriptions = append(a.subscriptions, subscription)
	}
	l.beginPeriod(conn)
	return a, nil
}

func (l *Link) detach(a *attachment) {
	a.conn.RemoveStatusListener(a.statuses)
	if l.config.Conn == nil {
		a.conn.Close()
		return
	}
	for _, subscription := range a.subscriptions {
		_ = subscription.Unsubscribe() // fails only if the connection is closed
	}
}

func (l *Link) beginPeriod(conn *nats.Conn) {
	next := &period{conn: conn}
	next.ctx, next.end = context.WithCancel(context.Background())
	if last := l.period.Swap(next); last != nil {
		last.end()
	}
	if conn.IsConnected() {
		select {
		case l.Connected <- struct{}{}:
		default:
		}
	}
}

func (l *Link) watch(ctx context.Context, a *attachment) {
	defer close(l.done)
	for {
		l.follow(ctx, a)
		l.detach(a)
		if l.config.Conn != nil {
			close(l.Lost)
			return
		}
		// The client gives a connection up for good after an error that it does not know.
		for err := a.conn.LastError(); ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(reconnectWait):
			}
			l.log.Warn("NATS closed the connection; dialling again", zap.Error(err))
			if a, err = l.attach(); err == nil {
				break
			}
		}
	}
}

// follow returns when ctx ends or the connection is closed.
func (l *Link) follow(ctx context.Context, a *attachment) {
	for !a.conn.IsClosed() {
		select {
		case <-ctx.Done():
			return
		case <-a.statuses:
			l.beginPeriod(a.conn)
		}
	}
}

func (l *Link) dial() (*nats.Conn, error) {
	options := []nats.Option{
		nats.Name(l.config.Name),
		nats.Token(l.config.Token),
		nats.RetryOnFailedConnect(true),
		nats.MaxReconnects(-1),
		nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(reconnectWait),
		nats.ReconnectJitter(reconnectWait, reconnectWait),
		nats.ReconnectBufSize(-1),
		nats.PingInterval(pingInterval),
		nats.MaxPingsOutstanding(maxPingsOut),
		nats.FlusherTimeout(writeTimeout),
		nats.ReconnectOnFlusherError(),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { l.complain(err) }),
		nats.ReconnectErrHandler(func(_ *nats.Conn, err error) { l.complain(err) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { l.complain(err) }),
		nats.ConnectHandler(func(*nats.Conn) { l.log.Info("connected to NATS") }),
		nats.ReconnectHandler(func(*nats.Conn) { l.log.Info("connected to NATS again") }),
	}
	conn, err := nats.Connect(l.config.URL, append(options, l.config.Options...)...)
	if _, ok := errors.AsType[*url.Error](err); ok {
		// That error quotes the address, which may hold a password.
		return nil, errors.New("the NATS address is not valid: write nats://HOST:PORT, with commas between several")
	} else if err != nil {
		return nil, fmt.Errorf("connect to NATS: %w", err)
	}
	return conn, nil
}

func (l *Link) complain(err error) {
	switch {
	case errors.Is(err, nats.ErrAuthorization), errors.Is(err, nats.ErrAuthExpired), errors.Is(err, nats.ErrAuthRevoked):
		l.log.Error("NATS refuses the worker's credential: check its token; still trying", zap.Error(err))
	case errors.Is(err, nats.ErrPermissionViolation):
		l.log.Error("the worker's credential does not cover its app: check that the token is that app's", zap.Error(err))
	case errors.Is(err, nats.ErrSlowConsumer):
		l.log.Warn("messages from the scheduler came too fast, and some were dropped")
	default:
		l.log.Warn("NATS cannot be reached; still trying", zap.Error(err))
	}
}
