package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/worker/internal/link"
)

// session is a worker's conversation with the leader. One goroutine holds it, so a signal to stop
// an attempt never overtakes the trigger that brought it.
type session struct {
	*Worker
	link     *link.Link
	executor *executor
	heart    *heart
	herald   herald
	claims   claims
	scripts  scripts
	expiry   *time.Timer // of the open claim

	claimSubject, signalSubject string
	lost                        <-chan struct{}
}

func (w *Worker) newSession(ctx context.Context) (*session, error) {
	c := w.config
	s := &session{
		Worker: w, scripts: newScripts(), herald: newHerald(),
		claimSubject: subjects.Claims(c.App, w.id), signalSubject: subjects.Signals(c.App, w.id),
	}
	var err error
	s.link, err = link.Open(link.Config{
		Conn: c.Conn, URL: c.URL, Token: c.Token, Options: c.NATSOptions, Name: "jetjob worker " + w.id,
		Subjects: []string{subjects.Triggers(c.App, w.id), s.signalSubject}, Log: w.log,
	})
	if err != nil {
		return nil, err
	}
	s.lost = s.link.Lost
	s.executor = w.newExecutor(ctx, s.link.Store)
	s.executor.outputs = askForOutputs(s.link, subjects.Outputs(w.config.App, w.id))
	s.expiry = time.NewTimer(maxClaimWait)
	return s, nil
}

func (s *session) run(ctx context.Context) error {
	defer s.link.Close()
	defer s.expiry.Stop()
	s.heart = s.startHeart(s.link, s.executor.running)
	declaring, stopDeclaring := context.WithCancel(ctx)
	var herald sync.WaitGroup
	if s.declaration != nil {
		herald.Go(func() { s.declare(declaring) })
	}
	s.serve(ctx, func() bool { return s.claims.draining })
	stopDeclaring()
	herald.Wait()
	var lost error
	if s.lost == nil {
		lost = errors.New("the worker's NATS connection was closed")
	}
	return errors.Join(lost, s.shutDown())
}

// serve talks to the leader until ctx ends or done is true.
func (s *session) serve(ctx context.Context, done func() bool) {
	for ctx.Err() == nil {
		s.claimIfDue()
		if done() {
			return
		}
		select {
		case <-ctx.Done():
		case <-s.executor.changed:
		case <-s.expiry.C:
			s.claims.expire()
		case <-s.link.Connected:
			hint(s.heart.wake)
			s.claims.abandon() // it or its answer may have gone with the old connection
		case <-s.lost:
			s.lost = nil
			s.beginDrain()
		case msg := <-s.link.Messages:
			s.receive(msg)
		}
	}
}

func (s *session) claimIfDue() {
	if s.claims.open || !s.executor.settled() {
		return
	}
	free := s.executor.free()
	if s.seat != nil && s.seat.paused.Load() {
		free = 0
	}
	if s.claims.due(free) {
		s.claims.make(time.Now(), free, s.scripts.hashes())
		s.expiry.Reset(s.claims.wait)
		s.sendClaim()
	}
}

func (s *session) sendClaim() { s.link.Publish(s.claimSubject, encode(&s.claims.last)) }

func (s *session) receive(msg *nats.Msg) {
	handle := s.onTrigger
	if msg.Subject == s.signalSubject {
		handle = s.onSignal
	}
	if err := handle(msg.Data); err != nil {
		s.log.Error("cannot read a message from the scheduler", zap.String("subject", msg.Subject), zap.Error(err))
	}
}

func (s *session) onSignal(data []byte) error {
	var signal subjects.Signal
	if err := subjects.Decode(data, &signal); err != nil {
		return err
	}
	if s.seat != nil {
		s.seat.obey(&signal)
	}
	s.herald.hear(&signal)
	s.executor.stop(signal.Stop, ErrCancelled)
	s.executor.stop(signal.Expire, ErrTimeout)
	if signal.Drain {
		s.beginDrain()
	}
	if signal.Announce {
		hint(s.heart.wake)
	}
	if signal.Claim {
		s.claims.owed = true
		if s.claims.open {
			s.sendClaim()
		}
	}
	return nil
}

func (s *session) onTrigger(data []byte) error {
	var trigger subjects.Trigger
	if err := subjects.Decode(data, &trigger); err != nil {
		return err
	}
	attempts := 0
	for i := range trigger.Work {
		attempts += len(trigger.Work[i].Starts)
	}
	if trigger.Holder != s.claims.holder || !s.claims.answer(time.Now(), trigger.Claim, attempts) {
		return nil
	}
	s.scripts.resolve(trigger.Work)
	s.executor.handedAt = trigger.At
	for i := range trigger.Work {
		if work := &trigger.Work[i]; lacksSource(work.Action) {
			s.executor.refuse(work, fmt.Errorf("this worker was not sent the script with hash %s", work.Action.ScriptHash))
		} else {
			s.executor.launch(work)
		}
	}
	return nil
}

// encode is for messages that hold no user's JSON, and so always encode.
func encode(message subjects.Message) []byte {
	data, err := subjects.Marshal(message)
	if err != nil {
		panic(err)
	}
	return data
}
