package core_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

var countSchema = json.RawMessage(`{"type":"object","properties":{"count":{"type":"integer"},"at":{"type":"string","format":"date-time"}}}`)

func declaringRig(t *testing.T) *rig {
	r := newRig(t, "w")
	do(r, (*core.Leader).SaveApp, core.SaveApp{Spec: job.AppSpec{Name: "a"}, Create: true})
	return r
}

// declare has the first worker declare jobs, and gives the objections.
func (r *rig) declare(version int64, jobs ...string) string {
	r.t.Helper()
	d := &subjects.Declaration{Version: version, Handlers: []string{"work"}, Schemas: map[string]json.RawMessage{"work": countSchema}}
	for _, spec := range r.specs(jobs...) {
		d.Jobs = append(d.Jobs, *spec)
	}
	w := r.workers[0]
	w.verdict = nil
	r.inbox = append(r.inbox, stored{from: w.address, data: r.encode(subjects.Report{Header: subjects.Current, Declaration: d})})
	r.advance(2 * time.Second)
	require.NotNil(r.t, w.verdict)
	var objections []string
	for _, o := range w.verdict.Objections {
		objections = append(objections, o.Job+": "+o.Reason)
	}
	return strings.Join(objections, "\n")
}

func TestReplicasMakeOneJobAndLeaveItsGrid(t *testing.T) {
	r := declaringRig(t)
	for i := range 10 {
		require.Empty(t, r.declare(0, "schedule: {every: 7s}"))
		if i%4 == 1 {
			r.changeLeader()
		}
	}
	info := r.info("j")
	assert.Equal(t, []any{1, "worker:w-0", true}, []any{info.Number, info.Author, info.Declared})
	assert.Equal(t, info.At.Truncate(time.Second).Add(21*time.Second), info.NextFire)
	assert.Len(t, r.runsOf("j"), 2)
}

func TestWhichDefinitionStands(t *testing.T) {
	r := declaringRig(t)
	for i, step := range []struct {
		version               int64
		declares, edits       string
		stands, objectionWith string
	}{
		{declares: "one", stands: "one"},
		{declares: "two", stands: "two"},
		{declares: "one", stands: "two", objectionWith: "replaced by a newer one"},
		{edits: "by hand", declares: "two", stands: "by hand", objectionWith: "ops edited it in revision 3"},
		{declares: "one", stands: "by hand", objectionWith: "replaced by a newer one"},
		{declares: "three", stands: "three"},
		{edits: "two", declares: "two", stands: "two"},
		{declares: "three", stands: "two", objectionWith: "replaced by a newer one"},
		{version: 5, declares: "one", stands: "one"},
		{version: 4, declares: "unseen", stands: "one", objectionWith: "version 5 has declared it"},
		{edits: "again", version: 7, declares: "one", stands: "again", objectionWith: "ops edited it"},
		{version: 6, declares: "late", stands: "again", objectionWith: "version 7 has declared it"},
	} {
		if step.edits != "" {
			r.apply("title: " + step.edits)
		}
		r.changeLeader()
		objection := r.declare(step.version, "title: "+step.declares)
		require.Equal(t, step.stands, r.info("j").Spec.Title, "step %d", i)
		require.Contains(t, objection, step.objectionWith, "step %d", i)
		require.Equal(t, step.objectionWith == "", objection == "", "step %d: %s", i, objection)
	}
}

func TestADeployLeavesPausesAlone(t *testing.T) {
	r := declaringRig(t)
	require.Empty(t, r.declare(0, "title: one, paused: true"))
	require.True(t, r.info("j").Paused)
	require.Empty(t, r.declare(0, "title: two, paused: false"))
	require.True(t, r.info("j").Paused)
	r.setPaused(false)
	require.Empty(t, r.declare(0, "title: three, paused: true"))
	require.False(t, r.info("j").Paused)
	for range 2 {
		require.Empty(t, r.declare(0, "name: k, initial: {paused: true}"))
		require.True(t, r.info("k").Paused)
	}
}

