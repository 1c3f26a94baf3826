package client

import (
	"context"
	"iter"
	"strconv"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// FindJobs walks the jobs that a filter selects, by app and name.
func (c *Client) FindJobs(ctx context.Context, f job.Filter) iter.Seq2[job.Info, error] {
	return pages[job.Info](ctx, c, 0, func() request {
		q := query{"app": f.App, "tag": f.Tag, "owner": f.Owner, "handler": f.Handler, "search": f.Search}
		if f.Paused != nil {
			q["paused"] = strconv.FormatBool(*f.Paused)
		}
		return get(q, "jobs")
	})
}

// PauseGroup pauses the jobs of an app or with a tag, all at once.
func (c *Client) PauseGroup(ctx context.Context, pause api.PauseGroup) (job.GroupChange, error) {
	return call[job.GroupChange](ctx, c, post(pause, "jobs", "pause"))
}

// ResumeGroup undoes PauseGroup or, with Force, resumes every job of the group.
func (c *Client) ResumeGroup(ctx context.Context, resume api.ResumeGroup) (job.GroupChange, error) {
	return call[job.GroupChange](ctx, c, post(resume, "jobs", "resume"))
}
