package worker_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

func TestNewRefusesBadInput(t *testing.T) {
	named := func(name string) []worker.Handler {
		return []worker.Handler{worker.Func(name, func(context.Context, *plainRun) error { return nil })}
	}
	good := worker.Config{App: app}
	for _, c := range []struct {
		config   worker.Config
		handlers []worker.Handler
		want     string
	}{
		{worker.Config{}, named("a"), "app"},
		{worker.Config{App: "a.>"}, named("a"), "app"},
		{worker.Config{App: app, Slots: -1}, named("a"), "negative"},
		{worker.Config{App: app, Name: "a\nb"}, named("a"), "worker name"},
		{worker.Config{App: app, Labels: map[string]string{"": "x"}}, named("a"), "label"},
		{worker.Config{App: app, Conn: &nats.Conn{}, Token: "x"}, named("a"), "either Conn"},
		{good, nil, "at least one handler"},
		{good, named(""), "1 to 128 bytes"},
		{good, named("a\tb"), "1 to 128 bytes"},
		{good, named(strings.Repeat("名", 43)), "1 to 128 bytes"},
		{good, named("a "), "no blank"},
		{good, named("a:b"), "colon"},
		{good, []worker.Handler{noop, noop}, `two handlers are named "noop"`},
		{good, []worker.Handler{worker.Func[int]("a", nil)}, "nil function"},
	} {
		_, err := worker.New(c.config, c.handlers...)
		require.ErrorContains(t, err, c.want)
	}
	_, err := worker.New(good, append(named(strings.Repeat("é", 64)), named(job.CommandHandler)...)...)
	require.NoError(t, err)
}

func TestBadAddressKeepsItsPassword(t *testing.T) {
	w, err := worker.New(worker.Config{App: app, URL: "nats://me:hunter2@127.0.0.1:port"}, noop)
	require.NoError(t, err)
	err = w.Run(t.Context())
	require.ErrorContains(t, err, "address is not valid")
	assert.NotContains(t, err.Error(), "hunter2")
	require.ErrorContains(t, w.Run(t.Context()), "already run")
}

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

func TestDrain(t *testing.T) {
	t.Parallel()
	r, h := newRig(t), newHeld(true)
	r.start(worker.Config{}, h.Handler, noop)
	r.trigger(r.nudge(), work("held", 1))
	await(t, h.started)
	open := r.claim()

	r.stop()
	beat := r.heartbeat()
	assert.True(t, beat.Draining)
	assert.Equal(t, 1, beat.Running)
	r.trigger(open, work("noop", 2))
	assert.Equal(t, subjects.Claim{Header: subjects.Current, Number: open.Number + 1, Accepted: 1}, r.claim(), "it disowns the open claim")

	close(h.release)
	require.NoError(t, r.wait())
	result := r.result()
	assert.Equal(t, int64(1), result.Attempt)
	assert.Empty(t, result.Status)
	assert.Equal(t, &subjects.Goodbye{Accepted: 1}, r.report().Goodbye)
}

func TestDrainDeadline(t *testing.T) {
	t.Parallel()
	r, h := newRig(t), newHeld(true)
	r.start(worker.Config{Drain: time.Millisecond}, h.Handler)
	r.trigger(r.nudge(), work("held", 1))
	await(t, h.started)
	r.stop()
	require.NoError(t, r.wait())
	result := r.result()
	assert.Equal(t, job.Failed, result.Status)
	assert.True(t, result.Shutdown)
	assert.Equal(t, "worker shut down", result.Error)
}

func TestHandlerThatIgnoresItsContext(t *testing.T) {
	t.Parallel()
	r, h := newRig(t), newHeld(false)
	defer close(h.release)
	r.start(worker.Config{Slots: 1, Drain: time.Millisecond, Grace: 20 * time.Millisecond}, h.Handler)
	r.trigger(r.nudge(), work("held", 1))
	await(t, h.started)
	r.signal(subjects.Signal{Stop: []int64{1}})
	assert.Equal(t, []subjects.Progress{{Attempt: 1, Progress: job.Progress{Stuck: true}}}, r.report().Progress)
	assert.Zero(t, r.nudge().Free)

	r.stop()
	require.ErrorContains(t, r.wait(), "handlers still running 20ms after they were cancelled: 1")
	last := r.report()
	assert.Empty(t, last.Results)
	assert.NotNil(t, last.Goodbye)
}

func TestResultOutlivesAnOutage(t *testing.T) {
	t.Parallel()
	r, h := newRig(t), newHeld(true)
	r.start(worker.Config{}, h.Handler)
	r.trigger(r.nudge(), work("held", 1))
	await(t, h.started)
	r.stopServer()
	close(h.release)
	r.awaitComplaint("cannot be reached")
	r.stop()

	r.startServer()
	require.NoError(t, r.wait())
	result := r.result()
	assert.Equal(t, int64(1), result.Attempt)
	assert.Empty(t, result.Status)
}

