package console

import (
	"cmp"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// shownChanges is how many of an entry's changes the list has.
const shownChanges = 10

func (c *console) auditRoutes() {
	c.pageAtAnyTime("/audit", func(v *visit) (*page, error) {
		var d struct {
			Entries api.List[*job.AuditEntry]
			Problem string
		}
		filter := job.AuditFilter{Who: v.text("who"), Action: v.text("action"), Before: v.number("cursor"), Limit: pageLength}
		var scopeErr, rangeErr error
		filter.App, filter.Job, scopeErr = v.scope()
		filter.Since, filter.Until, rangeErr = v.timeRange()
		err := cmp.Or(scopeErr, rangeErr)
		if err == nil {
			d.Entries, err = v.service.Audit(v.ctx, v.who, filter)
		}
		for i, entry := range d.Entries.Items {
			short := *entry
			short.Changes = entry.Changes[:min(len(entry.Changes), shownChanges)]
			short.Omitted += len(entry.Changes) - len(short.Changes)
			d.Entries.Items[i] = &short
		}
		d.Problem, err = v.filterProblem(err)
		return &page{Template: "audit", Title: v.say("ui.audit"), Data: d}, err
	})
}
