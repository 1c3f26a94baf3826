package client

import (
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

// leanBatch encodes as api.Batch does. The encoder tests a time for omitzero by reflection, at
// more than the cost of the rest of a trigger.
type leanBatch struct {
	Triggers []leanTrigger `json:"triggers"`
}

type leanTrigger struct {
	*job.Trigger
	At *time.Time `json:"at,omitempty"`
}

func leanBatchOf(triggers []job.Trigger) leanBatch {
	lean := make([]leanTrigger, len(triggers))
	for i := range triggers {
		if lean[i].Trigger = &triggers[i]; !triggers[i].At.IsZero() {
			lean[i].At = &triggers[i].At
		}
	}
	return leanBatch{lean}
}
