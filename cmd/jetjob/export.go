package main

import (
	"context"
	"errors"
	"reflect"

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
	if e.XXLJobVersion != 0 || e.Zone != "" {
		return errors.New("--xxl-job-version and --zone need --format xxl-job")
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
	apps, err := e.apps(ctx, c)
	if err != nil {
		return err
	}
	return writeDocuments(p, calendars, apps, specs)
}

// apps gives the settings of those that have any. The export of one job has none.
func (e *export) apps(ctx context.Context, c *client.Client) (documents []job.AppDocument, err error) {
	if e.Job.Name != "" {
		return nil, nil
	}
	apps, err := c.Apps(ctx)
	for _, app := range apps {
		if document := documentOf(app.AppSpec); (e.App == "" || e.App == app.Name) && !reflect.ValueOf(*document.Settings).IsZero() {
			documents = append(documents, document)
		}
	}
	return documents, err
}

func (e *export) jobs(ctx context.Context, c *client.Client) ([]job.Info, error) {
	if e.Job.Name == "" {
		return jobsOf(ctx, c, e.App)
	}
	info, err := c.Job(ctx, e.Job.Ref)
	return []job.Info{info}, err
}

func documentOf(a job.AppSpec) job.AppDocument {
	return job.AppDocument{App: a.Name, Settings: &job.AppSettings{
		Title: a.Title, XXLJobID: a.XXLJobID, XXLJobName: a.XXLJobName, Workers: a.Workers, MaxRunning: a.MaxRunning, Alerts: a.Alerts,
	}}
}
