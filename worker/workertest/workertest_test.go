package workertest_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
	"github.com/jetjob/jetjob/worker/workertest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type plainRun = worker.Run[struct{}]

func run[P any](t *testing.T, attempt workertest.Attempt, fn func(context.Context, *worker.Run[P]) error, options ...worker.HandlerOption) workertest.Outcome {
	t.Helper()
	outcome, err := workertest.Run(t.Context(), worker.Func("h", fn, options...), attempt)
	require.NoError(t, err)
	return outcome
}

func echo[P any](_ context.Context, run *worker.Run[P]) error { return run.SetOutput(run.Params) }

func TestParams(t *testing.T) {
	type params struct{ N int }
	with := func(text string) workertest.Attempt { return workertest.Attempt{Params: json.RawMessage(text)} }
	assert.JSONEq(t, `{"N":1}`, string(run(t, with(`{"n":1,"other":2}`), echo[params]).Output))
	assert.JSONEq(t, `{"N":0}`, string(run(t, workertest.Attempt{}, echo[params]).Output))
	assert.JSONEq(t, `["<>"]`, string(run(t, with(`["<>"]`), echo[json.RawMessage]).Output))
	run(t, with(`null`), func(_ context.Context, run *worker.Run[json.RawMessage]) error {
		assert.Nil(t, run.Params)
		return nil
	})

	wrong := run(t, with(`{"n":"one"}`), echo[params])
	assert.Equal(t, job.Failed, wrong.Status)
	assert.True(t, wrong.Permanent)
	assert.Contains(t, wrong.Error, `the parameters do not fit handler "h"`)
}

func TestVerdicts(t *testing.T) {
	no := errors.New("no")
	for _, c := range []struct {
		err  error
		want workertest.Outcome
	}{
		{worker.Permanent(nil), workertest.Outcome{Status: job.Succeeded}},
		{worker.RetryAfter(nil, time.Hour), workertest.Outcome{Status: job.Succeeded}},
		{no, workertest.Outcome{Status: job.Failed, Error: "no"}},
		{worker.ErrTimeout, workertest.Outcome{Status: job.Failed, Error: "timed out"}},
		{fmt.Errorf("a: %w", worker.Permanent(no)), workertest.Outcome{Status: job.Failed, Error: "a: no", Permanent: true}},
		{worker.RetryAfter(no, 0), workertest.Outcome{Status: job.Failed, Error: "no", RetryAfter: time.Millisecond}},
	} {
		assert.Equal(t, c.want, run(t, workertest.Attempt{}, func(context.Context, *plainRun) error { return c.err }))
	}
}

type brokenError struct{}

func (e brokenError) Error() string { panic(e) }

func TestCrashesAreFailuresWithTheirStacks(t *testing.T) {
	for want, crash := range map[string]func(*worker.Info) error{
		"panic: boom":    func(*worker.Info) error { panic("boom") },
		"runtime.Goexit": func(*worker.Info) error { runtime.Goexit(); return nil },
		"brokenError":    func(*worker.Info) error { return brokenError{} },
		"[cut from":      func(*worker.Info) error { panic(strings.Repeat("x", 1<<20)) },
		"panic: fatal":   func(run *worker.Info) error { run.Log.Fatal("fatal"); return nil },
	} {
		var info *worker.Info
		remember := workertest.Attempt{Middleware: []worker.Middleware{func(next worker.Next) worker.Next {
			return func(ctx context.Context, run *worker.Info) error { info = run; return next(ctx, run) }
		}}}
		inMiddleware := workertest.Attempt{Middleware: []worker.Middleware{func(worker.Next) worker.Next {
			return func(_ context.Context, run *worker.Info) error { return crash(run) }
		}}}
		outcomes := []workertest.Outcome{
			run(t, workertest.Attempt{}, func(_ context.Context, run *plainRun) error { return crash(run.Info) }),
			run(t, inMiddleware, echo[int]),
			run(t, remember, echo[int], worker.OnInit(func(context.Context) error { return crash(info) })),
		}
		for _, outcome := range outcomes {
			assert.Equal(t, job.Failed, outcome.Status)
			assert.Contains(t, outcome.Error, want)
			assert.Contains(t, outcome.Error, "workertest_test.go")
		}
	}
}

