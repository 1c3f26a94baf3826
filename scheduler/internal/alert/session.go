package alert

import (
	"context"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/internal/alert/ledger"
	"github.com/jetjob/jetjob/scheduler/internal/alert/notify"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

const (
	tickEvery = 250 * time.Millisecond
	// saveEvery bounds how much history the next leader digests again.
	saveEvery = 5 * time.Second
	// A survey of the jobs that need one starts at most every surveyEvery, and takes surveyPage of them in a
	// tick, so that its cost to the leader's loop does not grow with their number.
	surveyEvery = time.Second
	surveyPage  = 2048
)

// session has one ledger, from its loading to the first failure.
type session struct {
	*Alerter
	engine *engine.Engine
	sender notify.Sender
	store  *store
	ledger *ledger.Ledger

	// tasks run on the session's loop, the only place where the ledger may be touched.
	tasks       chan task
	unsurveyed  []int64
	surveyedAt  time.Time
	calendarsAt time.Time
	savedAt     time.Time
}

// task reports whether what it changed must be stored at once. If it has a done, that is told afterwards.
type task struct {
	run  func(now time.Time) (save bool)
	done chan<- error
}

func now() time.Time { return time.Now().UTC() }

func (a *Alerter) runSession(ctx context.Context, e *engine.Engine) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer a.feed.reset(false)
	s := &session{Alerter: a, engine: e, sender: notify.Sender{PublicURL: a.config.PublicURL}, tasks: make(chan task)}
	if err := s.takeOver(ctx); err != nil {
		return err
	}
	calls, err := s.answerCalls(ctx)
	if err != nil {
		return err
	}
	defer calls.Unsubscribe() //nolint:errcheck // it fails only if the connection is closed

	ticker := time.NewTicker(tickEvery)
	defer ticker.Stop()
	for err == nil {
		select {
		case <-ticker.C:
			err = s.tick(ctx)
		case t := <-s.tasks:
			if t.run(now()) {
				err = s.post(ctx, true)
			}
			if t.done != nil {
				t.done <- err
			}
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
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
	if err := s.survey(ctx); err != nil {
		return err
	}
	if err := s.digest(); err != nil {
		return err
	}
	s.ledger.Tick(now())
	return s.post(ctx, time.Since(s.savedAt) >= saveEvery && s.ledger.Unsaved())
}

// survey looks at the apps, and at the next page of jobs.
func (s *session) survey(ctx context.Context) error {
	if time.Since(s.surveyedAt) >= surveyEvery {
		apps, err := engine.Apps.Do(ctx, s.engine, struct{}{})
		if err != nil {
			return err
		}
		s.ledger.SeeApps(now(), apps)
		if err := s.surveyCalendars(ctx); err != nil {
			return err
		}
		if s.surveyedAt = time.Now(); len(s.unsurveyed) == 0 {
			gaps, err := engine.Gaps.Do(ctx, s.engine, struct{}{})
			if err != nil {
				return err
			}
			s.unsurveyed = append(s.ledger.Jobs(), gaps...)
			slices.Sort(s.unsurveyed)
			s.unsurveyed = slices.Compact(s.unsurveyed)
		}
	}
	page := s.unsurveyed[:min(len(s.unsurveyed), surveyPage)]
	if s.unsurveyed = s.unsurveyed[len(page):]; len(page) == 0 {
		return nil
	}
	seenAt := now()
	sightings, err := engine.Survey.Do(ctx, s.engine, page)
	if err == nil {
		err = s.digest()
	}
	if err == nil {
		s.ledger.SeeJobs(seenAt, sightings)
	}
	return err
}

// surveyCalendars is rarer than the rest, because it may walk all jobs and gives a month's notice.
func (s *session) surveyCalendars(ctx context.Context) error {
	const every = 10 * time.Second
	if time.Since(s.calendarsAt) < every {
		return nil
	}
	calendars, err := engine.Calendars.Do(ctx, s.engine, struct{}{})
	if err == nil {
		s.ledger.SeeCalendars(now(), calendars)
		s.calendarsAt = time.Now()
	}
	return err
}

func (s *session) save(ctx context.Context) error {
	s.savedAt = time.Now()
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
	case s.tasks <- task{run: func(now time.Time) bool {
		if s.ledger.Outcome(now, letter, err, retryAfter) {
			s.config.Log.Warn("cannot deliver an alert, and will keep trying", zap.String("channel", letter.Channel.Name), zap.Error(err))
		}
		return true
	}}:
	case <-ctx.Done():
	}
}
