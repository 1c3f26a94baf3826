package worker

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker/internal/guard"
	"github.com/jetjob/jetjob/worker/internal/runlog"
)

// attempt is one call of a handler, from the trigger that brought it to its result.
type attempt struct {
	executor   *executor
	handler    Next
	work       *subjects.Work
	start      *subjects.Start
	handedAt   subjects.Millis
	ctx        context.Context
	cancel     context.CancelCauseFunc
	*following // nil unless it is a seat's
	info       Info
	log        runlog.Log

	mu       sync.Mutex
	ended    bool
	output   json.RawMessage
	onStored func()
	progress job.Progress
	stuck    [2]*time.Timer // by timeout, and by stop
}

const (
	byTimeout = iota
	byStop
)

func (a *attempt) params() json.RawMessage {
	if len(a.start.Params) > 0 {
		return a.start.Params
	}
	return a.work.Params
}

// run calls the handler, and reports however that ends.
func (a *attempt) run() {
	a.describe()
	result := subjects.Result{Attempt: a.start.ID, StartedAt: subjects.At(time.Now())}
	ctx := a.ctx
	if timeout := a.work.Timeout.Duration(); timeout > 0 {
		var release context.CancelFunc
		ctx, release = context.WithTimeoutCause(ctx, timeout, ErrTimeout)
		defer release()
		a.flagStuck(byTimeout, timeout+a.executor.grace)
	}
	if a.executor.remote {
		a.runRemote(ctx, &result)
		return
	}
	guard.Call(func() {
		if ctx.Err() == nil {
			// Inside the guard, because an error's methods are the handler's code too.
			judge(&result, a.handler(ctx, &a.info))
		}
	}, func(crash error) {
		judge(&result, crash)
		if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
			<-ctx.Done() // a socket with the same deadline can wake the handler before the context's timer fires
		}
		if ctx.Err() != nil {
			interrupt(ctx, &result)
		}
		a.finish(&result)
	})
}

func (a *attempt) describe() {
	work, start := a.work, a.start
	a.log.Open(a.executor.logs, work.Job, start.Run, start.ID)
	a.info = Info{
		ID: start.Run, App: a.executor.app, Job: work.Job, Handler: work.Handler, Revision: work.Revision,
		ScheduledAt: start.ScheduledAt.Time(), Attempt: start.Retries + 1,
		Shard: Shard{Index: start.Shard, Total: max(start.Shards, 1)}, Fence: start.ID,
		Parents: start.Parents, Parent: start.Parent, Input: start.Input, Item: start.Item, Traceparent: start.Traceparent,
		Log: a.log.Logger(), Action: work.Action, attempt: a,
	}
}

// judge puts a handler's error into its result.
func judge(result *subjects.Result, err error) {
	if err == nil {
		return
	}
	result.Status = job.Failed
	result.Error = err.Error()
	_, result.Permanent = errors.AsType[permanentError](err)
	if retry, ok := errors.AsType[retryAfterError](err); ok && !result.Permanent {
		// Zero would mean the job's own delay.
		result.RetryAfter = subjects.Span(min(max(retry.delay, time.Millisecond), job.MaxDuration))
	}
}

// interrupt makes the cause of a cancelled context the outcome, and keeps what the handler added.
func interrupt(ctx context.Context, result *subjects.Result) {
	cause := context.Cause(ctx)
	result.Permanent, result.RetryAfter = false, 0
	switch {
	case errors.Is(cause, ErrTimeout):
		result.Status = job.TimedOut
	case errors.Is(cause, ErrShutdown):
		result.Status, result.Shutdown = job.Failed, true
	default:
		result.Status = job.Cancelled
	}
	switch result.Error {
	case "", cause.Error(), ctx.Err().Error():
		result.Error = cause.Error()
	default:
		result.Error = cause.Error() + ": " + result.Error
	}
}

func (a *attempt) finish(result *subjects.Result) {
	result.EndedAt = max(subjects.At(time.Now()), result.StartedAt)
	a.cancel(nil)

	a.mu.Lock()
	a.ended = true
	result.Output = a.output
	onStored := a.onStored
	for _, timer := range a.stuck {
		if timer != nil {
			timer.Stop()
		}
	}
	a.mu.Unlock()

	if result.Error != "" {
		result.Error = job.Cut(result.Error, job.MaxErrorBytes)
	}
	result.LogChunks = a.log.Close()
	if result.Status != job.Running { // which a seat leaves to the next
		a.executor.reports.Add(result, onStored)
	}
	a.executor.vacate(result.Attempt)
}

// stop cancels the handler's context. The first cause stands.
func (a *attempt) stop(cause error) {
	if errors.Is(cause, ErrHandover) || errors.Is(cause, ErrRelayed) {
		a.unfollow(cause)
		return
	}
	if a.cancel(cause); a.following != nil {
		hint(a.stops)
	}
	a.flagStuck(byStop, a.executor.grace)
}

// flagStuck reports the attempt as stuck if it still runs after the wait.
func (a *attempt) flagStuck(by int, wait time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.ended || a.stuck[by] != nil {
		return
	}
	a.stuck[by] = time.AfterFunc(wait, func() {
		a.executor.log.Warn("a handler ignores its context, and keeps its slot",
			zap.String("job", a.work.Job), zap.Int64("run", a.start.Run), zap.Int("shard", a.start.Shard))
		a.updateProgress(func(p *job.Progress) { p.Stuck = true })
	})
}

func (a *attempt) updateProgress(change func(*job.Progress)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.ended {
		change(&a.progress)
		a.executor.reports.SetProgress(a.start.ID, a.progress)
	}
}

func (a *attempt) setOutput(output json.RawMessage) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.output = output
}
