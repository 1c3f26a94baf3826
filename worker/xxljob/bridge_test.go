package xxljob_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker/xxljob"
)

func TestEveryDialectAtOnce(t *testing.T) {
	r := newRig(t)
	b := r.startBridge()
	for _, dialect := range dialects {
		t.Run(dialect, func(t *testing.T) {
			t.Parallel()
			r := &rig{T: t, api: r.api}
			m := r.startMock(dialect, b)
			define := func(name string, spec job.Spec) string {
				spec.Name, spec.Workers = name+"-"+strings.ReplaceAll(dialect, ".", ""), []string{m.URL}
				r.define(spec)
				return spec.Name
			}
			plain := define("plain", job.Spec{XXLJobID: 7})

			id := r.trigger(plain, `参数 "x"`)
			attempt, got := r.expect(id, job.Succeeded), m.awaitRun(1)
			assert.JSONEq(t, `"参数 \"x\""`, string(attempt.Output))
			assert.Equal(t, []any{int32(7), attempt.ID, "settle", "BEAN", int32(1)}, []any{got.JobID, got.LogID, got.ExecutorHandler, got.GlueType, got.BroadcastTotal})
			assert.Equal(t, dialect == python, got.ExecutorTimeout > 0, "Python would stop it after ten minutes")
			r.awaitLog(id, "first line", "last line")

			assert.Equal(t, "it broke", r.expect(r.trigger(plain, "fail"), job.Failed).Error)
			assert.Contains(t, r.expect(r.trigger(define("absent", job.Spec{Handler: "absent"}), ""), job.Failed).Error, "refused the run: no such handler")

			id = r.trigger(plain, "wait")
			r.awaitLog(id, "first line")
			r.cancel(id)
			r.expect(id, job.Cancelled)
			r.awaitLog(id, "first line", "last line")

			r.expect(r.trigger(define("slow", job.Spec{Timeout: job.Duration(2 * time.Second)}), "wait"), job.TimedOut)
			assert.EqualValues(t, 2, m.awaitRun(4).ExecutorTimeout)
			assert.Greater(t, m.awaitRun(4).JobID, int32(1<<30-1))
			m.locked(func() { assert.Equal(t, []int{4, 2}, []int{len(m.runs), m.kills}) })
		})
	}
}

func TestALogIsReadToItsLastPage(t *testing.T) {
	r := newRig(t)
	m := r.startMock(python, r.startBridge())
	r.define(job.Spec{Name: "j"})
	id := r.trigger("j", "wait")
	run := m.awaitRun(1)
	m.locked(func() {
		run.lines = append(run.lines, "2", "3", "4")
		m.end(run, 200, nil)
	})
	r.awaitLog(id, "first line", "2", "3", "4", "last line")
}

func TestATimeoutTooShortToSendTheRunEndsIt(t *testing.T) {
	r := newRig(t)
	r.startMock(java24, r.startBridge(impatient))
	r.define(job.Spec{Name: "j", Timeout: job.Duration(time.Millisecond)})
	r.expect(r.trigger("j", "wait"), job.TimedOut)
}

func TestAResultMayBeAnyJSON(t *testing.T) {
	r := newRig(t)
	m := r.startMock(python, r.startBridge())
	r.define(job.Spec{Name: "j"})
	for i, message := range []any{object{"rows": 3}, nil} {
		id := r.trigger("j", "wait")
		m.finish(m.awaitRun(i+1), message)
		assert.Equal(t, []string{`{"rows":3}`, ""}[i], string(r.expect(id, job.Succeeded).Output))
	}
}

