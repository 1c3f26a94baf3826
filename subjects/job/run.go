package job

import (
	"encoding/json"
	"time"
)

// Status is the state of a run, a shard or an attempt.
type Status string

// The statuses.
const (
	Waiting   Status = "waiting"
	Running   Status = "running"
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
	TimedOut  Status = "timed_out"
	Cancelled Status = "cancelled"
	Lost      Status = "lost" // its worker vanished, so it may have run
	Skipped   Status = "skipped"
	Missed    Status = "missed"
)

// Statuses lists every status. Stored indexes rely on the order: only append.
var Statuses = []Status{Waiting, Running, Succeeded, Failed, TimedOut, Cancelled, Lost, Skipped, Missed}

// Ended reports whether the status is final.
func (s Status) Ended() bool { return s != Waiting && s != Running }

// Failure reports whether the work was tried and went wrong. A skip or a cancel is no failure.
func (s Status) Failure() bool { return s == Failed || s == TimedOut || s == Lost }

// Cause is what made a run.
type Cause string

// The causes.
const (
	CauseSchedule Cause = "schedule"
	CauseManual   Cause = "manual"
	CauseParent   Cause = "parent"
	CauseBackfill Cause = "backfill"
	CauseRerun    Cause = "rerun"
)

// Run is one fire or trigger of a job, with all that became of it.
type Run struct {
	ID     int64  `json:"id"`
	App    string `json:"app"`
	Job    string `json:"job"`
	JobUID int64  `json:"job_uid"`
	// Revision is the one that the latest attempt ran.
	Revision int     `json:"revision,omitempty"`
	Status   Status  `json:"status"`
	Reason   *Reason `json:"reason,omitempty" doc:"Why the run waits, or why it did not succeed."`
	Cause    Cause   `json:"cause"`
	By       string  `json:"by,omitempty" doc:"Who triggered it."`
	Origin   int64   `json:"origin,omitempty" doc:"The parent run, or the run that this one repeats."`
	// Flow is left out for the root of a flow, and so for any run on its own. See FlowID.
	Flow     int64    `json:"flow,omitempty" doc:"The run at the root of its flow, unless it is that run."`
	Parents  []Parent `json:"parents,omitempty" doc:"The runs that it followed."`
	FanOut   bool     `json:"fan_out,omitempty" doc:"It has one shard for each item of its input."`
	Backfill int64    `json:"backfill,omitempty"`
	Mark     *Mark    `json:"mark,omitempty" doc:"Set if someone declared it to have succeeded."`

	Traceparent string `json:"traceparent,omitempty" doc:"The W3C context of the span that it descends from: a caller's, or another run's."`

	ScheduledAt time.Time `json:"scheduled_at"`
	CreatedAt   time.Time `json:"created_at"`
	StartedAt   time.Time `json:"started_at,omitzero"`
	EndedAt     time.Time `json:"ended_at,omitzero"`
	Gap         *Gap      `json:"gap,omitempty" doc:"Set when the record stands for several due times."`

	Params   json.RawMessage `json:"params,omitempty"`
	Input    json.RawMessage `json:"input,omitempty" doc:"The output of the parent run."`
	RouteKey string          `json:"route_key,omitempty"`
	Workers  []string        `json:"workers,omitempty" doc:"The workers that the trigger pinned it to."`
	Shards   int             `json:"shards,omitempty" doc:"The total, when it is more than one."`
	Only     []int           `json:"only,omitempty" doc:"The shards that it has, when it repeats the failed shards of another run."`
	// Inherited lets a run that has Only give its dependants the same input as a whole one.
	Inherited json.RawMessage `json:"inherited,omitempty" doc:"The outputs by shard of the run that it repeats, if they fit one output."`
	// SummaryOnly marks a run that has expired or been purged, and is kept as one of its job's last.
	SummaryOnly bool `json:"summary_only,omitempty" doc:"Its parameters, input, errors and outputs are no longer kept."`
	// Attempts are ordered by shard, then by number. Lists of runs leave out their errors and outputs.
	Attempts []Attempt `json:"attempts"`
}

// Ref names the run's job.
func (r *Run) Ref() Ref { return Ref{App: r.App, Name: r.Job} }

// Gap is a stretch of due times that did not run, from the run's ScheduledAt on.
type Gap struct {
	Through time.Time `json:"through" doc:"The last due time."`
	Count   int64     `json:"count"`
}

// Attempt is one execution of one shard.
type Attempt struct {
	// ID rises with every attempt of any job. Handlers get it as their fencing number.
	ID       int64  `json:"id"`
	Shard    int    `json:"shard"`
	Number   int    `json:"number" doc:"From 1."`
	Revision int    `json:"revision"`
	Worker   string `json:"worker" doc:"The worker's name."`
	Status   Status `json:"status"`

	// StartedAt is when the attempt was handed out, until its result brings the worker's own times.
	StartedAt time.Time `json:"started_at"`
	EndedAt   time.Time `json:"ended_at,omitzero"`

	Error    string          `json:"error,omitempty"`
	Output   json.RawMessage `json:"output,omitempty"`
	Progress *Progress       `json:"progress,omitempty"`
	// LogChunks is how many chunks of log the worker wrote, once it has reported. It is -1 if it could not tell.
	LogChunks int `json:"log_chunks,omitempty"`
	// LateStatus is the result of a lost attempt that came too late to decide anything.
	LateStatus Status `json:"late_status,omitempty"`
}

// Progress is what a running attempt last said of itself.
type Progress struct {
	Done    int64  `json:"done,omitempty"`
	Total   int64  `json:"total,omitempty"`
	Message string `json:"message,omitempty"`
	Stuck   bool   `json:"stuck,omitempty" doc:"The handler was told to stop and goes on. It keeps its slot."`
	Held    bool   `json:"held,omitempty" doc:"The worker cannot start the attempt yet, and will hand it back."`
}
