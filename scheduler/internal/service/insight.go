package service

import (
	"cmp"
	"context"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/scheduler/internal/history"
	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

// What the faces get from history as it is.
type (
	// Period sums up the runs of a stretch of time.
	Period = history.Period
	// Strip holds the latest outcomes of a job.
	Strip = history.Strip
)

// StripLength is how many outcomes a Strip has at most.
const StripLength = 14

// Trend sums up the ended runs of an app, or of all that the caller may see, in count periods
// from a whole minute on. The step is whole minutes too.
func (s *Service) Trend(ctx context.Context, who Principal, app string, from time.Time, step time.Duration, count int) ([]Period, error) {
	scopes, err := who.scopes(app)
	if err := cmp.Or(err, checkScope(app, ""), checkLimit(count)); err != nil {
		return nil, err
	}
	if step <= 0 || step%time.Minute != 0 {
		return nil, wrong("step", "%s is not a whole number of minutes", step)
	}
	return s.cfg.History.Trend(ctx, history.TrendQuery{Apps: scopes, From: from, Step: step, Count: count})
}

// Strips gives one strip for each of the jobs, which are as the service has described them.
func (s *Service) Strips(ctx context.Context, who Principal, jobs []job.Info) ([]Strip, error) {
	for i := range jobs {
		if err := who.may(view, jobs[i].App); err != nil {
			return nil, err
		}
	}
	return s.cfg.History.Strips(ctx, jobs, StripLength)
}

// LateRuns lists, for a few jobs, the oldest run that should have started by now.
func (s *Service) LateRuns(ctx context.Context, who Principal, app string) ([]*job.Run, error) {
	census, _, err := s.census(ctx, who, job.RunFilter{App: app})
	return census.Late, err
}

func (s *Service) census(ctx context.Context, who Principal, filter job.RunFilter) (_ core.Census, scopes []string, err error) {
	scopes, err = who.scopes(filter.App)
	if err := cmp.Or(err, checkFilter(&filter)); err != nil {
		return core.Census{}, nil, err
	}
	census, err := engine.Census.Do(ctx, s.cfg.Engine, core.CensusQuery{Filter: filter, Apps: scopes})
	return census, scopes, err
}

// RunCounts counts the runs of each status that a filter would list.
func (s *Service) RunCounts(ctx context.Context, who Principal, filter job.RunFilter) (job.RunCounts, error) {
	census, scopes, err := s.census(ctx, who, filter)
	if err != nil {
		return job.RunCounts{}, err
	}
	counts := census.RunCounts
	add := func(more map[job.Status]int64) {
		for status, n := range more {
			counts.ByStatus[status] += max(n, 0)
		}
	}
	since, until := cmp.Or(filter.Since, time.Unix(0, 0)), cmp.Or(filter.Until, time.Date(2201, 1, 1, 0, 0, 0, 0, time.UTC))
	if filter.Job == "" && filter.Worker == "" && since.Truncate(time.Minute).Equal(since) && until.Truncate(time.Minute).Equal(until) && until.After(since) {
		periods, err := s.cfg.History.Trend(ctx, history.TrendQuery{Apps: scopes, From: since, Step: until.Sub(since), Count: 1})
		if err != nil {
			return job.RunCounts{}, err
		}
		add(periods[0].Counts)
		return counts, nil
	}
	for _, filter.App = range scopes {
		ended, err := s.cfg.History.Count(ctx, filter)
		if err != nil {
			return job.RunCounts{}, err
		}
		add(ended.ByStatus)
		counts.AtLeast = counts.AtLeast || ended.AtLeast
	}
	return counts, nil
}

// PreviewSchedule lists the first times of a schedule that is not saved yet.
func (s *Service) PreviewSchedule(ctx context.Context, who Principal, when job.Schedule) ([]time.Time, error) {
	var calendar *schedule.Calendar
	if when.Calendar != "" {
		info, err := s.Calendar(ctx, who, when.Calendar)
		if err != nil {
			return nil, err
		}
		if calendar, err = schedule.NewCalendar(*info.Spec); err != nil {
			return nil, err
		}
	}
	now := time.Now()
	compiled, err := schedule.CompileOn(when, now, calendar, nil)
	if err != nil {
		return nil, err
	}
	return schedule.Upcoming(compiled, now, api.DefaultFires), nil
}
