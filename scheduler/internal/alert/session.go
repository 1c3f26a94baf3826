package alert

import (
	"context"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/internal/alert/ledger"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// session has one ledger, from its loading to the first failure.
type session struct {
	*Alerter
	engine *engine.Engine
	store  *store
	ledger *ledger.Ledger

	outcomes   chan task // of letters
	agenda     agenda
	unsurveyed []int64
}

// task runs on the session's loop, the only place where the ledger may be touched. It reports whether
// what it changed must be stored at once. If it has a done, that is told afterwards.
type task struct {
	run  func(l *ledger.Ledger, now time.Time) (save bool)
	done chan<- error
}

func now() time.Time { return time.Now().UTC() }

func (a *Alerter) runSession(ctx context.Context, e *engine.Engine) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer a.feed.reset(false)
	s := &session{Alerter: a, engine: e, outcomes: make(chan task), agenda: newAgenda(a.config.NoWorkersAfter)}
	err := s.takeOver(ctx)
	for err == nil {
		moved := s.feed.moved
		if s.agenda.tick.wanted {
			moved = nil // so that a busy journal wakes this loop once in a tick
		}
		select {
		case <-moved:
			s.agenda.journalMoved()
		case <-time.After(s.untilTick()):
			err = s.tick(ctx)
		case t := <-s.calls:
			err = s.do(ctx, t)
		case t := <-s.outcomes:
			err = s.do(ctx, t)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

func (s *session) do(ctx context.Context, t task) (err error) {
	if t.run(s.ledger, now()) {
		err = s.post(ctx, true)
	}
	if t.done != nil {
		t.done <- err
	}
	return err
}

func (s *session) untilTick() time.Duration {
	s.agenda.save.wanted = s.ledger.Unsaved()
	due := time.Until(s.ledger.NextTick())
	if len(s.unsurveyed) > 0 {
		due = 0
	}
	return s.agenda.untilTick(time.Now(), due)
}

// takeOver loads the ledger, and brings it up to where the feed starts.
func (s *session) takeOver(ctx context.Context) error {
	store, stored, err := openStore(ctx, s.config.JS)
	if err != nil {
		return err
	}
	position := s.feed.reset(true)
	// That the engine answers after the load shows that what was loaded is not a successor's.
	roster, err := engine.Roster.Do(ctx, s.engine, struct{}{})
	if err != nil {
		return err
	}
	apps, err := engine.Apps.Do(ctx, s.engine, struct{}{})
	if err != nil {
		return err
	}
	isNew := stored == nil
	if isNew {
		stored = ledger.NewStored()
	}
	s.store, s.ledger = store, ledger.New(now(), stored, roster, apps, s.config.NoWorkersAfter)

	// The ledger of a restored backup may be ahead of the journal.
	if from := s.ledger.Reached(); !isNew && from.Position < position {
		if err := s.config.History.Replay(ctx, from, position, s.digestUpToFeed); err != nil {
			return err
		}
	}
	s.ledger.Digest(now(), &subjects.Facts{Position: position})
	return s.save(ctx)
}

func (s *session) digestUpToFeed(facts *subjects.Facts) (more bool) {
	first := s.feed.first()
	at := slices.IndexFunc(facts.Ended, func(run *job.Run) bool { return run.ID == first })
	if at >= 0 {
		facts.Ended = facts.Ended[:at]
	}
	s.ledger.Digest(now(), facts)
	return at < 0
}

func (s *session) digest() error {
	fed, err := s.feed.take()
	for i := range fed {
		s.ledger.Digest(now(), &fed[i])
	}
	return err
}

func (s *session) tick(ctx context.Context) error {
	s.agenda.tick.did(time.Now())
	if err := s.survey(ctx); err != nil {
		return err
	}
	if err := s.digest(); err != nil {
		return err
	}
	s.ledger.Tick(now())
	return s.post(ctx, s.agenda.save.begin(time.Now()))
}

func (s *session) save(ctx context.Context) error {
	s.agenda.save.did(time.Now())
	return s.store.save(ctx, s.ledger)
}

// post sends the letters that are due, each beside the loop. It saves first if there are any.
func (s *session) post(ctx context.Context, saveAnyway bool) error {
	letters := s.ledger.Letters(now())
	if len(letters) == 0 && !saveAnyway {
		return nil
	}
	if err := s.save(ctx); err != nil {
		return err
	}
	for _, letter := range letters {
		go s.send(ctx, letter)
	}
	return nil
}

func (s *session) send(ctx context.Context, letter *ledger.Letter) {
	retryAfter, err := s.sender.Send(ctx, letter.Channel, letter.To, letter.Message)
	select {
	case s.outcomes <- task{run: func(l *ledger.Ledger, now time.Time) bool {
		if l.Outcome(now, letter, err, retryAfter) {
			s.config.Log.Warn("cannot deliver an alert, and will keep trying", zap.String("channel", letter.Channel.Name), zap.Error(err))
		}
		return true
	}}:
	case <-ctx.Done():
	}
}
