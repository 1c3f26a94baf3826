package httpapi

import (
	"context"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/service"
	"github.com/jetjob/jetjob/subjects/job"
)

func (s *server) flowRoutes() {
	route(s, operation("flows", "get-flow", "GET /runs/{run}/flow", "Get the flow of any of its runs, or await its end"),
		func(ctx context.Context, who service.Principal, p *runParams, _ none) (api.Flow, error) {
			wait, err := p.duration()
			if err != nil {
				return api.Flow{}, err
			}
			return s.service.Flow(ctx, who, p.Run, wait)
		})
	route(s, operation("flows", "resume-flow", "POST /runs/{run}/flow/resume", "Go on from the steps at which a flow stopped"),
		func(ctx context.Context, who service.Principal, p *RunPath, _ none) (api.Flow, error) {
			return s.service.ResumeFlow(ctx, who, p.Run)
		})
	route(s, operation("flows", "cancel-flow", "POST /runs/{run}/flow/cancel", "Cancel a whole flow"),
		func(ctx context.Context, who service.Principal, p *RunPath, _ none) (api.Flow, error) {
			return s.service.CancelFlow(ctx, who, p.Run)
		})
	route(s, operation("flows", "mark-run", "POST /runs/{run}/mark", "Declare that a run has succeeded"),
		func(ctx context.Context, who service.Principal, p *RunPath, mark api.Mark) (*job.Run, error) {
			return s.service.Mark(ctx, who, p.Run, mark)
		})
}

type backfillPath struct {
	JobPath
	Backfill int64 `path:"backfill"`
}

func (s *server) backfillRoutes() {
	route(s, operation("backfills", "start-backfill", "POST /jobs/{app}/{job}/backfills", "Run a job for a past range of its due times, or preview that"),
		func(ctx context.Context, who service.Principal, p *JobPath, start api.StartBackfill) (job.Backfill, error) {
			return s.service.StartBackfill(ctx, who, p.ref(), start)
		})
	route(s, operation("backfills", "list-backfills", "GET /jobs/{app}/{job}/backfills", "List a job's recent backfills, newest first"),
		func(ctx context.Context, who service.Principal, p *JobPath, _ none) (api.List[job.Backfill], error) {
			return listed(s.service.Backfills(ctx, who, p.ref()))
		})
	route(s, operation("backfills", "cancel-backfill", "POST /jobs/{app}/{job}/backfills/{backfill}/cancel", "Cancel a backfill and its live runs"),
		func(ctx context.Context, who service.Principal, p *backfillPath, _ none) (job.Backfill, error) {
			return s.service.CancelBackfill(ctx, who, p.ref(), p.Backfill)
		})
}
