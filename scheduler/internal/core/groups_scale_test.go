package core_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func leaderOfManyJobs(t testing.TB, count int) *core.Leader {
	l, err := core.NewLeader(core.NewState(), core.DefaultConfig(), "n", 0, 1)
	require.NoError(t, err)
	specs := make([]*job.Spec, count)
	for i := range specs {
		specs[i] = &job.Spec{App: "a", Name: fmt.Sprint("job-", i), Title: "Settle the day's ledger", Handler: "work", Tags: []string{"nightly"}}
	}
	_, err = l.Apply(1, core.Apply{Jobs: specs})
	require.NoError(t, err)
	l.Flush(1)
	return l
}

func TestPausingALargeGroupWritesItsNoteOnceAMessage(t *testing.T) {
	const count = 30_000
	l := leaderOfManyJobs(t, count)
	change, err := l.SetGroupPaused(2, core.SetGroupPaused{Group: job.Group{Tag: "nightly"}, Paused: true, Note: "migration"})
	require.NoError(t, err)
	require.Equal(t, count, change.Changed)
	entries := l.Flush(2).Entries
	require.Len(t, entries, 2)
	require.True(t, entries[0].More, "all or none")
	for _, entry := range entries {
		data, err := subjects.Marshal(entry)
		require.NoError(t, err)
		require.Less(t, len(data), subjects.MaxMessageBytes)
		require.Len(t, entry.Records, 1)
	}
}

func BenchmarkSearchOf100000Jobs(b *testing.B) {
	l := leaderOfManyJobs(b, 100_000)
	for b.Loop() {
		_, _ = l.Jobs(2, core.JobQuery{Filter: job.Filter{Search: "nowhere"}, Limit: 100})
	}
}