func TestShutdownSaysWhatWasNotStored(t *testing.T) {
	t.Parallel()
	r, h := newRig(t), newHeld(true)
	r.start(worker.Config{Drain: time.Millisecond, Grace: time.Second}, h.Handler)
	r.trigger(r.nudge(), work("held", 1, 2))
	await(t, h.started)
	r.stopServer()
	r.stop()
	require.ErrorContains(t, r.wait(), "results not stored, because NATS or its stream was away: 2")
}

func TestStartsBeforeEverythingElse(t *testing.T) {
	t.Parallel()
	r := newBareRig(t)
	r.stopServer()
	r.gate.setToken("not yet")
	r.launch(worker.Config{}, noop)
	r.awaitComplaint("cannot be reached")

	r.startServer()
	require.Eventually(t, func() bool {
		stats, err := r.server.Varz(nil)
		return err == nil && stats.TotalConnections > 3
	}, patience, 10*time.Millisecond)
	assert.Equal(t, 1, r.said.FilterMessageSnippet("refuses the worker's credential").Len())

	r.gate.setToken(token)
	r.awaitComplaint("cannot store to $KV")
	r.createStreams()
	r.heartbeat()
	r.trigger(r.nudge(), work("noop", 1))
	assert.Equal(t, int64(1), r.result().Attempt)
}

func TestCallersConnection(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	reconnected := make(chan struct{}, 1)
	conn, err := nats.Connect(r.url, nats.Token(token), nats.ReconnectHandler(func(*nats.Conn) { reconnected <- struct{}{} }))
	require.NoError(t, err)
	defer conn.Close()
	r.start(worker.Config{Conn: conn}, noop)
	before := r.nudge()

	require.NoError(t, conn.ForceReconnect())
	await(t, reconnected)
	r.heartbeat()
	assert.Greater(t, r.claim().Number, before.Number)

	r.stop()
	require.NoError(t, r.wait())
	assert.True(t, conn.IsConnected())
}

func TestStopsWhenTheCallersConnectionCloses(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	conn, err := nats.Connect(r.url, nats.Token(token))
	require.NoError(t, err)
	r.start(worker.Config{Conn: conn}, noop)
	conn.Close()
	require.ErrorContains(t, r.wait(), "connection was closed")
}

func TestDialsAgainWhenTheClientGivesUp(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.start(worker.Config{NATSOptions: []nats.Option{nats.NoReconnect()}}, noop)
	r.stopServer()
	r.startServer()
	r.awaitComplaint("dialling again")
	r.heartbeat()
}

func TestHugeErrorsAndARefusingLogStoreHoldNoResultUp(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	logs := jetstream.StreamConfig{Name: subjects.LogStream, Subjects: []string{subjects.Logs(app, subjects.Any)}, MaxMsgSize: 1}
	r.putStream(logs)
	huge := errors.New(strings.Repeat("\x01\"\xff<😀", 100_000))
	r.start(worker.Config{}, worker.Func("fail", func(_ context.Context, run *plainRun) error {
		fmt.Fprint(run.Stderr(), "oh")
		return huge
	}))
	attempts := make([]int64, 60)
	for i := range attempts {
		attempts[i] = int64(i + 1)
	}
	r.trigger(r.nudge(), work("fail", attempts...))
	for range attempts {
		result := r.result()
		require.LessOrEqual(t, len(result.Error), job.MaxErrorBytes)
		require.Contains(t, result.Error, "[cut from 800000 bytes]")
		require.Equal(t, 1, result.LogChunks)
	}

	logs.MaxMsgSize = -1
	r.putStream(logs)
	var logged []int64
	for range attempts {
		logged = append(logged, r.chunk().Attempt)
	}
	assert.ElementsMatch(t, attempts, logged)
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

func TestStateIsRetiredWhenIdleAndAtShutdown(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	events, release := make(chan string, 100), make(chan struct{})
	note := func(event string) error { events <- event; return nil }
	r.start(worker.Config{Idle: time.Millisecond}, worker.StatefulFunc("stateful",
		worker.JobState[string]{
			Open:  func(_ context.Context, run *worker.Info) (string, error) { return run.Job, note("open " + run.Job) },
			Close: func(_ context.Context, name string) error { return note("close " + name) },
		},
		func(_ context.Context, _ *plainRun, name string) error {
			if name == "slow" {
				<-release
			}
			return nil
		},
		worker.OnInit(func(context.Context) error { return note("init") }),
		worker.OnDestroy(func(context.Context) error { return note("destroy") })))
	expect := func(want ...string) {
		for _, event := range want {
			assert.Equal(t, event, await(t, events))
		}
	}
	slow, quick := work("stateful", 1), work("stateful", 2)
	slow.Job, quick.Job, quick.UID = "slow", "quick", slow.UID+1

	r.trigger(r.nudge(), slow)
	expect("init", "open slow")
	r.trigger(r.claim(), quick)
	expect("open quick", "close quick")
	r.stop()
	close(release)
	require.NoError(t, r.wait())
	require.Len(t, events, 2)
	expect("close slow", "destroy")
}
