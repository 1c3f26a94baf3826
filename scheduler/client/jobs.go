package client

import (
	"context"
	"iter"
	"net/http"
	"strconv"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// Apply creates and edits jobs, and creates their apps: all of them or none. It gives one change
// for each job, in their order. A *job.ItemError says which job was refused.
func (c *Client) Apply(ctx context.Context, apply api.Apply) ([]job.Change, error) {
	r := post(apply, "apply")
	r.repeatable = apply.DryRun
	return items[job.Change](ctx, c, r)
}

// Jobs walks the jobs of an app, or of all if app is empty, by app and name.
func (c *Client) Jobs(ctx context.Context, app string) iter.Seq2[job.Info, error] {
	return c.FindJobs(ctx, job.Filter{Group: job.Group{App: app}})
}

// Job gets one job.
func (c *Client) Job(ctx context.Context, ref job.Ref) (job.Info, error) {
	return call[job.Info](ctx, c, get(nil, "jobs", ref.App, ref.Name))
}

// ParamSchemas tells which parameters the live workers take for a job.
func (c *Client) ParamSchemas(ctx context.Context, ref job.Ref) (job.ParamSchemas, error) {
	return call[job.ParamSchemas](ctx, c, get(nil, "jobs", ref.App, ref.Name, "schema"))
}

// PutJob creates or edits one job. If it is not at the expected revision, the error is a job.ErrConflict.
func (c *Client) PutJob(ctx context.Context, edit api.PutJob) (job.Change, error) {
	if edit.Spec == nil {
		return job.Change{}, &job.FieldError{Field: "spec", Message: "is required"}
	}
	return call[job.Change](ctx, c, put(edit, "jobs", edit.Spec.App, edit.Spec.Name))
}

// DeleteJob removes a job. If expect is not zero, the job must be at that revision.
func (c *Client) DeleteJob(ctx context.Context, ref job.Ref, expect int) error {
	_, err := call[struct{}](ctx, c, request{
		method: http.MethodDelete, path: []string{"jobs", ref.App, ref.Name}, query: query{"expect": number(expect)},
	})
	return err
}

// Pause stops a job's fires. It can still be triggered by hand. The note may be empty.
func (c *Client) Pause(ctx context.Context, ref job.Ref, note string) (job.Info, error) {
	return call[job.Info](ctx, c, post(api.PauseJob{Note: note}, "jobs", ref.App, ref.Name, "pause"))
}

// Resume lets a paused job fire again.
func (c *Client) Resume(ctx context.Context, ref job.Ref) (job.Info, error) {
	return call[job.Info](ctx, c, post(nil, "jobs", ref.App, ref.Name, "resume"))
}

// Revisions lists the revisions that are kept of a job, newest first.
func (c *Client) Revisions(ctx context.Context, ref job.Ref) ([]job.Revision, error) {
	return items[job.Revision](ctx, c, get(nil, "jobs", ref.App, ref.Name, "revisions"))
}

// Revision gets one revision of a job, with its whole definition.
func (c *Client) Revision(ctx context.Context, ref job.Ref, number int) (job.Revision, error) {
	return call[job.Revision](ctx, c, get(nil, "jobs", ref.App, ref.Name, "revisions", strconv.Itoa(number)))
}

// Rollback saves an earlier definition of a job as its next revision.
func (c *Client) Rollback(ctx context.Context, ref job.Ref, to api.Rollback) (job.Change, error) {
	return call[job.Change](ctx, c, post(to, "jobs", ref.App, ref.Name, "rollback"))
}
