package engine

import (
	"context"
	"errors"
	"time"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

type access bool

const reads, writes access = false, true

// Operation is something that the leader does on request.
type Operation[Request, Response any] struct {
	name    string
	access  access
	subject callSubject
	// local serves it on the leader, and gives the position of the journal that the answer stands on.
	local func(context.Context, *term, Request) (Response, uint64, error)
}

// callSubject names where standbys ask a leader for an operation.
type callSubject func(node, operation string) string

// forwarded holds the operations by name, as standbys call them.
var forwarded = map[string]func(ctx context.Context, t *term, request []byte) answer{}

func register[Request, Response any](op Operation[Request, Response]) Operation[Request, Response] {
	if forwarded[op.name] != nil {
		panic("two operations are named " + op.name)
	}
	forwarded[op.name] = op.answer
	return op
}

// define makes an operation that runs on the leader's loop.
func define[Request, Response any](name string, a access, method func(*core.Leader, subjects.Millis, Request) (Response, error)) Operation[Request, Response] {
	return register(Operation[Request, Response]{name, a, subjects.Calls, func(ctx context.Context, t *term, request Request) (Response, uint64, error) {
		var response, none Response
		if err := t.checkRoom(name); err != nil { // the leader's disk counts too
			return none, 0, err
		}
		var refusal error
		position, err := t.call(ctx, a, func(l *core.Leader, now subjects.Millis) { response, refusal = method(l, now, request) })
		if err != nil {
			return none, 0, err
		}
		return response, position, refusal
	}})
}

// leaderWait is how long a request waits for an election.
const leaderWait = 15 * time.Second

var (
	// errNotTaken means that no leader has seen the request, so it is safe to try again.
	errNotTaken = errors.New("no leader took the request")
	// ErrInDoubt means that a leader may have acted on the request. Do repeats only a read after it.
	ErrInDoubt = job.Refuse(job.ErrUnavailable, "the leader or its store went away during the request, which may or may not have taken effect: check, or repeat it if it is idempotent")
)

// Do runs the operation on the leader, wherever that is. It returns once all that the leader knew
// is on disk and this node has read it, so no answer is ever taken back, and history has whatever
// has left the leader's memory.
func (op Operation[Request, Response]) Do(ctx context.Context, e *Engine, request Request) (response Response, err error) {
	var deadline <-chan time.Time
	for {
		if err := e.checkRoom(op.name); err != nil {
			return response, err
		}
		var t *term
		var leader, problem string
		news := e.status.watch(func() { t, leader, problem = e.status.term, e.status.otherLeader(), e.status.describe() })
		switch {
		case t != nil:
			response, _, err = op.local(ctx, t, request)
		case leader != "":
			response, err = op.remote(ctx, e, leader, request)
		default:
			err = errNotTaken
		}
		if !errors.Is(err, errNotTaken) && (op.access == writes || !errors.Is(err, ErrInDoubt)) {
			return response, err
		}
		if deadline == nil {
			deadline = time.After(leaderWait)
		}
		select {
		case <-news:
		case <-deadline:
			if err := e.room(); err != nil { // the likely cause, of which the store says nothing
				problem += ", and " + err.Error()
			}
			return response, job.Refuse(job.ErrUnavailable, "nothing was done, because %s", problem)
		case <-ctx.Done():
			return response, context.Cause(ctx)
		}
	}
}

// mayHaveRival reports whether another node could have led since the loop last asked. Then only a
// write to the journal shows that this one's view is still the truth.
func (t *term) mayHaveRival() bool {
	if t.lease == nil {
		return false
	}
	last := t.tenure
	t.tenure = t.lease.Tenure()
	return t.tenure == 0 || t.tenure != last
}

// call runs a request on the loop, and waits for the commit that covers it.
func (t *term) call(ctx context.Context, a access, request event) (position uint64, err error) {
	stored := make(chan uint64, 1)
	select {
	case t.requests <- func(l *core.Leader, now subjects.Millis) {
		request(l, now)
		if t.mayHaveRival() || a == writes {
			l.Fence(now)
		}
		t.waiting = append(t.waiting, func(position uint64) { stored <- position })
	}:
	case <-t.over:
		return 0, errNotTaken
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	}
	select {
	case position = <-stored:
		return position, nil
	case <-t.over:
		if len(stored) > 0 {
			return <-stored, nil
		}
		return 0, ErrInDoubt
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	}
}
