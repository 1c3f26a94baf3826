package history

import (
	"fmt"
	"slices"

	"github.com/jetjob/jetjob/subjects"
)

func encodeFrame(frame *subjects.Frame) ([]byte, error) {
	return encode(&struct {
		*subjects.Frame
		Runs []subjects.Series `json:"runs,omitempty"`
	}{frame, frame.Runs.Series()})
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
