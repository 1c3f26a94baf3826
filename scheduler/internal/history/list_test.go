package history

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func randomRun(r *rand.Rand, id int64) *job.Run {
	ended := job.Statuses[2:]
	run := newRun(id, 1+r.Int64N(1+r.Int64N(12)), ended[r.IntN(1+r.IntN(len(ended)))])
	run.ScheduledAt = today.Add(time.Duration(id-r.Int64N(50)-1000) * (2*time.Minute + time.Microsecond))
	if r.IntN(50) == 0 {
		run.ScheduledAt = run.ScheduledAt.Add(-time.Duration(r.IntN(100)) * time.Hour)
	}
	attempt := run.Attempts[0]
	run.Attempts = []job.Attempt{}
	for range r.IntN(4) {
		attempt.Worker, attempt.Error = fmt.Sprint("w", r.IntN(1+r.IntN(6))), "boom"
		run.Attempts = append(run.Attempts, attempt)
	}
	if run.Status == job.Missed {
		run.Gap, run.Reason = &job.Gap{Through: today, Count: 7}, &job.Reason{Code: job.ReasonNoLeader}
	}
	return run
}

func randomFilter(r *rand.Rand, ids int64) job.RunFilter {
	f, like := job.RunFilter{Limit: 1 + r.IntN(60)}, randomRun(r, r.Int64N(ids))
	choices := []func(){
		func() { f.App = like.App },
		func() { f.App, f.Job = like.App, like.Job },
		func() { f.Statuses = []job.Status{like.Status, job.Statuses[r.IntN(len(job.Statuses))]} },
		func() { f.Worker = fmt.Sprint("w", r.IntN(7)) },
		func() { f.Since = like.ScheduledAt },
		func() { f.Until = randomRun(r, r.Int64N(ids)).ScheduledAt },
		func() { f.Before = r.Int64N(ids) },
	}
	for _, choose := range choices {
		if r.IntN(3) == 0 {
			choose()
		}
	}
	return f
}

// Reads must not depend on where a record is: in the backlog, the open segment or a file.
func TestReadsMatchANaiveModel(t *testing.T) {
	t.Parallel()
	const ids = 2000
	r, w := rand.New(rand.NewPCG(1, 2)), newWorld(t)
	cfg := Config{MaxBytes: 5 << 20}
	leader, standby := w.start(cfg), w.start(cfg)
	check := func(n *node) {
		for range 40 {
			f := randomFilter(r, ids)
			require.Equal(t, w.list(f), n.list(f), "%+v", f)
			q := DayQuery{App: f.App, Job: f.Job}
			require.Equal(t, w.counts(q), n.counts(q), "%+v", q)
			f.App = "" // the service refuses a job without its app, but the index must not rely on that
			require.Equal(t, w.list(f), n.list(f), "%+v", f)
		}
		for _, id := range []int64{1, 1 + r.Int64N(ids), 1 + r.Int64N(ids), ids} {
			run, err := n.Get(t.Context(), id)
			if require.Equal(t, w.runs[id], run); run == nil {
				require.ErrorIs(t, err, job.ErrNotFound)
			}
		}
	}

	order := make([]int64, ids)
	for i := range order {
		order[i] = int64(i + 1)
		j := max(0, i-r.IntN(20))
		if r.IntN(100) == 0 {
			j = r.IntN(i + 1)
		}
		order[i], order[j] = order[j], order[i]
	}
	done := 0
	for stage := range slices.Chunk(order, ids/5) {
		for batch := range slices.Chunk(stage, 25) {
			var f subjects.Facts
			for _, id := range batch {
				f.Ended = append(f.Ended, randomRun(r, id))
			}
			w.emit(f, leader, standby)
			done += len(batch)
			for _, id := range []int64{order[r.IntN(done)], batch[0], batch[0]} {
				amended := *w.runs[id]
				amended.Status = job.Statuses[2+r.IntN(3)]
				w.emit(subjects.Facts{Amended: []*job.Run{&amended}}, leader, standby)
			}
		}
		check(leader)
		leader.lead().settle()
		leader.resign()
		check(leader)
		standby.follow()
		check(standby)
		leader, standby = standby, leader
	}
	require.Greater(t, len(leader.index.segments), 5)
	require.True(t, slices.ContainsFunc(leader.index.segments, func(s *segment) bool { return s.Tables[runTable].Strays != nil }))
	check(w.start(cfg))
}

func TestDaysHaveDurationsAndBounds(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start(Config{}).lead()
	slow, lost, old := newRun(2, 1, job.Failed), newRun(3, 1, job.Lost), newRun(4, 1, job.Succeeded)
	slow.EndedAt = slow.StartedAt.Add(time.Second)
	lost.EndedAt = lost.StartedAt.Add(time.Hour)
	old.ScheduledAt = today.Add(-time.Nanosecond)
	w.emit(subjects.Facts{Ended: []*job.Run{newRun(1, 1, job.Succeeded), slow, lost, old}}, n)
	n.settle()
	w.emit(subjects.Facts{Amended: []*job.Run{newRun(3, 1, job.Succeeded)}}, n)
	n.settle()

	days, err := n.Days(t.Context(), DayQuery{From: today.Add(time.Hour)})
	require.NoError(t, err)
	require.Equal(t, []job.Day{{
		Date: today, Counts: map[job.Status]int64{job.Succeeded: 2, job.Failed: 1}, Started: 3, TotalMillis: 1020, MaxMillis: 1000,
	}}, days)
	require.Equal(t, map[time.Time]map[job.Status]int64{today.Add(-oneDay): {job.Succeeded: 1}}, n.counts(DayQuery{To: old.ScheduledAt}))
	_, err = n.Days(t.Context(), DayQuery{Job: "job1"})
	require.ErrorIs(t, err, job.ErrInvalid)
}
