package engine

import (
	"context"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/jetjob/jetjob/subjects"
)

// Health is how a node stands.
type Health struct {
	Node string
	// Leader is empty while none is known.
	Leader  string
	Leading bool
	// Ready says that fires are advancing: a leader has been through its loop and the store just now.
	Ready   bool
	Problem string
	// Position is how far this node has read or written the journal.
	Position uint64
	// Discarded counts malformed and foreign messages.
	Discarded int64
}

// staleAfter is how long a leader may go without a sign of life before nobody counts on it.
const staleAfter = 4 * time.Second

// Health never blocks.
func (e *Engine) Health() Health {
	s := &e.status
	s.mu.Lock()
	defer s.mu.Unlock()
	h := Health{Node: e.config.Node, Leading: s.term != nil, Position: s.position, Discarded: e.discarded.Load()}
	h.Ready = time.Since(s.aliveAt) < staleAfter
	switch {
	case h.Leading:
		h.Leader = h.Node
	case h.Ready:
		h.Leader = s.notice.Node
	}
	if !h.Ready {
		h.Problem = s.describe()
	}
	if err := e.room(); err != nil {
		h.Ready, h.Problem = false, err.Error()
	}
	return h
}

// status is what the engine's goroutines, and its callers, need to know of each other.
type status struct {
	mu      sync.Mutex
	changed chan struct{} // closed on the next change; nil while nobody waits

	term     *term
	notice   subjects.Notice // the last from another node
	aliveAt  time.Time       // of the leader, whichever node that is
	position uint64
	problem  string
}

// otherLeader is empty if the last one has fallen silent: a write that went to it would be left in doubt.
func (s *status) otherLeader() string {
	if time.Since(s.aliveAt) >= staleAfter {
		return ""
	}
	return s.notice.Node
}

func (s *status) describe() string {
	switch {
	case s.problem != "":
		return s.problem
	case s.term != nil:
		return "the store does not answer"
	default:
		return "no scheduler is leading"
	}
}

func (s *status) update(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

// watch calls look, and returns a channel that is closed when what it saw may have changed.
func (s *status) watch(look func()) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	look()
	if s.changed == nil {
		s.changed = make(chan struct{})
	}
	return s.changed
}

func (s *status) leading(t *term) {
	s.update(func() { s.term, s.notice, s.aliveAt, s.problem = t, subjects.Notice{}, time.Now(), "" })
}

func (s *status) stoppedLeading() { s.update(func() { s.term, s.aliveAt = nil, time.Time{} }) }
func (s *status) advancing()      { s.update(func() { s.aliveAt, s.problem = time.Now(), "" }) }
func (s *status) reached(position uint64) {
	s.update(func() { s.position = max(s.position, position) })
}

// trouble reports whether it is the first since all was well.
func (s *status) trouble(err error) (first bool) {
	s.update(func() { first, s.problem = s.problem == "", err.Error() })
	return first
}

// announced is how far the leader says that the journal has come.
func (s *status) announced() (position uint64, news <-chan struct{}) {
	news = s.watch(func() { position = s.notice.Position })
	return position, news
}

// await returns once a condition on the status holds.
func (s *status) await(ctx context.Context, condition func() bool) error {
	for {
		var holds bool
		news := s.watch(func() { holds = condition() })
		if holds {
			return nil
		}
		select {
		case <-news:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// AwaitLeader returns once this node leads, or has heard from one that does.
func (e *Engine) AwaitLeader(ctx context.Context) error {
	return e.status.await(ctx, func() bool { return !e.status.aliveAt.IsZero() })
}

// heard takes news of another node's leadership. A deposed leader's is never ahead of its successor's.
func (s *status) heard(notice subjects.Notice) {
	s.update(func() {
		if s.term == nil && notice.Position >= s.notice.Position {
			s.notice, s.aliveAt, s.problem = notice, time.Now(), ""
		}
	})
}

func (e *Engine) announce(position uint64) {
	if !e.config.Alone {
		e.tell(subjects.Notices, "", subjects.Notice{Header: subjects.Current, Node: e.config.Node, Position: position})
	}
}

func (e *Engine) listenToLeader() (stop func(), err error) {
	sub, err := e.conn.Subscribe(subjects.Notices, func(msg *nats.Msg) {
		var notice subjects.Notice
		if err := subjects.Decode(msg.Data, &notice); err != nil {
			e.discard(msg.Subject, err)
		} else if notice.Node != e.config.Node {
			e.status.heard(notice)
		}
	})
	return func() { unsubscribe(sub) }, err
}
