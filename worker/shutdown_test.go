package worker_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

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

func TestShutdownSaysWhatWasNotStored(t *testing.T) {
	t.Parallel()
	r, h := newRig(t), newHeld(true)
	r.start(worker.Config{Drain: time.Millisecond, Grace: 2 * time.Second}, h.Handler)
	r.trigger(r.nudge(), work("held", 1, 2))
	await(t, h.started)
	r.stopServer()
	r.stop()
	require.ErrorContains(t, r.wait(), "results not stored, because NATS or its stream was away: 2")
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
