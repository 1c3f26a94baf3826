package client

import (
	"context"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// CreateApp creates an app. If it exists, the error is a job.ErrConflict.
func (c *Client) CreateApp(ctx context.Context, spec job.AppSpec) (job.AppInfo, error) {
	return call[job.AppInfo](ctx, c, post(spec, "apps"))
}

// UpdateApp replaces the settings of an app. If spec has a revision and the app is at another, the error is a job.ErrConflict.
func (c *Client) UpdateApp(ctx context.Context, spec job.AppSpec) (job.AppInfo, error) {
	return call[job.AppInfo](ctx, c, put(spec, "apps", spec.Name))
}

// Apps lists the apps by name.
func (c *Client) Apps(ctx context.Context) ([]job.AppInfo, error) {
	return items[job.AppInfo](ctx, c, get(nil, "apps"))
}

// App gets one app.
func (c *Client) App(ctx context.Context, name string) (job.AppInfo, error) {
	return call[job.AppInfo](ctx, c, get(nil, "apps", name))
}

// WorkerToken issues a new credential for the workers of an app. On a NATS that the scheduler
// does not embed there are none, and the error is a job.ErrConflict.
func (c *Client) WorkerToken(ctx context.Context, app string) (api.WorkerToken, error) {
	return call[api.WorkerToken](ctx, c, post(nil, "apps", app, "tokens"))
}

// Workers lists the workers of an app, or of all if app is empty.
func (c *Client) Workers(ctx context.Context, app string) ([]job.WorkerInfo, error) {
	return items[job.WorkerInfo](ctx, c, get(query{"app": app}, "workers"))
}

// Drain tells the workers that have this name or id to finish and stop, and lists them.
// The app may be empty if only one has such a worker.
func (c *Client) Drain(ctx context.Context, app, worker string) ([]job.WorkerInfo, error) {
	return items[job.WorkerInfo](ctx, c, post(api.Drain{App: app, Worker: worker}, "workers", "drain"))
}
