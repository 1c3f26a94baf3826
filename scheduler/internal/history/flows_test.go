package history

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestAFlowIsListedAndAMarkMovesTheCounts(t *testing.T) {
	w := newWorld(t)
	n := w.start(Config{MaxBytes: 16 << 20}).lead()
	check := func() {
		for _, flow := range []int64{1, 2, 11, 1501, 2991, 9999} {
			for _, f := range []job.RunFilter{{Limit: 100}, {Limit: 3, Before: flow + 8}, {Limit: 100, App: "app1"}} {
				f.Flow = flow
				require.Equal(t, w.list(f), n.list(f), "%+v", f)
			}
		}
		n.requireWhole()
	}
	for root := int64(1); root < 3000; root += 10 {
		f := subjects.Facts{Ended: []*job.Run{newRun(root, 1, job.Failed)}}
		for i := range int64(9) {
			step := newRun(root+i+1, i+2, job.Failed)
			step.Flow, step.Parents = root, []job.Parent{{Job: "app1/job1", Run: root, Status: job.Failed}}
			if root == 2991 && i == 8 {
				step.Flow = 11 // resumed much later
			}
			f.Ended = append(f.Ended, step)
		}
		w.emit(f, n)
	}
	n.settle()
	require.Greater(t, len(n.index.segments), 1)
	require.Len(t, n.list(job.RunFilter{Flow: 11}), 11)
	for _, id := range []int64{11, 13} {
		marked := clone(w.runs[id])
		marked.Status, marked.Mark = job.Succeeded, &job.Mark{By: "ops", Reason: "by hand", At: today, Was: job.Failed}
		w.emit(subjects.Facts{Amended: []*job.Run{marked}}, n)
	}
	check()
	n.settle()
	check()
}

func TestAttemptsAreReadInAnyOrder(t *testing.T) {
	w := newWorld(t)
	n := w.start(Config{}).lead()
	run := newRun(1, 1, job.Succeeded)
	run.Shards, run.Attempts = 150, nil
	output := func(shard, number int) []byte {
		return fmt.Appendf(nil, `"%d %d %s"`, shard, number, strings.Repeat("x", 40<<10))
	}
	for shard := range run.Shards {
		for number := 1; number <= shard%3; number++ {
			run.Attempts = append(run.Attempts, job.Attempt{Shard: shard, Number: number, Output: output(shard, number)})
		}
	}
	w.emit(subjects.Facts{Ended: []*job.Run{run}}, n)
	n.settle()
	attempts, err := n.Attempts(t.Context(), 1)
	require.NoError(t, err)
	require.False(t, attempts.InMemory)
	for _, shard := range rand.New(rand.NewPCG(1, 2)).Perm(run.Shards) {
		last, err := attempts.Last(t.Context(), shard)
		require.NoError(t, err)
		if shard%3 == 0 {
			require.Nil(t, last)
		} else {
			require.Equal(t, output(shard, shard%3), []byte(last.Output))
		}
	}
	require.Greater(t, attempts.spilled, 4)
}
