package job

import (
	"slices"
	"time"
)

// RunFilter selects a page of runs, newest (highest id) first. Zero fields select everything.
type RunFilter struct {
	App      string    `json:"app,omitempty"`
	Job      string    `json:"job,omitempty"` // needs App
	Statuses []Status  `json:"statuses,omitempty"`
	Worker   string    `json:"worker,omitempty"` // the name of a worker that ran any attempt
	Flow     int64     `json:"flow,omitempty"`   // the id of its root run
	Since    time.Time `json:"since,omitzero"`   // scheduled at or after
	Until    time.Time `json:"until,omitzero"`   // scheduled before
	Before   int64     `json:"before,omitempty"` // the cursor: only lower ids
	Limit    int       `json:"limit"`
}

// Matches reports whether the filter selects the run, whatever its Limit.
func (f *RunFilter) Matches(r *Run) bool {
	return (f.Flow == 0 || f.Flow == r.FlowID()) && f.MatchesID(r.ID) && f.MatchesJob(r.Ref()) && f.MatchesStatus(r.Status) && f.MatchesTime(r.ScheduledAt) &&
		(f.Worker == "" || slices.ContainsFunc(r.Attempts, func(a Attempt) bool { return a.Worker == f.Worker }))
}

// MatchesID is the part of Matches that concerns the cursor.
func (f *RunFilter) MatchesID(id int64) bool { return f.Before == 0 || id < f.Before }

// MatchesJob is the part of Matches that concerns the app and the job.
func (f *RunFilter) MatchesJob(ref Ref) bool {
	return (f.App == "" || f.App == ref.App) && (f.Job == "" || f.Job == ref.Name)
}

// MatchesStatus is the part of Matches that concerns the status.
func (f *RunFilter) MatchesStatus(s Status) bool {
	return len(f.Statuses) == 0 || slices.Contains(f.Statuses, s)
}

// MatchesTime is the part of Matches that concerns the scheduled time.
func (f *RunFilter) MatchesTime(scheduled time.Time) bool {
	return !scheduled.Before(f.Since) && (f.Until.IsZero() || scheduled.Before(f.Until))
}
