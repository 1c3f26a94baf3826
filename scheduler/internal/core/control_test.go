package core_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestPauseSkipsFiresAndLeavesManualRuns(t *testing.T) {
	r := newRig(t, "w")
	r.apply("schedule: {every: 5s}, params: {takes: 12000}")
	r.advance(11 * time.Second)
	r.trigger("{}")
	r.setPaused(true)
	assert.Equal(t, job.Updated, r.apply("schedule: {every: 5s}, title: edited")[0].Kind)
	r.outage(time.Minute)
	assert.True(t, r.info("j").Paused)
	r.setPaused(false)
	r.advance(5 * time.Second)
	assert.Equal(t, "5 succeeded, 10 skipped (paused), 11 succeeded, 75 succeeded", r.story("j"))
	assert.Equal(t, 2, r.info("j").Number, "pausing is no revision")
}

func TestAPausedChildIsSkipped(t *testing.T) {
	r := newRig(t, "w")
	r.apply("", "name: child, after: {jobs: [j]}, paused: true")
	r.trigger()
	r.advance(time.Second)
	assert.Equal(t, "0 skipped (paused)", r.story("child"))
}

func TestAnEditReachesWaitingRunsAndRetries(t *testing.T) {
	r := newRig(t, "w")
	r.apply("retry: {count: 5, delay: 10s}, params: {fails: 9}")
	first, second := r.trigger(), r.trigger()
	r.advance(time.Second)
	r.apply("params: {}")
	r.advance(time.Second)
	assert.Equal(t, "failed: it broke", r.state(first))
	assert.Equal(t, "succeeded", r.state(second))
	assert.Equal(t, []int{1, 2}, []int{r.run(first).Revision, r.run(second).Revision})
}

func TestDeleteLetsARunningAttemptFinish(t *testing.T) {
	r := newRig(t, "w")
	r.apply("retry: {count: 5}, params: {takes: 5000, fails: 9}")
	running, waiting := r.trigger(), r.trigger()
	r.advance(time.Second)
	do(r, (*core.Leader).Delete, core.Delete{Job: ref("j"), By: "ops"})
	r.outage(time.Second)
	assert.Equal(t, job.Created, r.apply("")[0].Kind)
	r.advance(10 * time.Second)
	assert.Equal(t, "failed: it broke", r.state(running))
	assert.Equal(t, "skipped: the job was deleted by ops", r.state(waiting))
	assert.NotEqual(t, r.run(running).JobUID, r.info("j").UID)
}

func TestApplyIsAllOrNothing(t *testing.T) {
	r := newRig(t)
	r.apply("name: x", "name: y, after: {jobs: [x]}")
	for want, apply := range map[string]core.Apply{
		"a/new is defined twice":           {Jobs: r.specs("name: new", "name: new")},
		"there is no job a/nobody":         {Jobs: r.specs("name: new", "name: z, after: {jobs: [nobody]}")},
		"cycle: a/x after a/y after a/x":   {Jobs: r.specs("name: new", "name: x, after: {jobs: [y]}")},
		"a/x is at revision 1, not 7":      {Jobs: r.specs("name: new", "name: x"), Expect: []int{0, 7}},
		"a/x already exists, at revision ": {Jobs: r.specs("name: new", "name: x"), Expect: []int{0, 0}},
	} {
		_, err := try(r, (*core.Leader).Apply, apply)
		var item *job.ItemError
		require.ErrorAs(t, err, &item)
		require.ErrorContains(t, err, want)
		assert.Equal(t, 1, item.Index)
	}
	do(r, (*core.Leader).Apply, core.Apply{Jobs: r.specs("name: new"), DryRun: true})
	_, err := try(r, (*core.Leader).Delete, core.Delete{Job: ref("x")})
	require.ErrorContains(t, err, "a/x has dependants (a/y)")
	assert.Equal(t, 2, do(r, (*core.Leader).Summary, struct{}{}).Jobs)
}

func TestApplyReportsEachKindOfChange(t *testing.T) {
	r := newRig(t)
	var kinds []job.ChangeKind
	for _, fields := range []string{"", "", "paused: true", "", "paused: false", "title: new"} {
		kinds = append(kinds, r.apply(fields)[0].Kind)
	}
	assert.Equal(t, []job.ChangeKind{job.Created, job.Unchanged, job.Paused, job.Unchanged, job.Resumed, job.Updated}, kinds)
}

