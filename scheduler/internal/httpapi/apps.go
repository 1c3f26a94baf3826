package httpapi

import (
	"context"
	"net/http"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/service"
	"github.com/jetjob/jetjob/subjects/job"
)

type appPath struct {
	App string `path:"app"`
}

type appQuery struct {
	App string `query:"app" doc:"Left out, every app."`
}

func (s *server) appRoutes() {
	route(s, answering(http.StatusCreated, operation("apps", "create-app", "POST /apps", "Create an app")),
		func(ctx context.Context, who service.Principal, _ *none, spec job.AppSpec) (job.AppInfo, error) {
			return s.service.CreateApp(ctx, who, spec)
		})
	route(s, operation("apps", "list-apps", "GET /apps", "List the apps"),
		func(ctx context.Context, who service.Principal, _ *none, _ none) (api.List[job.AppInfo], error) {
			return listed(s.service.Apps(ctx, who))
		})
	route(s, operation("apps", "get-app", "GET /apps/{app}", "Get an app"),
		func(ctx context.Context, who service.Principal, p *appPath, _ none) (job.AppInfo, error) {
			return s.service.App(ctx, who, p.App)
		})
	route(s, operation("apps", "update-app", "PUT /apps/{app}", "Replace an app's settings"),
		func(ctx context.Context, who service.Principal, p *appPath, spec job.AppSpec) (job.AppInfo, error) {
			if err := sameAsPath("name", &spec.Name, p.App); err != nil {
				return job.AppInfo{}, err
			}
			return s.service.UpdateApp(ctx, who, spec)
		})
	route(s, answering(http.StatusCreated, operation("apps", "issue-worker-token", "POST /apps/{app}/tokens", "Issue a credential for an app's workers")),
		func(ctx context.Context, who service.Principal, p *appPath, _ none) (api.WorkerToken, error) {
			return s.service.WorkerToken(ctx, who, p.App)
		})

	route(s, operation("workers", "list-workers", "GET /workers", "List the workers"),
		func(ctx context.Context, who service.Principal, p *appQuery, _ none) (api.List[job.WorkerInfo], error) {
			return listed(s.service.Workers(ctx, who, p.App))
		})
	route(s, operation("workers", "drain-worker", "POST /workers/drain", "Tell a worker to finish and stop"),
		func(ctx context.Context, who service.Principal, _ *none, drain api.Drain) (api.List[job.WorkerInfo], error) {
			return listed(s.service.Drain(ctx, who, drain))
		})

	route(s, operation("scheduler", "get-status", "GET /status", "Get the scheduler's status"),
		func(ctx context.Context, who service.Principal, _ *none, _ none) (api.Status, error) {
			return s.service.Status(ctx, who)
		})
}

// sameAsPath fills in a name that the body leaves out, and refuses one that contradicts the path.
func sameAsPath(field string, inBody *string, inPath string) error {
	if *inBody != "" && *inBody != inPath {
		return &job.FieldError{Field: field, Message: "differs from the one in the path: a name cannot be changed"}
	}
	*inBody = inPath
	return nil
}
