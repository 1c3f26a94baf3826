package xxljob

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

// rebidAfter is for a holder that left without anyone hearing of the executor again, as with a manual address.
const rebidAfter = 30 * time.Second

// executor is one of an app's executors, as this bridge sees it.
//
// It is there for as long as it answers. Registrations cannot tell, because they may all go to another bridge.
type executor struct {
	client
	app    *app
	log    *zap.Logger
	wake   chan struct{} // asks for a bid
	seenAt time.Time     // the app's lock guards it
	lanes  lanes

	mu        sync.Mutex
	seat      *worker.Seat
	dialect   dialect
	removed   bool      // it has said that it is stopping
	downSince time.Time // zero while it answers
}

// attend speaks for the executor whenever it answers and no other bridge does.
func (e *executor) attend() {
	ctx, poll := e.app.ctx, e.app.bridge.config.poll()
	for {
		wait := poll
		if e.probe(ctx) {
			if err := e.serve(ctx); errors.Is(err, worker.ErrTaken) {
				wait = rebidAfter
			} else if err != nil {
				e.log.Error("cannot stand in for an executor", zap.Error(err))
			}
		}
		if e.app.forget(e) {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-e.wake:
		case <-time.After(wait):
		}
	}
}

func (e *executor) serve(ctx context.Context) error {
	handlers := []worker.Handler{worker.Func(job.AnyHandler, e.handle)}
	if e.app.bridge.config.AllowScripts && e.speaks() == java {
		for lang := range glueTypes {
			handlers = append(handlers, worker.Func(job.ScriptHandler(lang), e.handle))
		}
	}
	seat, err := e.app.standIn.Seat(ctx, e.app.keyOf(e.address), e.address, handlers...)
	if err != nil {
		return err
	}
	e.update(func() { e.seat = seat })
	defer e.update(func() { e.seat = nil })

	ctx, leave := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer leave(nil)
	return seat.Run(ctx, func() {
		e.log.Info("serving an executor")
		watching.Go(func() { leave(e.watch(ctx, seat)) })
	})
}

// watch returns worker.ErrGone when the executor is, or nil when ctx ends.
func (e *executor) watch(ctx context.Context, seat *worker.Seat) error {
	config := &e.app.bridge.config
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(config.poll()):
		}
		e.lanes.sweep()
		e.probe(ctx)
		e.mu.Lock()
		gone := e.removed && seat.Idle() || !e.downSince.IsZero() && time.Since(e.downSince) >= config.LostAfter
		e.mu.Unlock()
		if gone {
			e.log.Info("an executor has gone")
			return worker.ErrGone
		}
	}
}

// probe reports whether the executor answers.
func (e *executor) probe(ctx context.Context) bool {
	dialect, err := e.beat(ctx)
	if err == nil {
		e.update(func() { e.dialect, e.downSince = dialect, time.Time{} })
	} else if ctx.Err() == nil {
		e.markDown(err)
	}
	return err == nil
}

func (e *executor) markDown(err error) {
	e.update(func() {
		if !e.downSince.IsZero() {
			return
		}
		if e.downSince = time.Now(); !e.removed {
			e.log.Warn("an executor does not answer, so it gets no runs", zap.Error(err))
		}
	})
}

func (e *executor) setRemoved(removed bool) { e.update(func() { e.removed = removed }) }

// update makes a change, and lets the executor have work only if it can take any.
func (e *executor) update(change func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if change(); e.seat != nil {
		e.seat.Pause(e.removed || !e.downSince.IsZero())
	}
}

func (e *executor) isRemoved() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.removed
}

func (e *executor) available() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return !e.removed && e.downSince.IsZero()
}

func (e *executor) speaks() dialect {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.dialect
}

func (e *executor) handle(ctx context.Context, run *worker.Run[json.RawMessage]) error {
	a := newAttempt(e, run)
	defer e.lanes.leave(a.lane)
	if a.Inherited {
		return a.inherit(ctx)
	}
	return a.start(ctx)
}