func TestTheCauseIsTheOutcome(t *testing.T) {
	for _, c := range []struct {
		cause, returned error
		want            workertest.Outcome
	}{
		{nil, nil, workertest.Outcome{Status: job.Cancelled, Error: "cancelled"}},
		{nil, context.Canceled, workertest.Outcome{Status: job.Cancelled, Error: "cancelled"}},
		{worker.ErrTimeout, worker.Permanent(errors.New("at row 7")), workertest.Outcome{Status: job.TimedOut, Error: "timed out: at row 7"}},
		{worker.ErrShutdown, nil, workertest.Outcome{Status: job.Failed, Error: "worker shut down", Shutdown: true}},
	} {
		ctx, cancel := context.WithCancelCause(t.Context())
		outcome, err := workertest.Run(ctx, worker.Func("h", func(ctx context.Context, _ *plainRun) error {
			cancel(c.cause)
			<-ctx.Done()
			return c.returned
		}), workertest.Attempt{})
		require.NoError(t, err)
		assert.Equal(t, c.want, outcome)
	}
}

func TestStuckAfterTimeoutAndGrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for overrun, stuck := range map[time.Duration]bool{worker.DefaultGrace - 1: false, worker.DefaultGrace + 1: true} {
			outcome := run(t, workertest.Attempt{Timeout: time.Minute}, func(_ context.Context, run *plainRun) error {
				run.Progress(1, 3, "one")
				run.Progress(2, 3, "two")
				time.Sleep(time.Minute + overrun)
				return nil
			})
			assert.Equal(t, job.TimedOut, outcome.Status)
			assert.Equal(t, job.Progress{Done: 2, Total: 3, Message: "two", Stuck: stuck}, outcome.Progress)
		}
	})
}

func TestRefusedOutputLeavesTheEarlierOne(t *testing.T) {
	outcome := run(t, workertest.Attempt{}, func(_ context.Context, run *plainRun) error {
		return errors.Join(run.SetOutput(1), run.SetOutput(strings.Repeat("x", job.MaxOutputBytes)), run.SetOutput(func() {}))
	})
	assert.Contains(t, outcome.Error, "64 KiB")
	assert.Contains(t, outcome.Error, "not JSON")
	assert.JSONEq(t, `1`, string(outcome.Output))
}

func TestLogsAreLiveAndEndWithTheAttempt(t *testing.T) {
	seen := make(chan subjects.LogLine, 10)
	var info *worker.Info
	outcome := run(t, workertest.Attempt{OnLine: func(line subjects.LogLine) { seen <- line }}, func(_ context.Context, run *plainRun) error {
		info = run.Info
		run.Log.Warn("two\nlines")
		<-seen
		fmt.Fprint(run.Stdout(), "par")
		fmt.Fprint(run.Stderr(), "bad \xff\r\n")
		fmt.Fprint(run.Stdout(), "tial")
		return nil
	})
	info.Log.Info("too late")
	info.Progress(1, 1, "too late")
	assert.Equal(t, "two\nlines\nbad \uFFFD\npartial\n", outcome.Text(""))
	assert.Equal(t, "two\nlines\n", outcome.Text("warn"))
	assert.Equal(t, "partial\n", outcome.Text(subjects.LevelStdout))
}

func TestOddOutputIsRefusedOrReported(t *testing.T) {
	for _, odd := range []string{`1e999`, `"\ud800"`, "\"\u2028\"", `{"":-0}`} {
		var err error
		outcome := run(t, workertest.Attempt{}, func(_ context.Context, run *plainRun) error {
			err = run.SetOutput(json.RawMessage(odd))
			return nil
		})
		assert.Equal(t, job.Succeeded, outcome.Status, odd)
		assert.Equal(t, err == nil, outcome.Output != nil, odd)
	}
}
