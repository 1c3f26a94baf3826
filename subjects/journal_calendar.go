package subjects

import "github.com/jetjob/jetjob/subjects/job"

// CalendarChange saves a calendar or, with no Saved, deletes it.
type CalendarChange struct {
	Name  string                `json:"name"`
	Saved *job.CalendarRevision `json:"saved,omitempty"`
}

// Replan fits a job to an edit of its calendar. It replaces the job's pins, and moves its cursor
// up to Cursor, past times that only the new calendar has.
type Replan struct {
	Job    int64     `json:"job"`
	Cursor Millis    `json:"cursor"`
	Pins   []job.Pin `json:"pins,omitempty"`
}
