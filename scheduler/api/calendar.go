package api

import "github.com/jetjob/jetjob/subjects/job"

// DefaultFires is how many times a preview lists, unless it is asked for up to MaxPageSize.
const DefaultFires = 5

// PutCalendar creates or edits one calendar, unless someone else has edited it meanwhile.
type PutCalendar struct {
	Spec   *job.Calendar `json:"spec"`
	Expect int           `json:"expect" doc:"The revision that the calendar must be at; 0 if it must not exist."`
	Note   string        `json:"note,omitempty" doc:"Kept with the new revision."`
}
