package core_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestPausingGroups(t *testing.T) {
	r := newRig(t, "w")
	r.apply("name: before, paused: true, tags: [x]", "name: both, tags: [x]", "name: plain, schedule: {every: 1s}", "name: since", "app: b, name: far, tags: [x]")
	app, tag := job.Group{App: "a"}, job.Group{Tag: "x"}
	set := func(req core.SetGroupPaused, changed, kept int, paused string) {
		t.Helper()
		require.Equal(t, job.GroupChange{Changed: changed, Kept: kept}, do(r, (*core.Leader).SetGroupPaused, req))
		r.changeLeader()
		require.Equal(t, paused, r.found(job.Filter{Paused: new(true)}))
	}
	set(core.SetGroupPaused{Group: app, Paused: true, Note: "move"}, 3, 1, "before both plain since")
	set(core.SetGroupPaused{Group: app, Paused: true}, 0, 4, "before both plain since")
	set(core.SetGroupPaused{Group: tag, Paused: true, Note: "audit"}, 1, 2, "before both plain since far")
	do(r, (*core.Leader).SetPaused, core.SetPaused{Job: ref("since"), Paused: true})
	r.apply("name: plain, schedule: {every: 1s}, paused: true", "app: b, name: far")
	r.advance(5 * time.Second)
	require.Empty(t, r.runsOf("plain"))

	set(core.SetGroupPaused{Group: app}, 1, 3, "before both since far")
	require.Equal(t, "audit", r.info("both").Pause.Note)
	set(core.SetGroupPaused{Group: tag}, 2, 1, "before since")
	set(core.SetGroupPaused{Group: tag, Force: true}, 1, 0, "since")
	r.advance(3 * time.Second)
	require.NotEmpty(t, r.runsOf("plain"))
	_, err := try(r, (*core.Leader).SetGroupPaused, core.SetGroupPaused{Group: job.Group{Tag: "typo"}, Paused: true})
	require.ErrorIs(t, err, job.ErrNotFound)
}

func TestFindingJobs(t *testing.T) {
	r := newRig(t)
	r.apply("name: one, title: Éclair 对账, owner: mei", "name: two, tags: [nightly], handler: mail", "app: b, name: three, tags: [nightly], owner: mei")
	for filter, want := range map[job.Filter]string{
		{Owner: "mei"}: "one three", {Handler: "mail"}: "two", {Group: job.Group{App: "b", Tag: "nightly"}}: "three",
		{Search: "éCLAIR 对"}: "one", {Search: "A/T"}: "two", {Search: "night", Owner: "mei"}: "three",
	} {
		assert.Equal(t, want, r.found(filter), "%+v", filter)
	}
	r.apply("name: one")
	assert.Empty(t, r.found(job.Filter{Search: "éclair"}))
}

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
