package subjects

import (
	"encoding/json"

	"github.com/jetjob/jetjob/subjects/job"
)

// Report is a batch of news from a worker. The worker has one in flight, and sends it again until
// the stream has stored it. The leader ignores what it already knows.
type Report struct {
	Header
	Progress []Progress `json:"progress,omitempty"`
	Results  []Result   `json:"results,omitempty"`

	Declaration *Declaration `json:"declaration,omitempty"`
	// Goodbye comes last, after every result.
	Goodbye *Goodbye `json:"goodbye,omitempty"`
}

// Result is how an attempt ended, by its worker.
type Result struct {
	Attempt int64 `json:"attempt"`
	// Status is failed, timed_out or cancelled. Success, by far the most common, leaves it out.
	// A shared worker may also say lost.
	Status    job.Status      `json:"status,omitempty"`
	StartedAt Millis          `json:"started_at"`
	EndedAt   Millis          `json:"ended_at"`
	Error     string          `json:"error,omitempty"`
	Output    json.RawMessage `json:"output,omitempty"`
	LogChunks int             `json:"log_chunks,omitempty"`

	Permanent  bool   `json:"permanent,omitempty"`      // the failure is not to be retried
	RetryAfter Millis `json:"retry_after_ms,omitempty"` // stands in for the job's delay
	Shutdown   bool   `json:"shutdown,omitempty"`       // it failed because the drain deadline cut it off
	Unstarted  bool   `json:"unstarted,omitempty"`      // it certainly never began, and is to be offered again
}

// Progress is the newest word of a running attempt. A worker sends at most about one a second for each.
type Progress struct {
	Attempt int64 `json:"attempt"`
	job.Progress
}

// MaxProgressBytes bounds the message of a Progress.
const MaxProgressBytes = 512

// Goodbye is a worker's last word. Any attempt that it took and has not reported is lost.
type Goodbye struct {
	// Accepted is as in Claim.
	Accepted int64 `json:"accepted,omitempty"`
	// Handover says that only the stand-in leaves. The shared worker and its attempts stay.
	Handover bool `json:"handover,omitempty"`
}
