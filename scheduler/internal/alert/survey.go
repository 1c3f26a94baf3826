package alert

import (
	"context"
	"slices"
	"time"

	"github.com/jetjob/jetjob/scheduler/internal/engine"
)

// surveyPage is how many jobs a tick looks at, so that its cost to the leader's loop does not grow with their number.
const surveyPage = 2048

// survey shows the ledger what may have changed with no run ending.
func (s *session) survey(ctx context.Context) error {
	began := time.Now()
	if s.ledger.TakeSurveyDue(now()) {
		s.agenda.apps.wanted, s.agenda.jobs.wanted = true, true
	}
	if s.agenda.apps.begin(began) {
		apps, err := engine.Apps.Do(ctx, s.engine, struct{}{})
		if err != nil {
			return err
		}
		s.ledger.SeeApps(now(), apps)
	}
	// Both of the following go by the ledger's revisions.
	if err := s.digest(); err != nil {
		return err
	}
	if s.agenda.calendars.begin(began) {
		calendars, err := engine.Calendars.Do(ctx, s.engine, struct{}{})
		if err != nil {
			return err
		}
		s.ledger.SeeCalendars(now(), calendars)
	}
	if s.agenda.jobs.begin(began) {
		if len(s.unsurveyed) > 0 {
			s.agenda.jobs.wanted = true // once this survey is through
		} else if err := s.listJobs(ctx); err != nil {
			return err
		}
	}
	return s.surveyJobs(ctx)
}

func (s *session) listJobs(ctx context.Context) error {
	gaps, err := engine.Gaps.Do(ctx, s.engine, struct{}{})
	s.unsurveyed = append(s.ledger.Jobs(), gaps...)
	slices.Sort(s.unsurveyed)
	s.unsurveyed = slices.Compact(s.unsurveyed)
	return err
}

// surveyJobs looks at the next page of them.
func (s *session) surveyJobs(ctx context.Context) error {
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
