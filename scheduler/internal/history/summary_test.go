package history

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// fill sets every field, to a value that is as long in JSON as its kind allows.
func fill(v reflect.Value) {
	switch v.Interface().(type) {
	case time.Time:
		v.Set(reflect.ValueOf(time.Date(9999, 1, 2, 3, 4, 5, 999999999, time.UTC)))
	case json.RawMessage:
		v.SetBytes([]byte(`"<>"`))
	case job.Status, job.Cause, job.ReasonCode:
		v.SetString("twelve_chars")
	case string:
		v.SetString("\x01\x02\x03")
	case int, int64:
		v.SetInt(math.MinInt64)
	case bool:
		v.SetBool(true)
	default:
		switch v.Kind() {
		case reflect.Pointer:
			v.Set(reflect.New(v.Type().Elem()))
			fill(v.Elem())
		case reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
			fill(v.Index(0))
		default:
			for _, field := range v.Fields() {
				fill(field)
			}
		}
	}
}

func fullRun() *job.Run {
	var run job.Run
	fill(reflect.ValueOf(&run).Elem())
	return &run
}

// This fails when a field is added to a run but not to codeSummary.
func TestSummaryHasAllButTheDetails(t *testing.T) {
	run := fullRun()
	run.Reason.Message = "" // never stored
	run.SummaryOnly = false // its segment says that
	var (
		c    codec
		read job.Run
	)
	codeSummary(&c, run)
	codeSummary(&codec{data: c.data, reading: true}, &read)
	require.Equal(t, summarize(run), &read)
	require.True(t, hasDetails(run))
	require.False(t, hasDetails(&read))
}

func TestFrameOfUnlikeRunsHasThemWhole(t *testing.T) {
	frame := &subjects.Frame{Header: subjects.Current, Deleted: []int64{1}, Runs: []*job.Run{
		fullRun(), {}, {Attempts: []job.Attempt{}}, {Attempts: make([]job.Attempt, 3)}, newRun(1, 1, job.Failed),
	}}
	want, err := json.Marshal(frame)
	require.NoError(t, err)
	got, err := encodeFrame(frame)
	require.NoError(t, err)
	require.JSONEq(t, string(want), string(got))
}

func TestWeightIsNoLessThanTheSize(t *testing.T) {
	size := func(value any) int {
		data, err := subjects.Marshal(value)
		require.NoError(t, err)
		return len(data) + 1
	}
	run := fullRun()
	require.GreaterOrEqual(t, runWeight(run), size(run))
	attempt := run.Attempts[0]
	attempt.Progress = nil
	require.GreaterOrEqual(t, attemptWeight(&attempt), size(attempt))
	run.Attempts, run.Reason = nil, nil
	require.GreaterOrEqual(t, runWeight(run), size(run))
}
