package job

import "time"

// Limits on backfills.
const (
	MaxBackfillRuns    = 1_000_000
	MaxBackfillRunning = 1000
	MaxBackfills       = 10 // of one job at a time
)

// Backfill runs a job for the due times of a past range.
type Backfill struct {
	ID         int64     `json:"id"`
	App        string    `json:"app"`
	Job        string    `json:"job"`
	From       time.Time `json:"from"`
	Through    time.Time `json:"through"`
	MaxRunning int       `json:"max_running"`
	By         string    `json:"by"`
	CreatedAt  time.Time `json:"created_at"`

	Status       Status `json:"status" doc:"running, succeeded, failed (some run did not succeed) or cancelled."`
	Total        int64  `json:"total"`
	Succeeded    int64  `json:"succeeded"`
	Unsuccessful int64  `json:"unsuccessful"`
	// Coming holds the first due times that have no run yet.
	Coming []time.Time `json:"coming,omitempty"`
}
