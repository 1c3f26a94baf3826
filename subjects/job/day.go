package job

import "time"

// Day sums up the ended runs that were scheduled on one day, in UTC.
type Day struct {
	Date   time.Time        `json:"date" doc:"The midnight that begins the day, in UTC."`
	Counts map[Status]int64 `json:"counts" doc:"Runs by status. A gap counts as all of its due times."`

	Started     int64 `json:"started,omitempty" doc:"The runs that have a duration: they started, and were not lost."`
	TotalMillis int64 `json:"total_ms,omitempty" doc:"The sum of their durations."`
	MaxMillis   int64 `json:"max_ms,omitempty" doc:"The longest of their durations."`
}
