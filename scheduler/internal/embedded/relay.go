package embedded

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/jetjob/jetjob/subjects"
)

// relay is the only way from an app's account into the scheduler's. It drops headers, which NATS obeys
// from anyone: a wrong Nats-Expected-Last-Msg-Id stops a replicated stream for good. And it holds each
// app to a share of the streams and of the leader's attention.
type relay struct {
	conn  *nats.Conn // in the scheduler's account
	enter func(app string, options ...nats.Option) (*nats.Conn, error)
	log   *zap.Logger
	ctx   context.Context
	stop  context.CancelFunc

	mu    sync.Mutex
	lanes map[string][]*lane // by app
}

func (s *Server) openRelay(log *zap.Logger) (*relay, error) {
	conn, err := s.Connect(nats.Name("jetjob-relay"))
	if err != nil {
		return nil, err
	}
	r := &relay{conn: conn, log: log, lanes: map[string][]*lane{}, enter: func(app string, options ...nats.Option) (*nats.Conn, error) {
		return s.connect("jetjob-relay", s.door.relayToken+relayTokenEnd+app, options...)
	}}
	r.ctx, r.stop = context.WithCancel(context.Background())
	// What a stream's old leader had not stored is never answered, and workers would wait seconds for it.
	_, err = conn.Subscribe(server.JSAdvisoryStreamLeaderElectedPre+".*", func(*nats.Msg) {
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, lanes := range r.lanes {
			for _, l := range lanes {
				l.giveUp()
			}
		}
	})
	return r, err
}

// open starts listening in an app's account, on a connection that no other app can fill.
// It does nothing if it listens there already.
func (r *relay) open(app string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.lanes[app] != nil {
		return nil
	}
	seldom := rate.Sometimes{Interval: time.Minute}
	workers, err := r.enter(app, nats.NoEcho(), nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
		seldom.Do(func() {
			r.log.Warn("an app's workers send more than their share, and must send some again", zap.String("app", app), zap.Error(err))
		})
	}))
	if err != nil {
		return err
	}
	var lanes []*lane
	for _, subject := range subjects.FromWorkers(app) {
		l := newLane(r.conn, workers, app, subject)
		lanes = append(lanes, l)
		err = errors.Join(err, l.open(r.ctx, subject))
	}
	if err := errors.Join(err, workers.Flush()); err != nil {
		workers.Close()
		return err
	}
	context.AfterFunc(r.ctx, workers.Close)
	r.lanes[app] = lanes
	return nil
}

func (r *relay) close() {
	r.stop()
	r.conn.Close()
}
