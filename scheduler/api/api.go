// Package api holds the bodies that the HTTP API takes and gives, where package job has no type
// for them. The server and the Go client share it.
package api

import (
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

// Prefix is the path under which the API is served.
const Prefix = "/api/v1"

// Limits of the API, beside those of package job.
const (
	DefaultPageSize = 100
	MaxPageSize     = 1000
	MaxBatchLength  = 100_000         // jobs in an apply, or triggers in a batch
	MaxWait         = 5 * time.Minute // of one long poll
)

// List is a list, or a page of one.
type List[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty" doc:"Pass it as cursor to get the next page. Left out on the last."`
}

// WorkerToken is a credential that lets workers serve one app.
type WorkerToken struct {
	ID      string `json:"id" doc:"Names the token when it is listed or revoked."`
	App     string `json:"app"`
	Token   string `json:"token" doc:"It is shown only this once."`
	NATSURL string `json:"nats_url,omitempty" doc:"Where workers connect."`
}

// Apply creates and edits jobs, and creates their apps: all of them or none.
type Apply struct {
	Jobs   []*job.Spec `json:"jobs"`
	Expect []int       `json:"expect,omitempty" doc:"For each job, the revision that it must be at; 0 if it must not exist."`
	Note   string      `json:"note,omitempty" doc:"Kept with each new revision."`
	DryRun bool        `json:"dry_run,omitempty" doc:"Checks everything and changes nothing."`
	Prune  bool        `json:"prune,omitempty" doc:"Deletes the other jobs of these jobs' apps, but for those that workers declare. Their changes come last."`

	Calendars []*job.Calendar   `json:"calendars,omitempty" doc:"Saved together with the jobs. Their changes follow those of the jobs."`
	Apps      []job.AppDocument `json:"apps,omitempty" doc:"Settings of apps, saved together with the jobs. Their changes come last."`
}

// PutJob creates or edits one job, unless someone else has edited it meanwhile.
type PutJob struct {
	Spec   *job.Spec `json:"spec"`
	Expect int       `json:"expect" doc:"The revision that the job must be at; 0 if it must not exist."`
	Note   string    `json:"note,omitempty" doc:"Kept with the new revision."`
}

// PauseJob says why a job is paused.
type PauseJob struct {
	Note string `json:"note,omitempty"`
}

// Rollback saves an earlier definition of a job as its next revision.
type Rollback struct {
	Revision int    `json:"revision" doc:"The revision to go back to."`
	Expect   int    `json:"expect,omitempty" doc:"The revision that the job must be at."`
	Note     string `json:"note,omitempty"`
}

// Batch asks for one run for each trigger: all of them or none.
type Batch struct {
	Triggers []job.Trigger `json:"triggers"`
}

// Rerun repeats a run that has ended, with its time and parameters.
type Rerun struct {
	FailedOnly bool `json:"failed_only,omitempty" doc:"Leaves out the shards that succeeded."`
}

// DayQuery selects daily counts. Zero fields select everything.
type DayQuery struct {
	App          string
	Job          string // needs App
	Since, Until time.Time
}

// Purge removes ended runs and their logs. Daily counts stay, and so do summaries of each job's latest runs.
type Purge struct {
	App    string    `json:"app,omitempty" doc:"Left out, every app."`
	Job    string    `json:"job,omitempty" doc:"Needs app. Left out, every job."`
	Before time.Time `json:"before" doc:"Removes what ended before this time."`
}

// Purged says what a purge removed.
type Purged struct {
	Runs int64 `json:"runs"`
}

// Drain tells workers to take nothing new, finish and stop.
type Drain struct {
	App    string `json:"app,omitempty" doc:"May be left out if only one app has such a worker."`
	Worker string `json:"worker" doc:"A worker's name or id."`
}

// Status is how a scheduler stands. The counts are zero while it is not ready.
type Status struct {
	Version string `json:"version"`
	Node    string `json:"node" doc:"The scheduler that answered."`
	Leader  string `json:"leader,omitempty"`
	Leading bool   `json:"leading"`
	Ready   bool   `json:"ready"`
	Problem string `json:"problem,omitempty" doc:"Why it is not ready."`
	NATSURL string `json:"nats_url,omitempty" doc:"Where workers connect."`

	Apps    int `json:"apps"`
	Jobs    int `json:"jobs"`
	Workers int `json:"workers"`
	Waiting int `json:"waiting" doc:"Runs that have not started."`
	Running int `json:"running" doc:"Attempts under way."`

	Position     uint64 `json:"position" doc:"How far this scheduler has read the journal."`
	Discarded    int64  `json:"discarded" doc:"Messages from workers that could not be used."`
	HistoryBytes int64  `json:"history_bytes"`

	RunningOut []job.CalendarInfo `json:"calendars_running_out,omitempty" doc:"Calendars that jobs use, and whose last date is near or past."`

	Replicas []Replica `json:"replicas,omitempty" doc:"The NATS servers that keep the journal. Left out if there is only one."`
}

// Replica is one NATS server's copy of the journal.
type Replica struct {
	Server string `json:"server"`
	State  string `json:"state" enum:"leader,current,behind,offline,electing"`
	Lag    uint64 `json:"lag,omitempty" doc:"How many writes it is behind."`
}
