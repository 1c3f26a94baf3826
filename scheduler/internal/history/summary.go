package history

import (
	"slices"

	"github.com/jetjob/jetjob/subjects/job"
)

// clone copies the parts of a run that callers fill in, because facts are shared.
func clone(r *job.Run) *job.Run {
	c := *r
	c.Attempts = slices.Clone(r.Attempts)
	if r.Reason != nil {
		c.Reason = new(*r.Reason)
	}
	return &c
}

// summarize copies a run without its details.
func summarize(r *job.Run) *job.Run {
	c := clone(r)
	c.Params, c.Input, c.Inherited = nil, nil, nil
	dropDetails(c.Attempts)
	return c
}

func dropDetails(attempts []job.Attempt) {
	for i := range attempts {
		attempts[i].Error, attempts[i].Output, attempts[i].Progress = "", nil, nil
	}
}

// hasDetails reports whether the run is more than its summary.
func hasDetails(r *job.Run) bool {
	for i := range r.Attempts {
		if a := &r.Attempts[i]; a.Error != "" || a.Output != nil || a.Progress != nil {
			return true
		}
	}
	return r.Params != nil || r.Input != nil || r.Inherited != nil || r.SummaryOnly
}

func codeSummary(c *codec, r *job.Run) {
	number(c, &r.ID)
	text(c, &r.App)
	text(c, &r.Job)
	number(c, &r.JobUID)
	number(c, &r.Revision)
	text(c, &r.Status)
	optional(c, &r.Reason, codeReason)
	text(c, &r.Cause)
	text(c, &r.By)
	number(c, &r.Origin)
	number(c, &r.Flow)
	list(c, &r.Parents, codeParent)
	boolean(c, &r.FanOut)
	number(c, &r.Backfill)
	optional(c, &r.Mark, codeMark)
	instant(c, &r.ScheduledAt)
	instant(c, &r.CreatedAt)
	instant(c, &r.StartedAt)
	instant(c, &r.EndedAt)
	optional(c, &r.Gap, codeGap)
	text(c, &r.RouteKey)
	text(c, &r.Traceparent)
	list(c, &r.Workers, text)
	number(c, &r.Shards)
	list(c, &r.Only, number)
	list(c, &r.Attempts, codeAttempt)
}

func codeReason(c *codec, r *job.Reason) {
	text(c, &r.Code)
	number(c, &r.Run)
	text(c, &r.By)
	text(c, &r.Text)
	list(c, &r.Names, text)
	instant(c, &r.Until)
	list(c, &r.Shards, number)
}

func codeParent(c *codec, p *job.Parent) {
	text(c, &p.Job)
	number(c, &p.Run)
	text(c, &p.Status)
}

func codeMark(c *codec, m *job.Mark) {
	text(c, &m.By)
	text(c, &m.Reason)
	instant(c, &m.At)
	text(c, &m.Was)
}

func codeGap(c *codec, g *job.Gap) {
	instant(c, &g.Through)
	number(c, &g.Count)
}

func codeAttempt(c *codec, a *job.Attempt) {
	number(c, &a.ID)
	number(c, &a.Shard)
	number(c, &a.Number)
	number(c, &a.Revision)
	text(c, &a.Worker)
	text(c, &a.Status)
	instant(c, &a.StartedAt)
	instant(c, &a.EndedAt)
	number(c, &a.LogChunks)
	text(c, &a.LateStatus)
}
