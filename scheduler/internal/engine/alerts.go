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

func (t *term) alert(ctx context.Context) error {
	if t.config.Alerts != nil {
		t.config.Alerts.Lead(ctx, t.Engine)
	}
	return nil
}
