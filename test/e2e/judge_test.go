package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/faults/judge"
	"github.com/jetjob/jetjob/test/harness/witness"
)

type execution = witness.Execution

func each[T, F any](all []T, field func(T) F) []F {
	fields := make([]F, len(all))
	for i, one := range all {
		fields[i] = field(one)
	}
	return fields
}

func where[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !keep(one) })
}

func tally[K comparable](keys []K) map[K]int {
	counts := map[K]int{}
	for _, key := range keys {
		counts[key]++
	}
	return counts
}

func workerOf(e execution) string       { return e.Worker }
func tagOf(e execution) string          { return e.Tag }
func runOf(e execution) int64           { return e.Run }
func shardOf(e execution) int           { return e.Shard }
func dueOf(e execution) time.Time       { return e.ScheduledAt }
func statusOf(a job.Attempt) job.Status { return a.Status }

func scheduledWithin(from, to time.Time) func(execution) bool {
	return func(e execution) bool { return e.ScheduledAt.After(from) && e.ScheduledAt.Before(to) }
}

// mostAtOnce is the greatest number of these executions, all ended, that were under way together.
func mostAtOnce(executions []execution) (most int) {
	starts := slices.SortedFunc(slices.Values(each(executions, func(e execution) time.Time { return e.Start })), time.Time.Compare)
	ends := slices.SortedFunc(slices.Values(each(executions, func(e execution) time.Time { return e.End })), time.Time.Compare)
	for i, start := range starts {
		ended, _ := slices.BinarySearchFunc(ends, start, time.Time.Compare)
		most = max(most, i+1-ended)
	}
	return most
}

// requireAgreement holds the records of ended runs against what the witness saw of the same runs.
func requireAgreement(t *testing.T, executions []execution, runs ...*job.Run) {
	t.Helper()
	seen := map[int64]execution{}
	for _, e := range executions {
		require.Zero(t, seen[e.Fence].Run, "an attempt started twice: %+v", e)
		seen[e.Fence] = e
	}
	for _, run := range runs {
		for _, a := range run.Attempts {
			e, ran := seen[a.ID]
			delete(seen, a.ID)
			if !ran {
				require.Contains(t, []job.Status{job.Lost, job.Cancelled}, a.Status, "the witness never saw %+v", a)
				continue
			}
			require.NoError(t, judge.Agree(&e, run, &a))
		}
	}
	require.Empty(t, seen, "executions that history does not have")
}

// requireAccounted settles a job that fires at a fixed rate and has never been paused. Each due
// time from its creation on must have run once, or be on record with a reason why it did not.
func (s *site) requireAccounted(name string) []*job.Run {
	t := s.t
	t.Helper()
	info, until := s.job(name), time.Now()
	every := info.Spec.Schedule.Every.Std()
	runs, executions := s.settle(name), s.witness.Of(name)

	fires := where(runs, func(r *job.Run) bool { return r.Cause == job.CauseSchedule })
	manual := tally(each(where(runs, func(r *job.Run) bool { return r.Cause != job.CauseSchedule }), func(r *job.Run) int64 { return r.ID }))
	for due, times := range tally(each(where(executions, func(e execution) bool { return e.Attempt == 1 && manual[e.Run] == 0 }), dueOf)) {
		require.Equal(t, 1, times, "executions of %s for %s", name, due)
	}
	requireAgreement(t, executions, runs...)

	require.NotEmpty(t, fires)
	unaccounted, twice := judge.Account(fires, judge.Grid{Every: every, From: info.At, Until: until})
	require.Empty(t, unaccounted, "due times of %s that are unaccounted for", name)
	require.Empty(t, twice, "due times of %s that have a record too many", name)
	return runs
}

// requireNoFailure allows only successes, and runs that never started.
func requireNoFailure(t *testing.T, runs []*job.Run) {
	t.Helper()
	for _, run := range runs {
		require.True(t, len(run.Attempts) == 0 || run.Status == job.Succeeded, "run %d of %s is %s: %s", run.ID, run.Job, run.Status, run.Reason)
	}
}

func withReason(code job.ReasonCode) func(*job.Run) bool {
	return func(r *job.Run) bool { return r.Reason != nil && r.Reason.Code == code }
}
