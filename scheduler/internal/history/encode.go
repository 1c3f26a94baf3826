package history

import (
	"fmt"
	"slices"
	"time"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// These encode as the types that they embed do. They shadow the times that are tagged omitzero,
// which the encoder tests by reflection, at more than the cost of all the rest of a run.
type (
	leanFrame struct {
		*subjects.Frame
		Runs []leanRun `json:"runs,omitempty"`
	}
	leanRun struct {
		*job.Run
		StartedAt *time.Time    `json:"started_at,omitempty"`
		EndedAt   *time.Time    `json:"ended_at,omitempty"`
		Attempts  []leanAttempt `json:"attempts"`
	}
	leanAttempt struct {
		*job.Attempt
		EndedAt *time.Time `json:"ended_at,omitempty"`
	}
)

func encodeFrame(frame *subjects.Frame) ([]byte, error) {
	runs, attempts := make([]leanRun, len(frame.Runs)), make([]leanAttempt, 0, len(frame.Runs))
	for i, r := range frame.Runs {
		runs[i] = leanRun{Run: r, StartedAt: unlessZero(&r.StartedAt), EndedAt: unlessZero(&r.EndedAt)}
		for j := range r.Attempts {
			attempts = append(attempts, leanAttempt{&r.Attempts[j], unlessZero(&r.Attempts[j].EndedAt)})
		}
		if r.Attempts != nil {
			runs[i].Attempts = attempts[len(attempts)-len(r.Attempts):]
		}
	}
	return encode(&leanFrame{frame, runs})
}

func unlessZero(t *time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return t
}

func encode[T any](value *T) ([]byte, error) {
	data, err := subjects.Marshal(value)
	if len(data) > subjects.MaxMessageBytes {
		return nil, fmt.Errorf("%d bytes do not fit a message", len(data))
	}
	return data, err
}

// salvage takes from a frame whatever broke the limits that hold upstream. To fail on it for ever
// would stop the journal from being trimmed.
func salvage(frame *subjects.Frame) {
	frame.Attempts = slices.Clone(frame.Attempts)
	dropDetails(frame.Attempts)
	for i, run := range frame.Runs {
		if unfit(run) {
			frame.Runs[i] = summarize(run)
			frame.Runs[i].SummaryOnly = true
		}
	}
	frame.Runs = slices.DeleteFunc(frame.Runs, unfit)
	frame.Revisions = slices.DeleteFunc(frame.Revisions, unfit)
}

func unfit[T any](value *T) bool {
	data, err := encode(value)
	return err != nil || len(data) > frameWeight
}
