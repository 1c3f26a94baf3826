package core_test

import (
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

func TestRetriesBackOff(t *testing.T) {
	r := newRig(t, "w")
	r.apply("retry: {count: 4, delay: 10s, max_delay: 30s}, params: {fails: 99}")
	id := r.trigger()
	r.outage(time.Second)
	assert.Equal(t, job.ReasonRetry, r.run(id).Reason.Code)
	r.advance(3 * time.Minute)
	assert.Equal(t, "failed: it broke", r.state(id))
	attempts := r.oracle.witness
	require.Len(t, attempts, 5)
	for i, delay := range []millis{10_000, 20_000, 30_000, 30_000} {
		waited := attempts[i+1].began - attempts[i].end
		assert.True(t, waited >= delay && waited <= min(delay*11/10, 30_000)+1100, "retry %d came after %d ms", i+1, waited)
		assert.Equal(t, i+1, attempts[i+1].Retries)
		assert.Equal(t, attempts[0].ScheduledAt, attempts[i+1].ScheduledAt)
	}
}

func TestTheHandlerCanForbidOrTimeARetry(t *testing.T) {
	r := newRig(t, "w")
	r.apply("retry: {count: 1, delay: 1s}")
	r.trigger(`{"fails":1,"permanent":true}`)
	r.trigger(`{"fails":1,"retry_after":40000}`)
	r.advance(time.Minute)
	assert.Equal(t, []int{0, 0, 40}, seen(r, beganAt))
}

func TestOnlyFailedShardsAreRetriedAndTheChildRunsOnce(t *testing.T) {
	r := newRig(t, "w1", "w2", "w3")
	r.startWorker("b", "w", 1)
	r.apply("app: b, name: child, after: {jobs: [a/j]}", "shards: 3, retry: {count: 1}")
	parent := r.trigger(`{"fails":1,"fails_shard":1,"output":"x"}`)
	broken := r.trigger(`{"fails":2,"fails_shard":2}`)
	r.advance(time.Second)
	assert.Len(t, r.run(parent).Attempts, 4)
	assert.Equal(t, "failed: shard 2: it broke", r.state(broken))
	children := r.runsOf("child")
	assert.Equal(t, "0 succeeded, 0 skipped (parent)", r.story("child"))
	assert.Equal(t, parent, children[0].Origin)
	assert.Equal(t, r.run(parent).ScheduledAt, children[0].ScheduledAt)
	assert.JSONEq(t, `["x","x","x"]`, string(children[0].Input))

	before := len(r.oracle.witness)
	again, err := core.RerunOf(r.run(broken), true, "ops")
	require.NoError(t, err)
	rerun := do(r, (*core.Leader).Rerun, again).Run
	r.advance(time.Second)
	assert.Equal(t, broken, r.run(rerun).Origin)
	for _, e := range r.oracle.witness[before:] {
		assert.Equal(t, []int{2, 3}, []int{e.Shard, e.Shards})
		assert.Equal(t, r.run(broken).ScheduledAt, e.ScheduledAt.Time())
		assert.Equal(t, r.run(broken).Params, e.params())
	}
	assert.Len(t, r.oracle.witness, before+2)
}

func TestARerunHasTheParametersThatTheRunHad(t *testing.T) {
	r := newRig(t, "w")
	r.apply("")
	id := r.trigger()
	r.advance(time.Second)
	r.apply("params: {fails: 1}")
	again, err := core.RerunOf(r.run(id), false, "ops")
	require.NoError(t, err)
	rerun := do(r, (*core.Leader).Rerun, again).Run
	r.advance(time.Second)
	assert.Equal(t, "succeeded", r.state(rerun))
}

func TestCancelTouchesOneRun(t *testing.T) {
	r := newRig(t, "w")
	r.apply("retry: {count: 2}, params: {takes: 10000, stops_in: 3000}")
	ids := r.submit(make([]job.Trigger, 4)...)
	r.advance(time.Second)
	r.cancel(ids[2])
	r.workers[0].cut(1000) // the first request to stop goes astray
	r.cancel(ids[0])
	r.outage(0)
	assert.Equal(t, "running: cancelled by ops", r.state(ids[0]))
	r.advance(30 * time.Second)
	assert.Equal(t, "cancelled: cancelled by ops", r.state(ids[0]))
	assert.Equal(t, "cancelled: cancelled by ops", r.state(ids[2]))
	assert.Equal(t, []int64{ids[0], ids[1], ids[3]}, seen(r, runID))
}

func TestTheSchedulerBacksATimeout(t *testing.T) {
	r := newRig(t)
	r.startWorker("a", "w", 1, func(w *simWorker) {
		w.handle = func(e *execution) behaviour {
			e.work.Timeout = 0 // this worker does not enforce it
			return behaviour{Takes: ms(time.Hour)}
		}
	})
	r.apply("timeout: 5s")
	id := r.trigger()
	r.advance(time.Second)
	r.outage(time.Second)
	r.advance(6 * time.Second)
	assert.Equal(t, "timed_out: ran longer than its timeout", r.state(id))
}

func TestAShutdownUsesUpNoRetry(t *testing.T) {
	r := newRig(t, "w1")
	r.apply("retry: {count: 1}, params: {takes: 5000, fails: 2}", "name: plain, params: {takes: 5000}")
	ids := r.submit(job.Trigger{}, job.Trigger{Job: "plain"})
	r.advance(time.Second)
	r.workers[0].do(func() { r.workers[0].drain(1000) })
	r.startWorker("a", "w2", 8)
	r.advance(20 * time.Second)
	assert.Equal(t, "succeeded", r.state(ids[0]))
	assert.Len(t, r.run(ids[0]).Attempts, 3)
	assert.Equal(t, "failed: worker shut down", r.state(ids[1]))
}

func TestPauseAfterFailures(t *testing.T) {
	r := newRig(t, "w")
	r.apply("schedule: {every: 10s}, pause_after_failures: 3, params: {fails: 1}")
	r.advance(15 * time.Second)
	r.trigger("{}")
	r.advance(10 * time.Second)
	r.outage(time.Second)
	r.advance(time.Minute)
	assert.Equal(t, "10 failed (error), 15 succeeded, 20 failed (error), 30 failed (error), 40 failed (error)", r.story("j"))
	assert.Contains(t, r.info("j").Pause.Note, "3 runs in a row failed")
}

func TestALongQuietRunOutlivesAnOutage(t *testing.T) {
	r := newRig(t, "w1", "w2")
	r.apply("params: {takes: 720000}", "name: child, after: {jobs: [j]}")
	id := r.trigger()
	r.advance(715 * time.Second)
	r.outage(time.Hour)
	r.advance(time.Second)
	assert.Equal(t, "succeeded", r.state(id))
	assert.Equal(t, 720, second(r.run(id).EndedAt))
	assert.Len(t, r.oracle.witness, 2)
}

func TestNothingIsLostWhileTheSchedulerCannotHear(t *testing.T) {
	r := newRig(t, "w")
	r.apply("params: {takes: 400000}")
	id := r.trigger()
	r.advance(time.Second)
	r.node.frozenUntil = r.now + ms(5*time.Minute)
	r.workers[0].cut(ms(5*time.Minute + 10*time.Second))
	r.advance(7 * time.Minute)
	assert.Equal(t, "succeeded", r.state(id))
	assert.False(t, r.oracle.attempts[r.run(id).Attempts[0].ID].lost)
}

func TestAWorkerThatDiesAndReturnsUnderItsName(t *testing.T) {
	for retry, want := range map[string]string{
		"retry: {count: 1}":                 "running",
		"retry: {count: 1, on_lost: false}": "lost: worker w vanished, so the attempt may have run",
		"":                                  "lost: worker w vanished, so the attempt may have run",
	} {
		t.Run(retry, func(t *testing.T) {
			r := newRig(t, "w")
			r.apply("params: {takes: 300000}, " + retry)
			id := r.trigger()
			r.advance(10 * time.Second)
			r.workers[0].kill()
			r.startWorker("a", "w", 8)
			r.advance(14 * time.Second)
			assert.Equal(t, job.Running, r.run(id).Attempts[0].Status)
			r.advance(8 * time.Second)
			assert.Equal(t, job.Lost, r.run(id).Attempts[0].Status)
			assert.Equal(t, want, r.state(id))
		})
	}
}

func TestAWorkerThatWasCutOff(t *testing.T) {
	cutOff := func(t *testing.T, fields string, takes int) (*rig, int64) {
		r := newRig(t, "w1", "w2")
		r.apply("route: first, "+fields, "name: child, after: {jobs: [j]}")
		id := r.trigger(fmt.Sprintf(`{"takes":%d}`, takes))
		r.advance(time.Second)
		r.workers[0].cut(ms(time.Minute))
		r.advance(30 * time.Second)
		require.Equal(t, job.Lost, r.run(id).Attempts[0].Status)
		r.outage(time.Second)
		return r, id
	}
	t.Run("its late result replaces lost", func(t *testing.T) {
		r, id := cutOff(t, "", 10_000)
		r.advance(35 * time.Second)
		assert.Equal(t, "succeeded", r.state(id))
		assert.Equal(t, 10, second(r.run(id).EndedAt))
		assert.Equal(t, "0 skipped (parent), 0 succeeded", r.story("child"))
	})
	t.Run("and calls off a retry that has not started", func(t *testing.T) {
		r, id := cutOff(t, "retry: {count: 1, delay: 5m}", 10_000)
		r.advance(10 * time.Minute)
		assert.Equal(t, "succeeded", r.state(id))
		assert.Len(t, r.run(id).Attempts, 1)
	})
	t.Run("after a retry it is only shown", func(t *testing.T) {
		r, id := cutOff(t, "retry: {count: 1}", 10_000)
		r.advance(35 * time.Second)
		first := r.run(id).Attempts[0]
		assert.Equal(t, []job.Status{job.Lost, job.Succeeded}, []job.Status{first.Status, first.LateStatus})
		assert.Equal(t, "0 succeeded", r.story("child"))
	})
	t.Run("it carries on if nothing took its place", func(t *testing.T) {
		r, id := cutOff(t, "", 100_000)
		r.advance(35 * time.Second)
		assert.Equal(t, "running", r.state(id))
		assert.Equal(t, fmt.Sprint("waiting: queued behind run ", id), r.state(r.trigger()))
	})
	t.Run("it is stopped if another did", func(t *testing.T) {
		r, id := cutOff(t, "", 100_000)
		r.trigger(`{"takes":100000}`)
		r.advance(30 * time.Second)
		assert.Equal(t, job.Lost, r.run(id).Status)
		assert.Equal(t, job.Cancelled, r.run(id).Attempts[0].LateStatus)
		assert.Equal(t, 61, second(r.oracle.witness[0].end.Time()))
	})
}

func TestATriggerThatGoesAstrayIsOfferedAgainForFree(t *testing.T) {
	r := newRig(t, "w")
	r.apply("")
	r.node.request(func(l *core.Leader, now millis) func() {
		_, err := l.Submit(now, core.Submit{Triggers: []job.Trigger{{App: "a", Job: "j"}}})
		require.NoError(t, err)
		return func() {}
	})
	for r.workers[0].claim == nil {
		r.advance(time.Millisecond)
	}
	r.workers[0].cut(100)
	r.advance(5 * time.Second)
	assert.Len(t, r.oracle.attempts, 2)
	runs := r.runsOf("j")
	require.Len(t, runs[0].Attempts, 1)
	assert.Equal(t, job.Succeeded, runs[0].Status)
	assert.Zero(t, r.oracle.witness[0].Retries)
}

func TestResultsAreHeldToLimitsAndToTheirSender(t *testing.T) {
	r := newRig(t, "w", "other")
	r.apply("route: last, overlap: allow, params: {takes: 1000000}")
	ids := r.submit(make([]job.Trigger, 3)...)
	r.advance(time.Second)
	attempt := func(i int) int64 { return r.oracle.witness[i].ID }
	report := func(from core.Address, report subjects.Report) {
		report.Header = subjects.Current
		r.inbox = append(r.inbox, stored{from: from, data: r.encode(report)})
		r.advance(2 * time.Second)
	}
	owner := r.workers[0].address
	forged := subjects.Report{Results: []subjects.Result{{Attempt: attempt(0)}}}
	report(r.workers[1].address, forged)
	report(core.Address{App: "b", Worker: owner.Worker}, forged)
	report(owner, subjects.Report{Progress: []subjects.Progress{{Attempt: attempt(0), Progress: job.Progress{Done: 3, Stuck: true}}}})
	assert.Equal(t, "running", r.state(ids[0]))
	assert.Equal(t, &job.Progress{Done: 3, Stuck: true}, r.run(ids[0]).Attempts[0].Progress)

	report(owner, subjects.Report{Results: []subjects.Result{
		{Attempt: attempt(1), Status: job.Lost, Error: strings.Repeat("\x01", 100_000), StartedAt: 1 << 60, EndedAt: -5},
		{Attempt: attempt(2), Output: []byte(strings.Repeat("[", 500) + strings.Repeat("]", 500))},
	}})
	awkward := r.run(ids[1])
	assert.Equal(t, job.Failed, awkward.Status)
	assert.Len(t, awkward.Attempts[0].Error, job.MaxErrorBytes)
	assert.Equal(t, 2027, awkward.EndedAt.Year())
	assert.Equal(t, "failed: the output nests more than 100 levels deep", r.state(ids[2]))
}
