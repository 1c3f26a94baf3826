package core

import (
	"slices"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

const (
	// maxCensus bounds the live runs that one census looks at, because it holds up the leader's loop.
	maxCensus = 20_000
	maxLate   = 10
	lateAfter = time.Minute
)

// CensusQuery selects live runs. Of the filter, only the job, the worker and the times count.
type CensusQuery struct {
	Filter job.RunFilter `json:"filter"`
	Apps   []string      `json:"apps"` // an empty name stands for all apps
}

// Census is how the live runs stand.
type Census struct {
	job.RunCounts
	// Late has, for some jobs, the oldest run that could have started a minute ago and has not.
	Late []*job.Run `json:"late,omitempty"`
}

// Census looks at the live runs, from the oldest on.
func (l *Leader) Census(now Millis, q CensusQuery) (Census, error) {
	l.look(now)
	census, f := Census{RunCounts: job.RunCounts{ByStatus: map[job.Status]int64{}}}, &q.Filter
	seen, everyApp := 0, slices.Contains(q.Apps, "")
	for r := range l.state.runsFor(f).forward() {
		if seen++; seen > maxCensus {
			census.AtLeast = true
			break
		}
		ref := r.job.ref()
		if !everyApp && !slices.Contains(q.Apps, ref.App) || !f.MatchesJob(ref) || !f.MatchesTime(r.scheduledAt.Time()) ||
			f.Worker != "" && (r.attempts == 0 || !slices.ContainsFunc(r.view().Attempts, func(a job.Attempt) bool { return a.Worker == f.Worker })) {
			continue
		}
		status := r.status()
		census.ByStatus[status]++
		if status == job.Waiting && r.attempts == 0 && len(census.Late) < maxLate && !r.backfilling() && now.Time().Sub(r.readyAt().Time()) > lateAfter &&
			!slices.ContainsFunc(census.Late, func(late *job.Run) bool { return late.JobUID == r.job.uid() }) {
			v := l.view(r)
			v.Params, v.Input, v.Inherited = nil, nil, nil
			census.Late = append(census.Late, v)
		}
	}
	return census, nil
}
