package engine

import (
	"context"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects/job"
)

// Audit records an action that took place outside the journal.
var Audit = define("audit", writes, (*core.Leader).Audit)

// SearchAudit is audit.Trail.Search over every entry that has been acknowledged, on whichever node.
func (e *Engine) SearchAudit(ctx context.Context, filter job.AuditFilter) (found []*job.AuditEntry, next int64, err error) {
	if _, err := Summary.Do(ctx, e, struct{}{}); err != nil { // any operation brings this node up to date
		return nil, 0, err
	}
	return e.trail.Search(ctx, filter)
}
