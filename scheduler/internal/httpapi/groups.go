package httpapi

import (
	"context"
	"encoding/json"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/service"
	"github.com/jetjob/jetjob/scheduler/jobfile"
	"github.com/jetjob/jetjob/subjects/job"
)

func (s *server) groupRoutes() {
	route(s, operation("jobs", "pause-group", "POST /jobs/pause", "Pause the jobs of an app or with a tag"),
		func(ctx context.Context, who service.Principal, _ *none, pause api.PauseGroup) (job.GroupChange, error) {
			return s.service.PauseGroup(ctx, who, pause)
		})
	route(s, operation("jobs", "resume-group", "POST /jobs/resume", "Resume the jobs of an app or with a tag"),
		func(ctx context.Context, who service.Principal, _ *none, resume api.ResumeGroup) (job.GroupChange, error) {
			return s.service.ResumeGroup(ctx, who, resume)
		})
}

func (s *server) schemaRoutes() {
	route(s, operation("jobs", "get-param-schemas", "GET /jobs/{app}/{job}/schema", "Get the JSON Schemas of a job's parameters"),
		func(ctx context.Context, who service.Principal, p *JobPath, _ none) (job.ParamSchemas, error) {
			return s.service.ParamSchemas(ctx, who, p.ref())
		})
	// An editor has no token, and the schema tells nothing of this installation.
	route(s, open(operation("jobs", "get-file-schema", "GET /schema", "Get the JSON Schema of job files")),
		func(context.Context, service.Principal, *none, none) (json.RawMessage, error) {
			return jobfile.Schema()
		})
}