func TestALargeApplyCutShortLeavesNothing(t *testing.T) {
	r := newRig(t)
	specs := make([]*job.Spec, 40)
	for i := range specs {
		specs[i] = &job.Spec{App: "a", Name: fmt.Sprint("j", i), Script: &job.Script{Lang: job.LangShell, Source: strings.Repeat("\t", 300<<10)}}
	}
	before := len(r.journal)
	r.node.request(func(l *core.Leader, now millis) func() {
		_, err := l.Apply(now, core.Apply{Jobs: specs})
		require.NoError(t, err)
		return func() { t.Error("acknowledged") }
	})
	for len(r.journal) < before+10 {
		r.advance(time.Millisecond)
	}
	r.outage(time.Second)
	assert.Zero(t, do(r, (*core.Leader).Summary, struct{}{}))

	do(r, (*core.Leader).Apply, core.Apply{Jobs: specs})
	r.outage(time.Second)
	page := do(r, (*core.Leader).Jobs, core.JobQuery{After: ref("j37"), Limit: 3})
	assert.Equal(t, []string{"j38", "j39", "j4"}, []string{page[0].Name, page[1].Name, page[2].Name})
}

func TestAKeyIsRememberedForADay(t *testing.T) {
	r := newRig(t)
	r.apply("", "name: other")
	ids := r.submit(job.Trigger{Key: "k"}, job.Trigger{Key: "k"}, job.Trigger{Key: "k", Job: "other"})
	r.cancel(ids[0])
	r.outage(23 * time.Hour)
	assert.Equal(t, []bool{true, false, true}, []bool{ids[1] == ids[0], ids[2] == ids[0], r.submit(job.Trigger{Key: "k"})[0] == ids[0]})
	r.outage(2 * time.Hour)
	assert.NotEqual(t, ids[0], r.submit(job.Trigger{Key: "k"})[0])
}

func TestAFullAppRefusesAWholeBatchAndSparesOthers(t *testing.T) {
	r := newRig(t)
	r.config.MaxSubmitted, r.config.MaxSubmittedBytes = 5, 100
	r.outage(0)
	r.apply("", "app: b")
	r.submit(make([]job.Trigger, 3)...)
	for _, batch := range [][]job.Trigger{
		slices.Repeat([]job.Trigger{{App: "a", Job: "j"}}, 3),
		{{App: "a", Job: "j", Params: json.RawMessage(strings.Repeat("1", 101))}},
	} {
		_, err := try(r, (*core.Leader).Submit, core.Submit{Triggers: batch})
		require.ErrorIs(t, err, job.ErrFull)
	}
	r.submit(slices.Repeat([]job.Trigger{{App: "b"}}, 5)...)
	assert.Equal(t, 8, do(r, (*core.Leader).Summary, struct{}{}).Waiting)
}

func TestLargeParametersAreSplitOverTriggers(t *testing.T) {
	r := newRig(t)
	r.startWorker("a", "w", 100)
	r.apply("overlap: allow")
	params := json.RawMessage(`{"pad":"` + strings.Repeat("x", 60<<10) + `"}`)
	r.submit(slices.Repeat([]job.Trigger{{Params: params}}, 50)...)
	r.advance(time.Second)
	assert.Len(t, r.oracle.witness, 50)
}

func TestALongScriptTravelsOnceToAWorkerThatKeepsIt(t *testing.T) {
	r := newRig(t)
	w := r.startWorker("a", "w", 8, func(w *simWorker) { w.beat.Handlers = []string{job.ScriptHandler(job.LangShell)} })
	source := strings.Repeat("true;", 300)
	r.apply("script: {lang: shell, source: '" + source + "'}")
	r.routed(1)
	w.scripts = []string{r.oracle.witness[0].work.Action.ScriptHash}
	r.routed(1)
	r.apply("script: {lang: shell, source: '" + source + "date'}")
	r.routed(1)
	assert.Equal(t, []string{source, "", source + "date"}, seen(r, func(e *execution) string { return e.work.Action.Script.Source }))
}

func TestTheFoldRefusesWhatNoLeaderWrote(t *testing.T) {
	state := core.NewState()
	elected := &subjects.Entry{Epoch: 10, Records: []subjects.Record{{Elected: &subjects.Elected{}}}}
	require.NoError(t, state.FoldEntry(elected))
	require.ErrorIs(t, state.FoldEntry(&subjects.Entry{Epoch: 9, Records: elected.Records}), core.ErrForeign)
	require.ErrorIs(t, state.FoldEntry(&subjects.Entry{Epoch: 11, Triggers: []*subjects.Trigger{{}}}), core.ErrForeign)
	require.ErrorContains(t, state.FoldEntry(&subjects.Entry{Epoch: 10, Records: []subjects.Record{{Returned: []int64{4}}}}), "does not exist")
}
