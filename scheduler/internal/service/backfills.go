package service

import (
	"cmp"
	"context"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

// StartBackfill runs a job for its due times in a past range, or only says what that would be.
func (s *Service) StartBackfill(ctx context.Context, who Principal, ref job.Ref, start api.StartBackfill) (job.Backfill, error) {
	if err := cmp.Or(who.may(operate, ref.App), checkRef(ref)); err != nil {
		return job.Backfill{}, err
	}
	if start.MaxRunning < 0 || start.MaxRunning > job.MaxBackfillRunning {
		return job.Backfill{}, wrong("max_running", "must be from 1 to %d", job.MaxBackfillRunning)
	}
	info, err := engine.Job.Do(ctx, s.cfg.Engine, ref)
	if err != nil {
		return job.Backfill{}, err
	}
	when := *cmp.Or(info.Spec.Schedule, &job.Schedule{})
	from, fromErr := bound("from", start.From, when, false)
	through, throughErr := bound("through", start.Through, when, true)
	if err := cmp.Or(fromErr, throughErr); err != nil {
		return job.Backfill{}, err
	}
	return engine.StartBackfill.Do(ctx, s.cfg.Engine, core.StartBackfill{
		Job: ref, From: from, Through: through, MaxRunning: max(start.MaxRunning, 1), Preview: start.Preview,
		By: who.Name, Audit: who.did("backfill.start", start.From+" through "+start.Through),
	})
}

// bound reads a time, or a date as the first or the last instant of that day in a schedule's zone.
func bound(field, text string, in job.Schedule, last bool) (time.Time, error) {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, checkTime(field, t)
	}
	day, err := time.Parse(time.DateOnly, text)
	switch {
	case err != nil:
		return day, wrong(field, "%.40q is not a time: write it like 2030-01-02 or 2030-01-02T15:04:05+08:00", text)
	case !last:
		return schedule.Instant(in, day)
	}
	next, err := schedule.Instant(in, day.AddDate(0, 0, 1))
	return next.Add(-time.Millisecond), err
}

// Backfills lists a job's recent backfills, newest first.
func (s *Service) Backfills(ctx context.Context, who Principal, ref job.Ref) ([]job.Backfill, error) {
	if err := cmp.Or(who.may(view, ref.App), checkRef(ref)); err != nil {
		return nil, err
	}
	return engine.Backfills.Do(ctx, s.cfg.Engine, ref)
}

// CancelBackfill stops a backfill and its live runs. Cancelling it again changes nothing.
func (s *Service) CancelBackfill(ctx context.Context, who Principal, ref job.Ref, id int64) (job.Backfill, error) {
	if err := cmp.Or(who.may(operate, ref.App), checkRef(ref)); err != nil {
		return job.Backfill{}, err
	}
	return engine.CancelBackfill.Do(ctx, s.cfg.Engine, core.CancelBackfill{Job: ref, ID: id, By: who.Name, Audit: who.did("backfill.cancel", "")})
}
