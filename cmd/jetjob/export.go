package main

import (
	"context"

	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

type export struct {
	scope
	exportFormat
}

func (e *export) Run(ctx context.Context, c *client.Client, p *printer) error {
	if e.Format == "xxl-job" {
		return e.toXXLJob(ctx, c, p)
	}
	jobs, err := e.jobs(ctx, c)
	if err != nil {
		return err
	}
	specs := make([]job.Spec, len(jobs))
	for i, info := range jobs {
		specs[i] = *info.Spec
		// An active job says nothing, so that applying the file later undoes no one's pause.
		if info.Paused {
			specs[i].Paused = &info.Paused
		}
	}
	calendars, err := calendarsFor(ctx, c, specs, e.App == "" && e.Job.Name == "")
	if err != nil {
		return err
	}
	return writeDocuments(p, calendars, specs)
}

func (e *export) jobs(ctx context.Context, c *client.Client) ([]job.Info, error) {
	if e.Job.Name == "" {
		return jobsOf(ctx, c, e.App)
	}
	info, err := c.Job(ctx, e.Job.Ref)
	return []job.Info{info}, err
}
