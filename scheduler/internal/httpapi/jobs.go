package httpapi

import (
	"cmp"
	"context"
	"net/http"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/service"
	"github.com/jetjob/jetjob/subjects/job"
)

// JobPath is exported because huma sees only exported fields, embedded ones too.
type JobPath struct {
	App string `path:"app"`
	Job string `path:"job"`
}

func (p *JobPath) ref() job.Ref { return job.Ref{App: p.App, Name: p.Job} }

type jobsQuery struct {
	App     string `query:"app" doc:"Left out, every app."`
	Tag     string `query:"tag"`
	Owner   string `query:"owner"`
	Handler string `query:"handler"`
	Paused  string `query:"paused" enum:"true,false" doc:"Left out, both."`
	Search  string `query:"search" doc:"Text to find, in any case, in APP/JOB, the title, the owner, the handler or a tag."`
	Cursor  string `query:"cursor" doc:"The next of the page before."`
	Limit   int    `query:"limit" doc:"Default 100, at most 1000."`
}

func (q *jobsQuery) filter() job.Filter {
	f := job.Filter{Group: job.Group{App: q.App, Tag: q.Tag}, Owner: q.Owner, Handler: q.Handler, Search: q.Search}
	if q.Paused != "" {
		f.Paused = new(q.Paused == "true")
	}
	return f
}

type deleteParams struct {
	JobPath
	Expect int `query:"expect" doc:"The revision that the job must be at."`
}

type revisionPath struct {
	JobPath
	Revision int `path:"revision"`
}

func (s *server) jobRoutes() {
	route(s, operation("jobs", "apply", "POST /apply", "Create and edit jobs, all of them or none"),
		func(ctx context.Context, who service.Principal, _ *none, apply api.Apply) (api.List[job.Change], error) {
			return listed(s.service.Apply(ctx, who, apply))
		})
	route(s, operation("jobs", "list-jobs", "GET /jobs", "List jobs by app and name"),
		func(ctx context.Context, who service.Principal, q *jobsQuery, _ none) (api.List[job.Info], error) {
			return s.service.FindJobs(ctx, who, q.filter(), q.Cursor, q.Limit)
		})
	route(s, operation("jobs", "get-job", "GET /jobs/{app}/{job}", "Get a job"),
		func(ctx context.Context, who service.Principal, p *JobPath, _ none) (job.Info, error) {
			return s.service.Job(ctx, who, p.ref())
		})
	route(s, operation("jobs", "put-job", "PUT /jobs/{app}/{job}", "Create or edit a job, if it is at the expected revision"),
		func(ctx context.Context, who service.Principal, p *JobPath, edit api.PutJob) (job.Change, error) {
			if spec := edit.Spec; spec != nil {
				if err := cmp.Or(sameAsPath("spec.app", &spec.App, p.App), sameAsPath("spec.name", &spec.Name, p.Job)); err != nil {
					return job.Change{}, err
				}
			}
			return s.service.PutJob(ctx, who, edit)
		})
	route(s, answering(http.StatusNoContent, operation("jobs", "delete-job", "DELETE /jobs/{app}/{job}", "Delete a job")),
		func(ctx context.Context, who service.Principal, p *deleteParams, _ none) (none, error) {
			return none{}, s.service.DeleteJob(ctx, who, p.ref(), p.Expect)
		})
	route(s, operation("jobs", "pause-job", "POST /jobs/{app}/{job}/pause", "Pause a job"),
		func(ctx context.Context, who service.Principal, p *JobPath, pause api.PauseJob) (job.Info, error) {
			return s.service.Pause(ctx, who, p.ref(), pause.Note)
		})
	route(s, operation("jobs", "resume-job", "POST /jobs/{app}/{job}/resume", "Resume a job"),
		func(ctx context.Context, who service.Principal, p *JobPath, _ none) (job.Info, error) {
			return s.service.Resume(ctx, who, p.ref())
		})
	route(s, operation("jobs", "list-revisions", "GET /jobs/{app}/{job}/revisions", "List a job's revisions, newest first"),
		func(ctx context.Context, who service.Principal, p *JobPath, _ none) (api.List[job.Revision], error) {
			return listed(s.service.Revisions(ctx, who, p.ref()))
		})
	route(s, operation("jobs", "get-revision", "GET /jobs/{app}/{job}/revisions/{revision}", "Get a revision of a job"),
		func(ctx context.Context, who service.Principal, p *revisionPath, _ none) (job.Revision, error) {
			return s.service.Revision(ctx, who, p.ref(), p.Revision)
		})
	route(s, operation("jobs", "rollback-job", "POST /jobs/{app}/{job}/rollback", "Save an earlier definition as the next revision"),
		func(ctx context.Context, who service.Principal, p *JobPath, to api.Rollback) (job.Change, error) {
			return s.service.Rollback(ctx, who, p.ref(), to)
		})
}
