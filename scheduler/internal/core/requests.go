package core

import (
	"encoding/json"
	"slices"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// The requests that a Leader answers. They are plain data, so that a standby can pass one on.
// The caller has checked whatever can be checked without the state. A request's Audit, which is
// optional, is completed and stored with its effects.

// SaveApp creates an app or replaces its settings.
type SaveApp struct {
	Spec job.AppSpec `json:"spec"`
	// Create refuses an app that exists; without it, one that does not is refused.
	Create bool            `json:"create,omitempty"`
	Audit  *job.AuditEntry `json:"audit,omitempty"`
}

// Apply creates and edits jobs, and creates their apps: all of them or none.
type Apply struct {
	// Jobs are normalized and valid, and so are their schedules. The core keeps them.
	Jobs []*job.Spec `json:"jobs"`
	// Calendars are normalized. Their changes follow those of the jobs, and ExpectCalendars is their Expect.
	Calendars       []*job.Calendar `json:"calendars,omitempty"`
	ExpectCalendars []int           `json:"expect_calendars,omitempty"`
	// Prune deletes the other jobs of the apps of Jobs, but for those that workers declare. Their changes come last.
	Prune bool `json:"prune,omitempty"`
	// Apps are valid and distinct. Their changes come last.
	Apps []job.AppDocument `json:"apps,omitempty"`
	// Expect, if set, holds for each job the revision that it must be at; 0 means that it must not exist.
	Expect []int           `json:"expect,omitempty"`
	By     string          `json:"by"`
	Note   string          `json:"note,omitempty"`
	DryRun bool            `json:"dry_run,omitempty"`
	Sight  Sight           `json:"sight,omitempty"`
	Audit  *job.AuditEntry `json:"audit,omitempty"`
}

// JobQuery selects a page of jobs, in the order of app and name.
type JobQuery struct {
	job.Filter
	After job.Ref `json:"after"`
	Limit int     `json:"limit"`
}

// SetPaused pauses or resumes a job. Doing either twice changes nothing.
type SetPaused struct {
	Job    job.Ref         `json:"job"`
	Paused bool            `json:"paused"`
	By     string          `json:"by"`
	Note   string          `json:"note,omitempty"`
	Audit  *job.AuditEntry `json:"audit,omitempty"`
}

// Delete removes a job.
type Delete struct {
	Job job.Ref `json:"job"`
	// Expect, if not zero, is the revision that the job must be at.
	Expect int             `json:"expect,omitempty"`
	By     string          `json:"by"`
	Sight  Sight           `json:"sight,omitempty"`
	Audit  *job.AuditEntry `json:"audit,omitempty"`
}

// Submit makes one run for each trigger: all of them or none.
type Submit struct {
	Triggers    []job.Trigger   `json:"triggers"`
	Traceparent string          `json:"traceparent,omitempty"`
	By          string          `json:"by"`
	Audit       *job.AuditEntry `json:"audit,omitempty"`
}

// Rerun repeats a run that has ended. RerunOf makes one.
type Rerun struct {
	Job         job.Ref              `json:"job"`
	ScheduledAt subjects.Millis      `json:"scheduled_at"`
	Params      json.RawMessage      `json:"params,omitempty"`
	Particulars subjects.Particulars `json:"particulars"`
	By          string               `json:"by"`
	Audit       *job.AuditEntry      `json:"audit,omitempty"`
}

// Cancel stops one run.
type Cancel struct {
	Run   int64           `json:"run"`
	By    string          `json:"by"`
	Audit *job.AuditEntry `json:"audit,omitempty"`
}

// Drain tells the workers that have this name or id to finish and stop. App may be left out if only one app has such a worker.
type Drain struct {
	App    string          `json:"app,omitempty"`
	Worker string          `json:"worker"`
	Audit  *job.AuditEntry `json:"audit,omitempty"`
}

// Summary counts what the leader holds.
type Summary struct {
	Apps    int `json:"apps"`
	Jobs    int `json:"jobs"`
	Workers int `json:"workers"`
	Waiting int `json:"waiting" doc:"Runs that have not started."`
	Running int `json:"running" doc:"Attempts under way."`
}

// RerunOf asks for a run like one that has ended, with its time and parameters. With failedOnly,
// shards that succeeded are left out.
func RerunOf(past *job.Run, failedOnly bool, by string) (Rerun, error) {
	if !past.Status.Ended() {
		return Rerun{}, job.Refuse(job.ErrConflict, "run %d is still %s: wait for its end, or cancel it", past.ID, past.Status)
	}
	if past.SummaryOnly {
		return Rerun{}, job.Refuse(job.ErrConflict, "only a summary of run %d is kept, without its parameters: trigger job %s instead", past.ID, past.Ref())
	}
	again := Rerun{
		Job: past.Ref(), ScheduledAt: subjects.At(past.ScheduledAt), Params: past.Params, By: by,
		Particulars: subjects.Particulars{Origin: past.ID, Input: past.Input, RouteKey: past.RouteKey, Workers: past.Workers, Parents: past.Parents},
	}
	again.Particulars.Traceparent = past.Traceparent // the Leader puts the new run below the past one
	if past.FanOut {
		again.Particulars.FanOut, again.Particulars.Shards = true, max(past.Shards, 1)
	}
	if again.Params == nil && len(past.Attempts) > 0 {
		again.Params = noParams // not those that the job may have been given since
	}
	if !failedOnly {
		return again, nil
	}
	if past.Status == job.Succeeded {
		return Rerun{}, job.Refuse(job.ErrConflict, "run %d has no failed shards", past.ID)
	}
	if past.Shards > 1 {
		again.Particulars.Shards, again.Particulars.Only = past.Shards, unfinishedShards(past)
		again.Particulars.Inherited = legacyOf(past)
	}
	return again, nil
}

var noParams = json.RawMessage("null")

func unfinishedShards(past *job.Run) []int {
	succeeded := make([]bool, past.Shards)
	for _, a := range past.Attempts {
		succeeded[a.Shard] = a.Status == job.Succeeded
	}
	shards := slices.Clone(past.Only)
	if shards == nil {
		for i := range past.Shards {
			shards = append(shards, i)
		}
	}
	return slices.DeleteFunc(shards, func(i int) bool { return succeeded[i] })
}
