package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/scheduler/internal/history"
	"github.com/jetjob/jetjob/subjects/job"
)

// Run gets a run, once it has ended or wait has passed.
func (s *Service) Run(ctx context.Context, who Principal, id int64, wait time.Duration) (*job.Run, error) {
	if err := checkWait(wait); err != nil {
		return nil, err
	}
	var ended <-chan *job.Run
	if wait > 0 {
		var stop func()
		ended, stop = s.cfg.History.Watch(id) // before the look, so that no end falls between the two
		defer stop()
	}
	run, err := s.runFor(ctx, who, view, id)
	if err != nil {
		return nil, err
	}
	if wait > 0 && !run.Status.Ended() {
		// Whatever cuts the wait short, the run as last seen is a true answer.
		select {
		case run = <-ended:
		case <-time.After(wait):
			if latest, err := s.find(ctx, id); err == nil {
				run = latest
			}
		case <-ctx.Done():
		}
		if err := s.stillMay(context.WithoutCancel(ctx), who, view, run.App); err != nil {
			return nil, err
		}
	}
	return shown(run), nil
}

// runFor gives the same answer for another app's run as for none.
func (s *Service) runFor(ctx context.Context, who Principal, needed api.Role, id int64) (*job.Run, error) {
	run, err := s.find(ctx, id)
	return who.admit(needed, id, run, err)
}

// admit judges the outcome of looking for a run.
func (p Principal) admit(needed api.Role, id int64, run *job.Run, err error) (*job.Run, error) {
	if err == nil && !p.has(view, run.App) || errors.Is(err, job.ErrNotFound) && !p.has(view, allApps) {
		err = job.Refuse(job.ErrNotFound, "there is no run %d in the apps that you may see", id)
	}
	if err != nil {
		return nil, err
	}
	return run, p.may(needed, run.App)
}

// find gives a run that is shared. It asks the engine first: a run is in history before it leaves there.
func (s *Service) find(ctx context.Context, id int64) (*job.Run, error) {
	run, liveErr := engine.Run.Do(ctx, s.cfg.Engine, id)
	if liveErr == nil {
		return run, nil
	}
	run, err := s.cfg.History.Get(ctx, id)
	if err != nil && !errors.Is(liveErr, job.ErrNotFound) {
		return nil, liveErr // it may be live
	}
	return run, err
}

// Runs gives a page of runs, newest first, without their large fields.
func (s *Service) Runs(ctx context.Context, who Principal, filter job.RunFilter) (api.List[*job.Run], error) {
	scopes, err := who.scopes(filter.App)
	if err := cmp.Or(err, checkFilter(&filter), checkNotNegative("flow", filter.Flow)); err != nil {
		return api.List[*job.Run]{}, err
	}
	limit := cmp.Or(filter.Limit, api.DefaultPageSize)
	filter.Limit = limit + 1
	var runs []*job.Run
	for _, filter.App = range scopes {
		found, err := s.liveAndEnded(ctx, filter)
		if err != nil {
			return api.List[*job.Run]{}, err
		}
		runs = merge(runs, found)
		runs = runs[:min(len(runs), filter.Limit)]
	}
	list := page(runs, limit, func(last *job.Run) string { return strconv.FormatInt(last.ID, 10) })
	for i, run := range list.Items {
		list.Items[i] = summary(run)
	}
	return list, nil
}

func (s *Service) liveAndEnded(ctx context.Context, filter job.RunFilter) ([]*job.Run, error) {
	// In this order, a run that ends between the two is in both lists rather than in neither.
	live, err := engine.Runs.Do(ctx, s.cfg.Engine, filter)
	if err != nil {
		return nil, err
	}
	ended, err := s.cfg.History.List(ctx, filter)
	return merge(live, ended), err
}

// merge orders runs by falling id. Of two with the same, the live one stays.
func merge(live, ended []*job.Run) []*job.Run {
	all := slices.Concat(live, ended)
	slices.SortStableFunc(all, func(a, b *job.Run) int { return cmp.Compare(b.ID, a.ID) })
	return slices.CompactFunc(all, func(a, b *job.Run) bool { return a.ID == b.ID })
}

// shown is a copy of a shared run, with its reason in words and never a null list of attempts.
func shown(shared *job.Run) *job.Run {
	run := *shared
	run.Attempts = append([]job.Attempt{}, run.Attempts...)
	if run.Reason != nil {
		reason := *run.Reason
		reason.Message = reason.String()
		run.Reason = &reason
	}
	return &run
}

// summary is shown without the fields that can be large.
func summary(shared *job.Run) *job.Run {
	run := shown(shared)
	run.Params, run.Input, run.Inherited = nil, nil, nil
	for i := range run.Attempts {
		run.Attempts[i].Error, run.Attempts[i].Output = "", nil
	}
	return run
}

// Days gives counts and durations for each day in UTC that the span touches, oldest first.
func (s *Service) Days(ctx context.Context, who Principal, q api.DayQuery) ([]job.Day, error) {
	scopes, err := who.scopes(q.App)
	if err := cmp.Or(err, checkScope(q.App, q.Job), checkSpan(q.Since, q.Until)); err != nil {
		return nil, err
	}
	days := history.DayQuery{App: q.App, Apps: scopes, Job: q.Job, From: q.Since}
	if !q.Until.IsZero() {
		days.To = q.Until.Add(-time.Nanosecond)
	}
	return s.cfg.History.Days(ctx, days)
}
