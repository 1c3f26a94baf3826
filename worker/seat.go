package worker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/subjects"
)

var (
	// ErrTaken is what [Seat.Run] returns if another seat holds the worker, or has come to.
	ErrTaken = errors.New("another process stands in for this worker")
	// ErrGone says that the machine is gone, if it is the cause that ends the context of [Seat.Run].
	ErrGone = errors.New("the worker is gone")
)

// Seat is a stand-in's turn at speaking for one machine. Its handlers start attempts there and
// follow them; see [Remote]. It runs once.
type Seat struct {
	session *session
	paused  atomic.Bool
	listed  atomic.Bool // it has been told what it inherits

	// Only the session's goroutine uses these.
	first   int64 // the number that the turn's claims count on from
	taken   bool
	closing bool
}

var seatKey = regexp.MustCompile(`^[\w-]{1,150}$`)

// Seat prepares a bid for the worker with a key, on which all stand-ins must agree: up to 150
// letters, digits, - and _. The caller must go on to Run it.
func (s *StandIn) Seat(ctx context.Context, key, name string, handlers ...Handler) (*Seat, error) {
	if !seatKey.MatchString(key) {
		return nil, fmt.Errorf("the key %.200q is not 1 to 150 letters, digits, - and _", key)
	}
	config := s.config
	config.Name = name
	w, err := New(config, handlers...)
	if err != nil {
		return nil, err
	}
	w.id, w.seat = subjects.SharedPrefix+key, &Seat{}
	w.log = config.Logger.With(zap.String("app", config.App), zap.String("worker", name))
	if w.seat.session, err = w.newSession(ctx); err != nil {
		return nil, err
	}
	w.seat.session.claims.holder = rand.Text()
	return w.seat, nil
}

// Pause stops or resumes the taking of new attempts. A paused worker is shown as draining.
func (t *Seat) Pause(paused bool) {
	t.paused.Store(paused)
	hint(t.session.executor.changed)
}

// Idle reports whether the worker is known to have no attempts.
func (t *Seat) Idle() bool { return t.listed.Load() && t.session.executor.running() == 0 }

// Run bids for the worker, calls seated if it wins, and serves until ctx ends. It then cancels its
// handlers with [ErrHandover], and leaves their attempts to the next seat, or as lost if the cause
// was [ErrGone]. A drain stops new attempts, and does not end it.
func (t *Seat) Run(ctx context.Context, seated func()) error {
	s := t.session
	defer s.link.Close()
	defer s.expiry.Stop()
	if t.bid(ctx); t.first == 0 {
		s.executor.close(s.executor.base)
		return t.outcome()
	}
	seated()
	s.heart = s.startHeart(s.link, s.executor.running)
	s.claims.resume(t.first)
	s.serve(ctx, func() bool {
		if idle := t.paused.Load() || s.claims.draining; s.heart.draining.Swap(idle) != idle {
			hint(s.heart.wake)
		}
		return t.taken || s.lost == nil
	})

	t.closing = true
	s.claims.drain()
	s.executor.stopAll(ErrHandover)
	s.awaitHandlers(time.Now().Add(s.config.Grace))
	err := s.flush(lastWordWait)
	s.heart.stop()
	if err != nil {
		return err
	}
	if !t.taken {
		gone := errors.Is(context.Cause(ctx), ErrGone)
		if s.sayGoodbye(!gone); gone {
			s.leaveRegistry()
		}
	}
	return t.outcome()
}

func (t *Seat) outcome() error {
	if t.taken {
		return ErrTaken
	}
	return nil
}

// bid returns when the leader has said whose turn it is, or ctx has ended.
func (t *Seat) bid(ctx context.Context) {
	s := t.session
	bid := encode(&subjects.Claim{Header: subjects.Current, Holder: s.claims.holder})
	again := time.NewTicker(firstClaimWait)
	defer again.Stop()
	for t.first == 0 && !t.taken {
		select {
		case <-ctx.Done():
			return
		case <-s.link.Connected:
			s.link.Publish(s.claimSubject, bid)
		case <-again.C:
			s.link.Publish(s.claimSubject, bid)
		case msg := <-s.link.Messages:
			var signal subjects.Signal
			if msg.Subject != s.signalSubject || subjects.Decode(msg.Data, &signal) != nil || signal.Turn == nil {
				continue
			}
			if t.taken = signal.Turn.Holder != s.claims.holder; !t.taken {
				t.first = signal.Turn.First
			}
		}
	}
}

// obey takes the parts of a signal that only seats get.
func (t *Seat) obey(signal *subjects.Signal) {
	s, turn := t.session, signal.Turn
	s.executor.stop(signal.Ended, ErrRelayed)
	switch {
	case turn == nil, turn.First < t.first:
	case turn.First > t.first:
		t.taken = true
	case turn.Holder != s.claims.holder:
		t.taken = t.taken || turn.Holder != ""
	case turn.Listed && !t.closing:
		s.claims.inherit = false
		for i := range turn.Inherited {
			if work := &turn.Inherited[i]; len(work.Starts) == 1 && !s.executor.has(work.Starts[0].ID) {
				s.executor.launch(work)
			}
		}
		t.listed.Store(true)
	}
}