func TestShardsGoToEveryExecutorAndTakeTurnsOnOne(t *testing.T) {
	r := newRig(t)
	b := r.startBridge()
	mocks := []*mock{r.startMock(java24, b), r.startMock(golang, b)}
	r.define(job.Spec{Name: "all", Route: job.RouteBroadcast})
	r.define(job.Spec{Name: "many", Shards: 20})
	for _, name := range []string{"all", "many"} {
		r.awaitRunTo(r.trigger(name, ""), "succeed", func(run *job.Run) bool { return run.Status == job.Succeeded })
	}
	seen := map[[2]int32]int{}
	for _, m := range mocks {
		assert.EqualValues(t, 2, m.awaitRun(1).BroadcastTotal)
		m.locked(func() {
			assert.Zero(t, m.overlaps)
			for _, run := range m.runs {
				seen[[2]int32{run.BroadcastIndex, run.BroadcastTotal}]++
			}
		})
	}
	assert.Len(t, seen, 22)
	assert.Equal(t, 22, mocks[0].count()+mocks[1].count())
}

func TestAKillTakesNoOtherRun(t *testing.T) {
	r := newRig(t)
	m := r.startMock(java24, r.startBridge())
	r.define(job.Spec{Name: "j", Overlap: job.OverlapAllow})
	first := r.trigger("j", "wait")
	m.awaitRun(1)
	second, third := r.trigger("j", "wait"), r.trigger("j", "done")
	r.awaitHeld(second)
	r.cancel(second)
	r.awaitRunTo(second, "be cancelled", func(run *job.Run) bool { return run.Status == job.Cancelled })
	m.locked(func() { assert.Zero(t, m.kills) })

	r.cancel(first)
	r.expect(first, job.Cancelled)
	r.expect(third, job.Succeeded)
	m.locked(func() { assert.Equal(t, []int{2, 1, 0}, []int{len(m.runs), m.kills, m.overlaps}) })
}

func TestAGoExecutorGetsOneRunOfAHandlerAtATime(t *testing.T) {
	r := newRig(t)
	m := r.startMock(golang, r.startBridge())
	r.define(job.Spec{Name: "a"})
	r.define(job.Spec{Name: "b"})
	r.trigger("a", "wait")
	first := m.awaitRun(1)
	second := r.trigger("b", "")
	r.awaitHeld(second)
	m.finish(first, "")
	r.expect(second, job.Succeeded)
	m.locked(func() { assert.Zero(t, m.overlaps) })
}

func TestARunOfTheOldAdminIsWaitedOut(t *testing.T) {
	r := newRig(t)
	m := r.startMock(java24, r.startBridge())
	m.locked(func() { m.run(sent{JobID: 7, LogID: 1001, ExecutorParams: "wait"}) })
	r.define(job.Spec{Name: "j", XXLJobID: 7})
	id := r.trigger("j", "")
	r.awaitHeld(id)
	old := m.awaitRun(1)
	assert.True(t, m.tell(t.Context(), "callback", m.callback(old, 200, "")), "or it would be sent for ever")
	m.finish(old, "")
	r.expect(id, job.Succeeded)
	m.locked(func() { assert.Zero(t, m.overlaps) })
}

func TestARunInDoubtIsNotSentAgain(t *testing.T) {
	r := newRig(t)
	m := r.startMock(java24, r.startBridge())
	r.define(job.Spec{Name: "j", Retry: &job.Retry{Count: 3}})
	id := r.trigger("j", "hang up")
	r.await("the doubt to be logged", func() bool { return r.logHas(id, "may or may not") })
	m.finish(m.awaitRun(1), "")
	r.expect(id, job.Succeeded)
	assert.Equal(t, 1, m.count())
}

func TestARunThatCouldNotBeSentGoesElsewhereForFree(t *testing.T) {
	r := newRig(t)
	b := r.startBridge(func(c *xxljob.Config) { c.LostAfter = time.Minute })
	dead, live := r.startMock(java24, b), r.startMock(java24, b)
	r.define(job.Spec{Name: "j", Route: job.RouteFailover, Workers: []string{dead.URL, live.URL}})
	dead.Close()
	assert.Equal(t, live.URL, r.expect(r.trigger("j", ""), job.Succeeded).Worker)
}

