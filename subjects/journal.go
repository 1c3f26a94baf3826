package subjects

import (
	"encoding/json"

	"github.com/jetjob/jetjob/subjects/job"
)

// Entry is a message of the journal. State is a fold over these.
type Entry struct {
	Header
	// Epoch names the leader's term. It is also the first id that the term may use.
	Epoch int64 `json:"epoch"`
	// More says that the next entry continues this one. Its records take effect with the last of
	// them, or never, if another epoch begins first. So a change of any size is all or nothing.
	More    bool     `json:"more,omitempty"`
	Records []Record `json:"records,omitempty"`
	// Triggers take effect after the records. An entry that has More has none, and those that
	// do not fit follow in entries without records.
	Triggers []*Trigger `json:"triggers,omitempty"`
}

// Record is one decision, or many of a kind. At most one field besides At is set.
// Records state outcomes, not requests, so folding them takes no policy.
type Record struct {
	At Millis `json:"at"`

	Elected    *Elected         `json:"elected,omitempty"`
	Checkpoint *CheckpointRef   `json:"checkpoint,omitempty"`
	Inbox      uint64           `json:"inbox,omitempty"` // reports up to this sequence are dealt with
	App        *job.AppSpec     `json:"app,omitempty"`
	Saved      []*job.Revision  `json:"saved,omitempty"`
	Paused     *PauseChange     `json:"paused,omitempty"`
	Deleted    *Deletion        `json:"deleted,omitempty"`
	Fired      *Fires           `json:"fired,omitempty"`
	Passed     []Pass           `json:"passed,omitempty"`
	Opened     []Opening        `json:"opened,omitempty"`
	Split      *Split           `json:"split,omitempty"`
	Halted     []Halt           `json:"halted,omitempty"`
	Outcomes   []Outcome        `json:"outcomes,omitempty"`
	Progress   []Progress       `json:"progress,omitempty"`
	Returned   []int64          `json:"returned,omitempty"` // attempts that never started
	Found      []int64          `json:"found,omitempty"`    // lost attempts that turn out to be running
	Worker     *WorkerStateNote `json:"worker,omitempty"`

	Declared []Declared `json:"declared,omitempty"`

	Calendar  *CalendarChange `json:"calendar,omitempty"`
	Replanned []Replan        `json:"replanned,omitempty"`

	Scopes []ScopeNote `json:"scopes,omitempty"`
	Steps  []Step      `json:"steps,omitempty"`
	// Marked is a run that was declared to have succeeded. MarkedAttempts follow it.
	Marked         *job.Run        `json:"marked,omitempty"`
	MarkedAttempts []job.Attempt   `json:"marked_attempts,omitempty"`
	Backfill       *Backfill       `json:"backfill,omitempty"`
	Audit          *job.AuditEntry `json:"audit,omitempty"`
}

// Elected opens an epoch.
type Elected struct {
	Node string `json:"node"`
	// NewInbox says that ResultStream has been made anew, so that its sequences start again.
	NewInbox bool `json:"new_inbox,omitempty"`
	// Restored says that a restore wrote this epoch, so the next must not fire what was due before it.
	Restored bool `json:"restored,omitempty"`
}

// CheckpointRef makes a stored checkpoint valid.
type CheckpointRef struct {
	Name string `json:"name"`
	// Position is the last message of the journal that it covers.
	Position uint64 `json:"position"`
	// First is the sequence of its first chunk in CheckpointStream.
	First  uint64 `json:"first"`
	Chunks int    `json:"chunks"`
	Bytes  int64  `json:"bytes"`
}

// PauseChange pauses a job or, with no Pause, resumes it from now on.
type PauseChange struct {
	Job   int64      `json:"job"`
	Pause *job.Pause `json:"pause,omitempty"`
	Also  []int64    `json:"also,omitempty"` // more jobs, to which the same is done
}

// Deletion removes a job. Attempts that are running go on to their end.
type Deletion struct {
	Job int64  `json:"job"`
	By  string `json:"by"`
}

// Fires opens one run for each job, with ids from Run upwards, and moves the jobs' cursors to Due.
type Fires struct {
	Due  Millis  `json:"due"`
	Run  int64   `json:"run"`
	Jobs []int64 `json:"jobs"`
}

// Pass accounts for due times that will not run, and moves the job's cursor past them. They form a
// gap: one record that later passes with the same Run extend, until a Halt closes it.
type Pass struct {
	Run     int64       `json:"run"`
	Job     int64       `json:"job"`
	Status  job.Status  `json:"status"`
	Reason  *job.Reason `json:"reason"`
	From    Millis      `json:"from"`
	Through Millis      `json:"through"`
	Count   int64       `json:"count"`
	// Absorbs is the waiting run, if any, that stood for the due time. If it is Run, it becomes the gap.
	Absorbs int64 `json:"absorbs,omitempty"`
}

// Opening makes a run that no schedule made.
type Opening struct {
	Run   int64     `json:"run"`
	Job   int64     `json:"job"`
	Cause job.Cause `json:"cause"`
	By    string    `json:"by,omitempty"`
	// ScheduledAt is the record's time, if it is left out.
	ScheduledAt Millis          `json:"scheduled_at,omitempty"`
	Params      json.RawMessage `json:"params,omitempty"`
	Key         string          `json:"key,omitempty"`
	Particulars *Particulars    `json:"particulars,omitempty"`
}

// Particulars are what few runs have.
type Particulars struct {
	NotBefore Millis          `json:"not_before,omitempty"`
	Origin    int64           `json:"origin,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	RouteKey  string          `json:"route_key,omitempty"`
	Workers   []string        `json:"workers,omitempty"`
	Flow      int64           `json:"flow,omitempty"`
	Parents   []job.Parent    `json:"parents,omitempty"`
	FanOut    bool            `json:"fan_out,omitempty"`
	Backfill  int64           `json:"backfill,omitempty"`
	// Traceparent and Inherited are job.Run's.
	Traceparent string          `json:"traceparent,omitempty"`
	Inherited   json.RawMessage `json:"inherited,omitempty"`
	// Only lists the shards to run, out of Shards, when a re-run repeats the failed ones.
	Only   []int `json:"only,omitempty"`
	Shards int   `json:"shards,omitempty"`
}

// Split fixes how many shards a run has. It may be repeated until an attempt starts.
type Split struct {
	Run    int64 `json:"run"`
	Shards int   `json:"shards"`
	// Workers names the worker for each shard of a broadcast.
	Workers []string `json:"workers,omitempty"`
}

// Halt ends every shard of a run that is waiting. One that has had an attempt keeps that attempt's
// status, unless the run is cancelled; any other takes Status.
type Halt struct {
	Run    int64       `json:"run"`
	Status job.Status  `json:"status"`
	Reason *job.Reason `json:"reason,omitempty"`
	// Only, if set, limits the halt to these shards.
	Only []int `json:"only,omitempty"`
}

// Outcome is a result with what the leader made of it. For an attempt that is lost, it is a late
// result that is only shown.
type Outcome struct {
	Result
	// RetryAt is when the shard may be tried again. Without it the shard has ended.
	RetryAt Millis `json:"retry_at,omitempty"`
}

// WorkerStateNote records that a worker was told to drain, or that it is gone.
type WorkerStateNote struct {
	App   string `json:"app"`
	ID    string `json:"id"`
	Drain bool   `json:"drain,omitempty"`
	Gone  bool   `json:"gone,omitempty"`
	// Left says that it said goodbye, so no late result will come.
	Left bool `json:"left,omitempty"`
}
