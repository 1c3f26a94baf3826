package xxljob

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/worker"
)

// attempt is one run on an executor. Its id is the log id.
type attempt struct {
	worker.Remote
	run      *worker.Run[json.RawMessage]
	executor *executor
	config   *Config
	dialect  dialect
	jobID    int32
	lane     *lane

	first    atomic.Pointer[worker.Outcome] // of its callbacks
	reported chan struct{}                  // is closed once that is set
	stored   chan struct{}                  // is closed once its result is stored

	copied int // lines of the executor's log
	held   bool
	killed bool
}

func newAttempt(e *executor, run *worker.Run[json.RawMessage]) *attempt {
	a := &attempt{
		Remote: run.Remote(), run: run, executor: e, config: &e.app.bridge.config, dialect: e.speaks(),
		reported: make(chan struct{}), stored: make(chan struct{}),
	}
	a.jobID = jobIDOf(a.Work)
	key := laneKey{job: a.jobID}
	if a.dialect == golang {
		key = laneKey{handler: a.Handler}
	}
	a.lane = e.lanes.join(key)
	return a
}

// start sends the run, at most once, and follows it.
func (a *attempt) start(ctx context.Context) error {
	request, err := a.request()
	if err != nil {
		return err
	}
	if !a.takeLane(ctx) {
		return worker.ErrUnstarted
	}
	defer func() { <-a.lane.taken }()
	if idle := a.awaitIdle(ctx); !a.held && errors.Is(context.Cause(ctx), worker.ErrTimeout) {
		return worker.ErrTimeout // offered again, it would fare no better
	} else if !idle || a.held || ctx.Err() != nil {
		return worker.ErrUnstarted
	}
	defer a.executor.app.bridge.expect(a)() // first, as the callback can overtake the answer
	a.lane.idleJob = 0
	switch answer, err := a.executor.run(context.WithoutCancel(ctx), request); {
	case errors.Is(err, errUnsent):
		a.executor.markDown(err)
		return worker.ErrUnstarted
	case err != nil:
		a.run.Log.Warn("the executor may or may not have got the run, so it is not sent again", zap.Error(err))
	case answer.Code != codeSuccess:
		return fmt.Errorf("the executor refused the run: %s", answer.text())
	}
	return a.follow(ctx)
}

// hold promises that the attempt will not start, so that it is not in doubt if the bridge dies.
// It goes back to the scheduler when its turn has come, and returns with its whole timeout.
func (a *attempt) hold(reason string) {
	a.held = true
	a.Hold(reason)
}

// takeLane holds an attempt that has to wait for more than a moment.
func (a *attempt) takeLane(ctx context.Context) bool {
	if a.lane.tryTake() {
		return true
	}
	moment := a.config.poll() / 2
	if a.Timeout > 0 {
		moment = min(moment, a.Timeout.Duration()/10)
	}
	for patience := time.After(moment); ; {
		select {
		case <-ctx.Done():
			return false
		case <-patience:
			a.hold("waiting for the executor to end another run")
		case a.lane.taken <- struct{}{}:
			return true
		}
	}
}

// awaitIdle waits out a run of the job that this bridge knows nothing of, such as the old admin's.
func (a *attempt) awaitIdle(ctx context.Context) bool {
	for ctx.Err() == nil && a.executor.available() {
		if a.lane.idleJob == a.jobID {
			return true
		}
		busy, err := a.executor.busy(ctx, a.jobID)
		if err != nil && ctx.Err() == nil {
			a.executor.markDown(err)
		}
		if !busy {
			return err == nil
		}
		a.hold("waiting for the executor to end a run of this job that was started elsewhere")
		select {
		case <-ctx.Done():
		case <-time.After(a.config.poll()):
		}
	}
	return false
}

// inherit follows a run that an earlier bridge sent, or was about to.
func (a *attempt) inherit(ctx context.Context) error {
	defer a.executor.app.bridge.expect(a)()
	if a.lane.tryTake() {
		defer func() { <-a.lane.taken }()
		a.lane.idleJob = 0
	} else {
		// Two were left in one lane, and there is no telling which of them the executor has.
		a.lane = &lane{}
	}
	return a.follow(ctx)
}

// follow waits for the callback. Meanwhile it copies the log, passes on a stop, and looks whether the run is still there.
func (a *attempt) follow(ctx context.Context) error {
	a.OnStored(func() { close(a.stored) })
	poll := time.NewTicker(a.config.poll())
	defer poll.Stop()
	var idleSince time.Time
	for {
		// A kill needs the scheduler's fresh word. A bridge that is cut off may have missed the
		// end of this run, and would hit the next, which another bridge has sent.
		told := false
		select {
		case <-a.reported:
			return a.conclude(ctx)
		case <-a.Followed.Done():
			return a.letGo(ctx)
		case <-a.Stops:
			told = true
		case <-poll.C:
			_ = a.copyLog(a.Followed) // the next try gets the same lines
		}
		switch busy, err := a.executor.busy(a.Followed, a.jobID); {
		case err != nil: // if that lasts, the executor is gone with all its attempts
		case busy:
			idleSince = time.Time{}
			if told {
				a.kill()
			}
		case idleSince.IsZero():
			idleSince = time.Now()
		case time.Since(idleSince) < a.config.LostAfter || a.first.Load() != nil:
		case a.killed:
			return fmt.Errorf("%w: the executor has not confirmed it, so the handler may still be running", stopCause(ctx))
		default:
			return fmt.Errorf("%w: the executor is not running it and has sent no result, as after a restart", worker.ErrLost)
		}
	}
}

// stopCause says why the attempt must stop, if it must. A bridge that stops does not stop its attempts.
func stopCause(ctx context.Context) error {
	if cause := context.Cause(ctx); errors.Is(cause, worker.ErrCancelled) || errors.Is(cause, worker.ErrTimeout) {
		return cause
	}
	return nil
}

func (a *attempt) kill() {
	if !a.killed {
		for _, other := range a.executor.app.bridge.siblings(a) {
			other.run.Log.Warn("another run of this job is being killed, which may take this one with it", zap.Int64("run", a.run.ID))
		}
	}
	if a.executor.kill(a.Followed, a.jobID) == nil {
		a.killed = true
	}
}

// report takes a callback, and returns the first, which is the one that counts.
func (a *attempt) report(outcome worker.Outcome) worker.Outcome {
	if a.first.CompareAndSwap(nil, &outcome) {
		close(a.reported)
	}
	return *a.first.Load()
}

func (a *attempt) conclude(ctx context.Context) error {
	outcome, cause := a.first.Load(), stopCause(ctx)
	a.copyRestOfLog()
	if outcome.Output != nil {
		_ = a.run.SetOutput(outcome.Output) // a message that cannot be kept does not undo the success
	}
	// A Go executor reports success whatever became of the run. An inherited one may have ended before it was told to.
	switch overruled := cause != nil && (a.killed || !a.Inherited || outcome.Verdict != nil || !outcome.EndedAt.IsZero()); {
	case !overruled:
		a.lane.idleJob = a.jobID
		return outcome.Verdict
	case outcome.Verdict == nil || errors.Is(outcome.Verdict, cause):
		return cause
	default:
		return fmt.Errorf("%w: %s", cause, outcome.Verdict.Error())
	}
}

// letGo ends the following of an attempt whose result came to another bridge, or will.
func (a *attempt) letGo(ctx context.Context) error {
	cause := context.Cause(a.Followed)
	switch {
	case a.first.Load() != nil:
		return a.conclude(ctx)
	case errors.Is(cause, worker.ErrRelayed):
		a.copyRestOfLog()
	}
	return cause
}
