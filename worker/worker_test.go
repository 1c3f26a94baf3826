package worker_test

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

func TestLifeOfAWorker(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	runs := make(chan *worker.Run[map[string]string], 1)
	beat := r.start(worker.Config{Name: "eu.1 *", Slots: 4, Labels: map[string]string{"zone": "eu"}}, noop,
		worker.Func("echo", func(_ context.Context, run *worker.Run[map[string]string]) error {
			run.Log.Info("hello")
			runs <- run
			return run.SetOutput(run.Params)
		}))
	assert.Regexp(t, `^eu-1-[a-z2-7]{10}$`, r.id)
	assert.Equal(t, "eu.1 *", beat.Name)
	assert.Equal(t, []string{"echo", "noop"}, beat.Handlers)
	assert.Equal(t, map[string]string{"zone": "eu"}, beat.Labels)

	claim := r.nudge()
	assert.Equal(t, subjects.Claim{Header: subjects.Current, Number: 1, Free: 4}, claim)
	w := work("echo")
	w.Params = json.RawMessage(`{"from":"job"}`)
	w.Starts = []subjects.Start{{
		ID: 11, Run: 5, ScheduledAt: 1000, Fire: true, Retries: 2, Shard: 1, Shards: 3,
		Params: json.RawMessage(`{"from":"run"}`), Parent: 4, Input: json.RawMessage(`[1]`),
	}}
	r.trigger(claim, w)

	run := await(t, runs)
	assert.EqualExportedValues(t, worker.Info{
		ID: 5, App: app, Job: "settle", Handler: "echo", Revision: 3, ScheduledAt: time.Unix(1, 0).UTC(), Attempt: 3,
		Shard: worker.Shard{Index: 1, Total: 3}, Fence: 11, Parent: 4, Input: json.RawMessage(`[1]`), Log: run.Log,
	}, *run.Info)
	assert.Equal(t, "7-t1000-1", run.IdempotencyKey())
	result := r.result()
	assert.Empty(t, result.Status)
	assert.JSONEq(t, `{"from":"run"}`, string(result.Output))
	assert.Equal(t, 1, result.LogChunks)
	assert.Equal(t, "hello", r.chunk().Lines[0].Text)

	claim = r.claim()
	assert.Equal(t, int64(1), claim.Accepted, "it claims again unasked after work")
	r.trigger(claim, work("absent", 12))
	assert.Equal(t, `this worker has no handler "absent"`, r.result().Error)

	r.signal(subjects.Signal{Announce: true})
	r.heartbeat()
	r.signal(subjects.Signal{Drain: true})
	require.NoError(t, r.wait())
	assert.Equal(t, &subjects.Goodbye{Accepted: 2}, r.report().Goodbye)
	last := r.next(heartbeatStream)
	for len(last.Data) > 0 {
		last = r.next(heartbeatStream)
	}
	assert.Equal(t, "DEL", last.Header.Get("KV-Operation"))
	assert.Empty(t, r.said.All(), "all was well")
}

func TestOnlyTheOpenClaimBringsWork(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.start(worker.Config{Slots: 2}, noop)
	first := r.nudge()
	assert.Equal(t, first, r.nudge(), "a ping gets the open claim again")

	second := r.claim() // after the wait
	assert.Equal(t, first.Number+1, second.Number)
	r.trigger(first, work("noop", 1))
	r.trigger(second, work("noop", 2, 3, 4)) // more than the slots
	require.NoError(t, r.conn.Publish(subjects.Triggers(app, r.id), []byte("{")))
	r.trigger(second, work("noop", 5))
	r.trigger(second, work("noop", 6))
	assert.Equal(t, int64(5), r.result().Attempt)

	r.stop()
	require.NoError(t, r.wait())
	assert.Equal(t, subjects.Report{Header: subjects.Current, Goodbye: &subjects.Goodbye{Accepted: second.Number}}, r.report())
}

func TestStopExpireAndSlots(t *testing.T) {
	t.Parallel()
	r, h := newRig(t), newHeld(true)
	r.start(worker.Config{Slots: 2}, h.Handler)
	r.trigger(r.nudge(), work("held", 1, 2))
	await(t, h.started)
	await(t, h.started)
	full := r.nudge()
	assert.Zero(t, full.Free)
	r.trigger(full)

	r.signal(subjects.Signal{Stop: []int64{1, 99}})
	result := r.result()
	assert.Equal(t, int64(1), result.Attempt)
	assert.Equal(t, job.Cancelled, result.Status)
	assert.Equal(t, 1, r.claim().Free)

	r.signal(subjects.Signal{Expire: []int64{2}})
	assert.Equal(t, job.TimedOut, r.result().Status)
}

func TestNoAttemptWaitsForAnother(t *testing.T) {
	t.Parallel()
	r, h := newRig(t), newHeld(true)
	defer close(h.release)
	r.start(worker.Config{}, h.Handler, noop, worker.Func("exit", func(context.Context, *plainRun) error {
		runtime.Goexit()
		return nil
	}))
	r.trigger(r.nudge(), work("held", 1, 2, 3), work("exit", 4, 5), work("noop", 6))
	assert.ElementsMatch(t, []int64{4, 5, 6}, []int64{r.result().Attempt, r.result().Attempt, r.result().Attempt})
}

func TestScriptsTravelByHash(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.start(worker.Config{}, worker.Func("script", func(_ context.Context, run *plainRun) error {
		return run.SetOutput(run.Action.Script.Source)
	}))
	script := func(id int64, hash, source string) subjects.Work {
		w := work("script", id)
		w.Action = &subjects.Action{ScriptHash: hash, Script: &job.Script{Lang: job.LangShell, Source: source}}
		return w
	}
	r.trigger(r.nudge(), script(1, "old", "echo old"), script(2, "old", ""))
	assert.JSONEq(t, `"echo old"`, string(r.result().Output))
	assert.JSONEq(t, `"echo old"`, string(r.result().Output))

	// A trigger with enough new scripts to fill the cache still finds the one that its claim listed.
	claim := r.claim()
	assert.Equal(t, []string{"old"}, claim.Scripts)
	var flood []subjects.Work
	for i := range int64(subjects.MaxClaimScripts) {
		flood = append(flood, script(100+i, fmt.Sprint(i), "echo new"))
	}
	flood = append(flood, script(3, "old", ""), script(4, "unknown", ""))
	r.trigger(claim, flood...)
	results := map[int64]subjects.Result{}
	for range flood {
		result := r.result()
		results[result.Attempt] = result
	}
	assert.JSONEq(t, `"echo old"`, string(results[3].Output))
	assert.Contains(t, results[4].Error, "not sent the script")
	assert.Len(t, r.claim().Scripts, subjects.MaxClaimScripts)
}
