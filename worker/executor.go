package worker

import (
	"context"
	"fmt"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker/internal/idle"
	"github.com/jetjob/jetjob/worker/internal/outbox"
	"github.com/jetjob/jetjob/worker/internal/runlog"
)

// executor runs attempts, and sends their results and logs to a store. It knows nothing of NATS.
type executor struct {
	app      string
	slots    int
	grace    time.Duration
	handlers map[string]Next
	log      *zap.Logger
	base     context.Context // has the values of the caller's context, and never ends

	states  *idle.Pool
	reports *outbox.Outbox
	logs    *runlog.Shipper
	outputs outputsFunc
	// changed hints that there may be more room than there was.
	changed chan struct{}
	remote  bool // it is a seat's
	// handedAt is the time of the trigger that is being launched. Only the launching goroutine uses it.
	handedAt subjects.Millis

	mu           sync.Mutex
	attempts     map[int64]*attempt // all that hold a slot
	unstarted    []*attempt
	runnerCalled bool
}

// storeFunc returns nil once a message is stored, and an error only when it has given up for good.
type storeFunc func(ctx context.Context, subject string, data []byte) error

func (w *Worker) newExecutor(ctx context.Context, store storeFunc) *executor {
	e := &executor{
		app: w.config.App, slots: w.config.Slots, grace: w.config.Grace, handlers: w.handlers, log: w.log,
		base:     context.WithoutCancel(ctx),
		changed:  make(chan struct{}, 1),
		attempts: make(map[int64]*attempt),
		outputs:  fixedOutputs(nil),
		remote:   w.seat != nil,
	}
	results := subjects.Results(e.app, w.id)
	e.states = idle.NewPool(e.base, w.config.Idle, e.grace, w.log)
	e.logs = runlog.NewShipper(e.app, w.config.LogBuffer, store)
	e.reports = outbox.New(func(ctx context.Context, data []byte) error {
		return store(ctx, results, data)
	}, func() { hint(e.changed) })
	return e
}

// hint wakes whoever waits on a channel with room for one, and never blocks.
func hint(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// launch starts the attempts of one job, for which the caller has free slots.
func (e *executor) launch(work *subjects.Work) {
	handler, ok := e.handlers[work.Handler]
	if !ok && !job.IsBuiltin(work.Handler) {
		handler, ok = e.handlers[job.AnyHandler]
	}
	if !ok {
		e.refuse(work, fmt.Errorf("this worker has no handler %q", work.Handler))
		return
	}
	e.launchWith(work, handler)
}

// refuse fails attempts that cannot run here.
func (e *executor) refuse(work *subjects.Work, err error) {
	e.launchWith(work, func(context.Context, *Info) error { return err })
}

func (e *executor) launchWith(work *subjects.Work, handler Next) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for i := range work.Starts {
		a := &attempt{executor: e, handler: handler, work: work, start: &work.Starts[i], handedAt: e.handedAt}
		parent := e.base
		if e.remote {
			a.following = newFollowing(parent)
			parent = a.followed
		}
		a.ctx, a.cancel = context.WithCancelCause(parent)
		e.attempts[a.start.ID] = a
		e.unstarted = append(e.unstarted, a)
	}
	e.callRunner()
}

// callRunner sees that while attempts are unstarted, a goroutine is on its way to them. So none
// waits for another's handler, yet quick ones share a few goroutines, whose stacks grow only once.
func (e *executor) callRunner() {
	if len(e.unstarted) > 0 && !e.runnerCalled {
		e.runnerCalled = true
		go e.runUnstarted()
	}
}

func (e *executor) runUnstarted() {
	e.mu.Lock()
	e.runnerCalled = false
	for len(e.unstarted) > 0 {
		a := e.unstarted[0]
		e.unstarted[0] = nil
		if e.unstarted = e.unstarted[1:]; len(e.unstarted) == 0 {
			hint(e.changed)
		}
		e.callRunner()
		e.mu.Unlock()
		a.run()
		e.mu.Lock()
	}
	e.mu.Unlock()
}

// vacate frees an attempt's slot. Its result is queued first, so that a worker with no attempts has all their results.
func (e *executor) vacate(attempt int64) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.attempts, attempt)
	if len(e.unstarted) == 0 {
		hint(e.changed)
	}
}

// settled reports whether every attempt has started. By then the quick ones have ended, so a claim
// that waits for this asks for many slots at once, with no timer.
func (e *executor) settled() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.unstarted) == 0
}

func (e *executor) running() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.attempts)
}

func (e *executor) has(attempt int64) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.attempts[attempt] != nil
}

// free is how many more attempts the worker can take.
func (e *executor) free() int {
	if e.reports.Full() {
		return 0
	}
	return e.slots - e.running()
}

func (e *executor) stop(ids []int64, cause error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, id := range ids {
		if a := e.attempts[id]; a != nil {
			a.stop(cause)
		}
	}
}

func (e *executor) stopAll(cause error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, a := range e.attempts {
		a.stop(cause)
	}
}

// logPatience is how long logs may hold up a shutdown once the results are stored.
const logPatience = 5 * time.Second

// close retires state, and stores what it can until ctx ends. It returns how many results it could not.
func (e *executor) close(ctx context.Context) (unstored int) {
	var retiring sync.WaitGroup
	retiring.Go(e.states.Close)
	defer retiring.Wait()

	unstored = e.reports.Close(ctx)
	ctx, cancel := context.WithTimeout(ctx, logPatience)
	defer cancel()
	if lines := e.logs.Close(ctx); lines > 0 {
		e.log.Warn("log lines were not stored", zap.Int("lines", lines))
	}
	return unstored
}
