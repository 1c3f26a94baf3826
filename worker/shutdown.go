package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/subjects"
)

// lastWordWait is what each of the last steps may take, even past the grace.
const lastWordWait = 2 * time.Second

func (s *session) beginDrain() {
	if s.claims.draining {
		return
	}
	s.log.Info("draining", zap.Int("running", s.executor.running()))
	s.claims.drain()
	s.heart.draining.Store(true)
	hint(s.heart.wake)
}

// shutDown goes through the stages of a stop. Until its Goodbye the worker answers the leader,
// which would otherwise take it for frozen.
func (s *session) shutDown() error {
	s.beginDrain()
	deadline := time.Now().Add(s.config.Drain)
	s.awaitHandlers(deadline)
	s.executor.stopAll(ErrShutdown)
	deadline = deadline.Add(s.config.Grace)
	s.awaitHandlers(deadline)

	var problems []error
	if running := s.executor.running(); running > 0 {
		problems = append(problems, fmt.Errorf("handlers still running %s after they were cancelled: %d", s.config.Grace, running))
	}
	err := s.flush(max(time.Until(deadline), lastWordWait))
	s.heart.stop()
	if err != nil {
		problems = append(problems, err)
	} else {
		s.sayGoodbye(false)
	}
	s.leaveRegistry()
	return errors.Join(problems...)
}

func (s *session) awaitHandlers(deadline time.Time) {
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	s.serve(ctx, func() bool { return s.executor.running() == 0 })
}

// flush closes the executor while it answers the leader, and fails if results are left.
func (s *session) flush(patience time.Duration) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	flushing, flushed := context.WithCancel(context.Background())
	var unstored int
	go func() {
		defer flushed()
		unstored = s.executor.close(ctx)
	}()
	s.serve(flushing, func() bool { return false })
	if unstored > 0 {
		return fmt.Errorf("results not stored, because NATS or its stream was away: %d", unstored)
	}
	return nil
}

func (s *session) sayGoodbye(handover bool) {
	ctx, cancel := context.WithTimeout(context.Background(), lastWordWait)
	defer cancel()
	subject := subjects.Results(s.config.App, s.id)
	data := encode(&subjects.Report{Header: subjects.Current, Goodbye: &subjects.Goodbye{Accepted: s.claims.accepted, Handover: handover}})
	if s.claims.last.Number == 0 {
		// It never claimed, so nothing hangs on its word, and there may be no scheduler at all.
		_ = s.link.StoreOnce(ctx, &nats.Msg{Subject: subject, Data: data})
	} else if s.link.Store(ctx, subject, data) != nil {
		s.log.Warn("cannot tell the scheduler that this worker has stopped; it will notice by itself")
	}
}

func (s *session) leaveRegistry() {
	ctx, cancel := context.WithTimeout(context.Background(), lastWordWait)
	defer cancel()
	// If this fails, the entry expires.
	_ = s.link.StoreOnce(ctx, &nats.Msg{Subject: subjects.Heartbeats(s.config.App, s.id), Header: nats.Header{"KV-Operation": {"DEL"}}})
}
