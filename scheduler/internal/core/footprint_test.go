package core

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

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
	const count = 10_000
	before := liveHeap()
	l := must(NewLeader(NewState(), DefaultConfig(), "n", 0, 1))
	applyMany(t, l, count, func(spec *job.Spec) { spec.Schedule = &job.Schedule{Cron: "0 3 * * *"} })
	for i := range count {
		receipts := must(l.Submit(2, Submit{Triggers: []job.Trigger{{App: "a", Job: fmt.Sprint("job-", i)}}}))
		must(l.Cancel(2, Cancel{Run: receipts[0].Run}))
		l.Flush(2)
	}
	l.Fence(2 + restEvery)
	l.Flush(2 + restEvery)
	require.Less(t, (liveHeap()-before)/count, int64(520))
	runtime.KeepAlive(l)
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