func TestARunDoesNotOutliveItsExecutor(t *testing.T) {
	r := newRig(t)
	m := r.startMock(python, r.startBridge(impatient))
	r.define(job.Spec{Name: "j"})
	id := r.trigger("j", "wait")
	forgotten := m.awaitRun(1)
	r.awaitLog(id, "first line")
	m.locked(func() { m.runs = nil }) // it has restarted on the same address
	assert.Contains(t, r.expect(id, job.Lost).Error, "restart")
	r.awaitLog(id, "first line")

	m.finish(forgotten, "late")
	r.awaitRunTo(id, "take a late result", func(run *job.Run) bool { return run.Status == job.Succeeded })

	id = r.trigger("j", "wait")
	m.awaitRun(1)
	m.Close()
	r.expect(id, job.Lost)
	r.await("the worker to go", func() bool { return len(r.workers()) == 0 })
}

func TestAnExecutorLeavesAndComesBack(t *testing.T) {
	r := newRig(t)
	m := r.startMock(python, r.startBridge())
	r.define(job.Spec{Name: "j"})
	id := r.trigger("j", "wait")
	running := m.awaitRun(1)
	m.announce("registryRemove")
	r.awaitWorker(m.URL, job.WorkerDraining)
	m.finish(running, "")
	r.expect(id, job.Succeeded)
	r.await("the worker to go", func() bool { return len(r.workers()) == 0 })
	m.announce("registry")
	r.expect(r.trigger("j", ""), job.Succeeded)
}

func TestADrainOutlastsTheBridge(t *testing.T) {
	r := newRig(t)
	b := r.startBridge()
	m := r.startMock(java24, b)
	r.define(job.Spec{Name: "j"})
	id := r.trigger("j", "wait")
	running := m.awaitRun(1)
	_, err := r.api.Drain(t.Context(), app, m.URL)
	require.NoError(t, err)
	b.stop()
	m.moveTo(r.startBridge())
	r.await("the takeover", func() bool { return r.logHas(id, "taken over") })
	m.finish(running, "")
	r.expect(id, job.Succeeded)
	r.awaitWorker(m.URL, job.WorkerDraining)
}

func TestManualAddressesIgnoreRegistrations(t *testing.T) {
	r := newRig(t)
	listed := r.newMock(java35, &bridge{})
	b := r.startBridge(func(c *xxljob.Config) { c.Apps[0].Executors = []string{" " + listed.URL + "/"} })
	listed.moveTo(b)
	r.newMock(java24, b).announce("registry")
	listed.announce("registryRemove")
	r.define(job.Spec{Name: "j"})
	assert.Equal(t, listed.URL, r.expect(r.trigger("j", ""), job.Succeeded).Worker)
	assert.Len(t, r.workers(), 1)
}

func TestScriptsNeedPermissionAndJava(t *testing.T) {
	r := newRig(t)
	closed, open := r.startBridge(), r.startBridge(func(c *xxljob.Config) { c.AllowScripts = true })
	r.startMock(java24, closed)
	r.startMock(python, open)
	r.startMock(golang, open)
	script := func(lang job.Lang, source string, secrets ...string) int64 {
		r.define(job.Spec{Name: "j", Script: &job.Script{Lang: lang, Source: source}, Secrets: secrets})
		return r.trigger("j", "")
	}
	id := script(job.LangGroovy, "one")
	r.awaitRunTo(id, "lack a handler", func(run *job.Run) bool { return run.Reason != nil && run.Reason.Code == job.ReasonHandler })

	m := r.startMock(java34, open)
	r.expect(id, job.Succeeded)
	r.expect(script(job.LangPython2, "two"), job.Succeeded)
	one, two := m.awaitRun(1), m.awaitRun(2)
	assert.Equal(t, []string{"GLUE_GROOVY", "one", "GLUE_PYTHON2", "two"}, []string{one.GlueType, one.GlueSource, two.GlueType, two.GlueSource})
	assert.NotEqual(t, one.GlueUpdatetime, two.GlueUpdatetime)
	assert.Equal(t, one.JobID, two.JobID)
	require.Contains(t, r.expect(script(job.LangShell, "three", "KEY"), job.Failed).Error, "secrets")
}
