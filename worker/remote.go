package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker/internal/guard"
)

// What the handlers of a [Seat] may return, besides a failure, [ErrTimeout] and [ErrCancelled].
var (
	// ErrUnstarted says that the attempt has certainly not started. It is offered again at no cost.
	ErrUnstarted = errors.New("the attempt never started")
	// ErrLost says that the attempt may have run, and that no result is to be expected.
	ErrLost = errors.New("lost")
	// ErrHandover cancels a handler whose seat is ending. Returned, it leaves the attempt running.
	ErrHandover = errors.New("left to another stand-in")
	// ErrRelayed cancels a handler whose result came through [StandIn.Relay]. Its log is still open.
	ErrRelayed = errors.New("the result has been relayed")
)

// Remote is what the handler of a [Seat] needs to run an attempt elsewhere. Such a handler is
// called even if its context has ended already, and what it returns stands in any case.
type Remote struct {
	*subjects.Work
	// HandedAt is when the scheduler handed the attempt out. Every seat is told the same.
	HandedAt time.Time
	// Inherited says that an earlier seat took the attempt, and may have started it. It must be
	// followed and not started, and has no parameters or action. Its log starts afresh.
	Inherited bool
	// Followed ends with [ErrHandover] or [ErrRelayed], even after the attempt was told to stop.
	// The handler's own context ends with it.
	Followed context.Context
	// Stops has a value each time that the scheduler asks for a stop, which it does until the attempt has ended.
	// Unlike the context, it shows that the attempt has not ended at another seat.
	Stops <-chan struct{}

	attempt *attempt
}

type following struct {
	followed context.Context
	unfollow context.CancelCauseFunc
	stops    chan struct{}
}

func newFollowing(base context.Context) *following {
	f := &following{stops: make(chan struct{}, 1)}
	f.followed, f.unfollow = context.WithCancelCause(base)
	return f
}

// Remote is for the handlers of a [Seat].
func (i *Info) Remote() Remote {
	a := i.attempt
	r := Remote{Work: a.work, HandedAt: a.handedAt.Time(), Followed: a.followed, Stops: a.stops, attempt: a}
	if r.Inherited = a.start.HandedAt != 0; r.Inherited {
		r.HandedAt = a.start.HandedAt.Time()
	}
	return r
}

// Hold promises that the handler will return [ErrUnstarted], so that the scheduler can offer the
// attempt again even if this process dies first. People are shown the reason.
func (r Remote) Hold(reason string) {
	r.attempt.updateProgress(func(p *job.Progress) { p.Held, p.Message = true, job.Cut(reason, subjects.MaxProgressBytes) })
}

// OnStored has stored called once the attempt's result is on disk, if it comes to that.
func (r Remote) OnStored(stored func()) {
	r.attempt.mu.Lock()
	defer r.attempt.mu.Unlock()
	r.attempt.onStored = stored
}

// runRemote calls the handler of a seat. Its verdict stands even if its context has ended, since
// the attempt may have ended long before: to say that it was stopped, it returns the cause.
func (a *attempt) runRemote(ctx context.Context, result *subjects.Result) {
	if handed := a.start.HandedAt; handed != 0 {
		result.StartedAt = handed
		// Earlier seats numbered their chunks by the same rule, and made far fewer than this.
		const headStart, perSecond = 4096, 16
		a.log.SkipTo(headStart + perSecond*int(max(time.Since(handed.Time()).Seconds(), 0)))
		fmt.Fprintln(a.log.Writer(subjects.LevelNotice), "another process has taken over, so earlier lines may be repeated")
	}
	guard.Call(func() { judgeRemote(result, a.handler(ctx, &a.info)) }, func(crash error) {
		judge(result, crash)
		a.finish(result)
	})
}

func judgeRemote(result *subjects.Result, verdict error) {
	switch judge(result, verdict); {
	case errors.Is(verdict, ErrUnstarted):
		result.Unstarted = true
	case errors.Is(verdict, ErrLost):
		result.Status = job.Lost
	case errors.Is(verdict, ErrTimeout):
		result.Status = job.TimedOut
	case errors.Is(verdict, ErrCancelled):
		result.Status = job.Cancelled
	case errors.Is(verdict, ErrHandover), errors.Is(verdict, ErrRelayed):
		result.Status = job.Running
	}
}
