package subjects_test

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func plainRun(id int64) *job.Run {
	at := time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC).Add(time.Duration(id) * time.Second)
	started, ended := at.Add(7*time.Millisecond), at.Add(19*time.Millisecond)
	return &job.Run{
		ID: id, App: "shop", Job: "sell", JobUID: 9, Revision: 2, Status: job.Succeeded, Cause: job.CauseManual, By: "ops",
		ScheduledAt: at, CreatedAt: at.Add(-time.Hour), StartedAt: started, EndedAt: ended, Params: json.RawMessage(`{"a":1}`),
		Attempts: []job.Attempt{{ID: 100 + id, Number: 1, Revision: 2, Worker: "w", Status: job.Succeeded, StartedAt: started, EndedAt: ended}},
	}
}

func requireSeriesKeep(t require.TestingT, runs subjects.Runs) {
	data, err := subjects.Marshal(runs.Series())
	require.NoError(t, err)
	var read subjects.Runs
	require.NoError(t, subjects.Unmarshal(data, &read))
	want, err := json.Marshal(runs)
	require.NoError(t, err)
	got, err := json.Marshal(read)
	require.NoError(t, err)
	require.Equal(t, string(want), string(got))
}

func TestPlainRunsShareOneSeries(t *testing.T) {
	runs := subjects.Runs{plainRun(1), plainRun(2), plainRun(3), plainRun(4), plainRun(5)}
	runs[1].Job, runs[2].Attempts[0].Worker, runs[3].Status = "buy", "other", job.Failed
	series := runs.Series()
	require.Len(t, series, 3)
	require.Len(t, series[0].Alike, 2)
	requireSeriesKeep(t, runs)
}

// This fails when a field is added to a run or an attempt, and a Success would drop it.
func TestSeriesLoseNoField(t *testing.T) {
	fields := func(r *job.Run) (all []reflect.Value) {
		for _, of := range []any{r, &r.Attempts[0]} {
			for _, field := range reflect.ValueOf(of).Elem().Fields() {
				all = append(all, field)
			}
		}
		return all
	}
	for i := range fields(plainRun(1)) {
		for seed := range 6 {
			runs := subjects.Runs{plainRun(1), plainRun(2), plainRun(3)}
			rapid.Custom(func(t *rapid.T) bool {
				field := fields(runs[seed%2])[i]
				if field.SetZero(); seed > 1 {
					fill(t, field, 0)
				}
				return rapid.Bool().Draw(t, "unused")
			}).Example(seed)
			requireSeriesKeep(t, runs)
		}
	}
	finer := plainRun(2)
	finer.CreatedAt = finer.CreatedAt.Add(time.Microsecond)
	requireSeriesKeep(t, subjects.Runs{plainRun(1), finer})
}

func TestSeriesNeedAWholeRun(t *testing.T) {
	for _, data := range []string{`[null]`, `[{"alike":[{"id":2}]}]`, `[{"id":1,"alike":[{"id":2}]}]`} {
		require.Error(t, subjects.Unmarshal([]byte(data), new(subjects.Runs)), data)
	}
}
