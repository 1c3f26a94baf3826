package subjects

import "github.com/jetjob/jetjob/subjects/job"

// Scope is where a step looks for its parents' runs: in a flow or, for a job that joins them by
// day or hour, in one such period.
type Scope struct {
	Flow   int64  `json:"flow,omitempty"`
	Job    int64  `json:"job,omitempty"`
	Period Millis `json:"period,omitempty"`
}

// ScopeNote opens a scope, changes it, or forgets it.
type ScopeNote struct {
	Scope       Scope  `json:"scope"`
	ScheduledAt Millis `json:"scheduled_at,omitempty"` // of its steps
	// Deadline is when a period stops waiting for a parent.
	Deadline Millis `json:"deadline,omitempty"`
	// KeepUntil holds the scope in memory after its last run has ended.
	KeepUntil   Millis `json:"keep_until,omitempty"`
	CancelledBy string `json:"cancelled_by,omitempty"`
	Forget      bool   `json:"forget,omitempty"`
}

// Step says how a job stands in a scope. Until its run ends, its status is waiting.
type Step struct {
	Scope  Scope      `json:"scope"`
	Job    int64      `json:"job"`
	Run    int64      `json:"run"`
	Status job.Status `json:"status"`
	// Unmet says that it was skipped because of its parents, so it runs after all if they are mended.
	Unmet bool `json:"unmet,omitempty"`
	// Followed says that a dependant has started although it did not succeed.
	Followed bool `json:"followed,omitempty"`
	// Flow is that of the run, for a parent in a period.
	Flow int64 `json:"flow,omitempty"`
}

// Backfill is a range of a job's past due times, and how far it has come. Opening one of its runs
// moves the cursor, and their ends are counted.
type Backfill struct {
	ID  int64 `json:"id"`
	Job int64 `json:"job"`
	// Schedule and Anchor are kept, so that an edit of the job does not change the range.
	Schedule   job.Schedule `json:"schedule"`
	Anchor     Millis       `json:"anchor"`
	From       Millis       `json:"from"`
	Through    Millis       `json:"through"`
	MaxRunning int          `json:"max_running"`
	By         string       `json:"by"`
	At         Millis       `json:"at"`
	Cancelled  bool         `json:"cancelled,omitempty"`

	Cursor       Millis `json:"cursor"`
	Total        int64  `json:"total"`
	Opened       int64  `json:"opened,omitempty"`
	Succeeded    int64  `json:"succeeded,omitempty"`
	Unsuccessful int64  `json:"unsuccessful,omitempty"`
}
