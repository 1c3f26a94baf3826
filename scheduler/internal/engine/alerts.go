package engine

import (
	"context"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
)

// The operations by which alerts watch what has not ended.
var (
	Roster = define("roster", reads, (*core.Leader).Roster)
	Gaps   = define("gaps", reads, (*core.Leader).Gaps)
	Survey = define("survey", reads, (*core.Leader).Survey)
)

// Alerter works beside the leader's loop.
type Alerter interface {
	// Add gets the facts of the journal just before history does. It must not block.
	Add(subjects.Facts)
	// Lead works for one term, which ends with ctx.
	Lead(ctx context.Context, e *Engine)
}

// OnAlerter makes an operation that the leader's Alerter, which must be an A, serves beside the loop.
// If the term ends before serve has begun its work, it must return the cause of ctx, and the next leader is asked.
func OnAlerter[A Alerter, Request, Response any](name string, changes bool, serve func(context.Context, A, Request) (Response, error)) Operation[Request, Response] {
	return register(Operation[Request, Response]{name, access(changes), subjects.AlertCalls, func(ctx context.Context, t *term, request Request) (Response, uint64, error) {
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		go func() {
			select {
			case <-t.over:
				cancel(errNotTaken)
			case <-ctx.Done():
			}
		}()
		response, err := serve(ctx, t.config.Alerts.(A), request)
		return response, 0, err
	}})
}

func (t *term) alert(ctx context.Context) error {
	if t.config.Alerts == nil {
		return nil
	}
	calls, err := t.answerOn(ctx, subjects.AlertCalls)
	if err != nil {
		return err
	}
	defer unsubscribe(calls)
	t.config.Alerts.Lead(ctx, t.Engine)
	return nil
}
