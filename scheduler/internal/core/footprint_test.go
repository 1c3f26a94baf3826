package core

import (
	"bytes"
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // which empties the encoder's pools
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc) //nolint:gosec // far below 2^63
}

func applyMany(t *testing.T, l *Leader, count int, define func(*job.Spec)) {
	t.Helper()
	specs := make([]*job.Spec, count)
	for i := range specs {
		specs[i] = &job.Spec{App: "a", Name: fmt.Sprint("job-", i), Handler: "h", Params: fmt.Appendf(nil, `{"n":%d}`, i)}
		define(specs[i])
	}
	_, err := l.Apply(1, Apply{Jobs: specs})
	require.NoError(t, err)
	l.Flush(1)
}

func TestAJobThatHasRunWeighsLittle(t *testing.T) {
	require.Less(t, weighJobs(t, func(*job.Spec) {}), int64(540))
	require.Less(t, weighJobs(t, func(spec *job.Spec) { spec.Command, spec.Handler = []string{spec.Name}, "" }), int64(750))
}

func weighJobs(t *testing.T, vary func(*job.Spec)) int64 {
	const count = 10_000
	before := liveHeap()
	l := must(NewLeader(NewState(), DefaultConfig(), "n", 0, 1))
	applyMany(t, l, count, func(spec *job.Spec) {
		spec.Schedule = &job.Schedule{Cron: "0 3 * * *"}
		vary(spec)
	})
	for i := range count {
		receipts := must(l.Submit(2, Submit{Triggers: []job.Trigger{{App: "a", Job: fmt.Sprint("job-", i)}}}))
		must(l.Cancel(2, Cancel{Run: receipts[0].Run}))
		l.Flush(2)
	}
	l.Fence(2 + restEvery)
	l.Flush(2 + restEvery)
	defer runtime.KeepAlive(l)
	return (liveHeap() - before) / count
}

// The padding stands for the triggers and results that share an entry with a change, on a busy day.
func TestAStandbyKeepsNoMessageAlive(t *testing.T) {
	const rounds, padding = 20, 200 << 10
	l, standby, before := must(NewLeader(NewState(), DefaultConfig(), "n", 0, 1)), NewState(), liveHeap()
	commit := func() Output {
		out := l.Flush(1)
		for _, data := range must(out.Encode()).Journal {
			var entry subjects.Entry
			require.NoError(t, subjects.Decode(append(bytes.Repeat([]byte(" "), padding), data...), &entry))
			require.NoError(t, standby.FoldEntry(&entry))
			standby.TakeFacts()
		}
		return out
	}
	for i := range rounds {
		name := fmt.Sprint("app-", i)
		must(l.Apply(1, Apply{By: "ops", Jobs: []*job.Spec{{
			App: name, Name: "j", Handler: "h", Tags: []string{"t"}, Labels: map[string]string{"k": "v"},
			Retry: &job.Retry{Count: 1, Delay: job.Duration(time.Hour)},
		}}}))
		commit()
		must(l.Submit(1, Submit{By: "ops", Triggers: []job.Trigger{{App: name, Job: "j", Key: "k", RouteKey: "r"}}}))
		commit()
		must(l.SetPaused(1, SetPaused{Job: job.Ref{App: name, Name: "j"}, Paused: true, By: "ops"}))
		commit()
		w := Address{name, "w"}
		l.Heartbeat(1, w, &subjects.Heartbeat{Name: "w", Handlers: []string{"h"}, Labels: map[string]string{"k": "v"}, Slots: 1})
		l.Claim(1, w, &subjects.Claim{Number: 1, Free: 1})
		attempt := commit().Triggers[0].Work[0].Starts[0].ID
		l.Report(1, l.Inbox()+1, w, &subjects.Report{Results: []subjects.Result{{Attempt: attempt, Status: job.Failed, Error: "e", StartedAt: 1, EndedAt: 1}}})
		commit()
	}
	require.Equal(t, rounds, standby.runs.len, "each waits for its retry")
	require.Less(t, liveHeap()-before, int64(rounds*padding/2))
	runtime.KeepAlive(standby)
}

func TestADeletedJobThatHadABackfillIsLetGo(t *testing.T) {
	const now = 10 * Millis(time.Hour/time.Millisecond)
	l, ref := must(NewLeader(NewState(), DefaultConfig(), "n", 0, now)), job.Ref{App: "a", Name: "j"}
	must(l.Apply(now, Apply{Jobs: []*job.Spec{{App: "a", Name: "j", Handler: "h", Schedule: &job.Schedule{Cron: "0 * * * *"}}}}))
	must(l.StartBackfill(now, StartBackfill{Job: ref, From: (now / 2).Time(), Through: now.Time(), MaxRunning: 1}))
	l.Flush(now)
	must(l.Delete(now, Delete{Job: ref}))
	l.Flush(now)
	l.Fence(now + restEvery)
	l.Flush(now + restEvery)
	require.Empty(t, l.state.jobs)
	require.Empty(t, l.state.active)
}

func TestEditedChildrenMoveBetweenParents(t *testing.T) {
	const count = 1000
	l := must(NewLeader(NewState(), DefaultConfig(), "n", 0, 1))
	must(l.Apply(1, Apply{Jobs: []*job.Spec{{App: "a", Name: "p", Handler: "h"}, {App: "a", Name: "q", Handler: "h"}}}))
	applyMany(t, l, count, func(spec *job.Spec) { spec.After = &job.After{Jobs: []string{"a/p"}} })
	want := map[string][]job.Ref{}
	applyMany(t, l, count, func(spec *job.Spec) {
		parent := "p"
		if spec.Name[len(spec.Name)-1] < '3' {
			parent = "q"
		}
		spec.Title, spec.After = "edited", &job.After{Jobs: []string{"a/" + parent}}
		want[parent] = append(want[parent], spec.Ref())
	})
	for parent, children := range want {
		require.ElementsMatch(t, children, must(l.Dependants(1, job.Ref{App: "a", Name: parent})))
	}
	require.Len(t, l.children.place, count)
}