func TestWhatAWorkerCannotDeclare(t *testing.T) {
	r := newRig(t, "w")
	require.Contains(t, r.declare(0, "title: early"), "there is no app a")
	require.True(t, r.workers[0].verdict.Again)
	r.apply("name: script, script: {lang: shell, source: 'true'}", "app: b, name: other")
	for spec, want := range map[string]string{
		"app: b":                           "only that app's jobs",
		"script: {lang: shell, source: x}": "only jobs that run a handler",
		"handler: absent":                  `no handler "absent"`,
		"name: script":                     "a script, command or HTTP job has this name",
		"after: {jobs: [b/other]}":         "another app's",
		"after: {jobs: [a/absent]}":        "there is no job a/absent",
		"params: {count: many}":            "params.count: the handler takes",
	} {
		assert.Contains(t, r.declare(0, spec), want)
	}
	assert.Equal(t, "script other", r.found(job.Filter{}))
	assert.Equal(t, `bad: this worker has no handler "absent"`, r.declare(0, "name: bad, handler: absent", "params: {at: '{{scheduled}}'}"))

	var many []string
	for i := range subjects.MaxDeclaredJobs {
		many = append(many, fmt.Sprintf("name: n%d", i))
	}
	r.declare(0, many[1:]...)
	r.changeLeader()
	assert.Contains(t, r.declare(0, many[0]), "which is the limit")
	do(r, (*core.Leader).Delete, core.Delete{Job: ref("j")})
	assert.Empty(t, r.declare(0, many[0]))
}

func TestSchemasAreThoseOfLiveWorkers(t *testing.T) {
	r := newRig(t)
	r.apply("params: {count: 1}")
	schemas := func(q core.SchemaQuery) int {
		r.advance(10 * time.Second)
		answer := do(r, (*core.Leader).Schemas, []core.SchemaQuery{q})
		return len(answer.Sets[answer.Jobs[0].Set].Schemas)
	}
	start := func(schema json.RawMessage) *simWorker {
		return r.startWorker("a", "w", 1, func(w *simWorker) { w.beat.Schemas = map[string]json.RawMessage{"work": schema} })
	}
	trigger := core.SchemaQuery{Job: ref("j")}
	require.Zero(t, schemas(trigger))
	start(countSchema)
	start(countSchema)
	newer := start(json.RawMessage(`{"type":"string"}`))
	r.changeLeader()
	require.Equal(t, 2, schemas(trigger))
	untyped := r.startWorker("a", "raw", 1)
	require.Zero(t, schemas(trigger))
	untyped.kill()
	newer.kill()
	require.Equal(t, 1, schemas(trigger))
	require.Zero(t, schemas(core.SchemaQuery{Job: ref("j"), Handler: "work", Call: core.CallOf(r.info("j").Spec)}))
}

func TestPrune(t *testing.T) {
	r := declaringRig(t)
	r.apply("name: kept", "name: parent, schedule: {every: 1s}", "name: child, after: {jobs: [parent]}", "app: b, name: far, after: {jobs: [a/child]}")
	r.declare(0, "name: coded")
	prune := func(dryRun bool, jobs ...string) ([]job.Change, error) {
		return try(r, (*core.Leader).Apply, core.Apply{Jobs: r.specs(jobs...), Prune: true, DryRun: dryRun})
	}
	_, err := prune(false, "name: kept", "name: new")
	require.ErrorContains(t, err, "a/child would be pruned, and has dependants (b/far)")
	_, err = prune(false, "name: child, after: {jobs: [parent]}")
	require.ErrorContains(t, err, "after.jobs: a/parent would be pruned")
	r.apply("app: b, name: far")
	for _, dryRun := range []bool{true, false} {
		require.Equal(t, "child coded kept parent far", r.found(job.Filter{}))
		changes, err := prune(dryRun, "name: kept")
		require.NoError(t, err)
		assert.Equal(t, []job.Change{{App: "a", Name: "child", Kind: job.Pruned, Revision: 1}, {App: "a", Name: "parent", Kind: job.Pruned, Revision: 1}}, changes[1:])
	}
	r.changeLeader()
	assert.Equal(t, "coded kept far", r.found(job.Filter{}))
}
