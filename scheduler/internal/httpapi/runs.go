package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/service"
	"github.com/jetjob/jetjob/subjects/job"
)

// The parameters that several operations embed.
type (
	// RunPath names a run.
	RunPath struct {
		Run int64 `path:"run"`
	}
	// WaitQuery asks for a long poll.
	WaitQuery struct {
		Wait string `query:"wait" example:"30s" doc:"Holds the answer until the run or the flow has ended, but no longer than this. At most 5m."`
	}
	// SpanQuery selects jobs and a span of time.
	SpanQuery struct {
		App   string    `query:"app"`
		Job   string    `query:"job" doc:"Needs app."`
		Since time.Time `query:"since" doc:"Scheduled at or after this time."`
		Until time.Time `query:"until" doc:"Scheduled before this time."`
	}
)

func (q *WaitQuery) duration() (time.Duration, error) {
	var wait job.Duration
	if q.Wait == "" {
		return 0, nil
	}
	if err := wait.UnmarshalText([]byte(q.Wait)); err != nil {
		return 0, &job.FieldError{Field: "wait", Message: err.Error()}
	}
	return wait.Std(), nil
}

type runParams struct {
	RunPath
	WaitQuery
}

type runsQuery struct {
	SpanQuery
	Status []string `query:"status" doc:"One or more, with commas between."`
	Worker string   `query:"worker" doc:"The name of a worker that ran any attempt."`
	Flow   int64    `query:"flow" doc:"The id of the run at a flow's root."`
	Cursor int64    `query:"cursor" doc:"The next of the page before: only runs of a lower id."`
	Limit  int      `query:"limit" doc:"Default 100, at most 1000."`
}

func (q *runsQuery) filter() job.RunFilter {
	filter := job.RunFilter{App: q.App, Job: q.Job, Worker: q.Worker, Flow: q.Flow, Since: q.Since, Until: q.Until, Before: q.Cursor, Limit: q.Limit}
	for _, status := range q.Status {
		filter.Statuses = append(filter.Statuses, job.Status(status))
	}
	return filter
}

func (s *server) runRoutes() {
	route(s, answering(http.StatusCreated, operation("runs", "trigger", "POST /runs", "Trigger a job")),
		func(ctx context.Context, who service.Principal, q *WaitQuery, trigger job.Trigger) (*job.Run, error) {
			wait, err := q.duration()
			if err != nil {
				return nil, err
			}
			return s.service.Trigger(ctx, who, trigger, wait)
		})
	route(s, answering(http.StatusCreated, operation("runs", "trigger-many", "POST /runs/batch", "Make many runs, all of them or none")),
		func(ctx context.Context, who service.Principal, _ *none, batch api.Batch) (api.List[job.Receipt], error) {
			return listed(s.service.TriggerMany(ctx, who, batch.Triggers))
		})
	route(s, operation("runs", "list-runs", "GET /runs", "List runs, newest first"),
		func(ctx context.Context, who service.Principal, q *runsQuery, _ none) (api.List[*job.Run], error) {
			return s.service.Runs(ctx, who, q.filter())
		})
	route(s, operation("runs", "get-run", "GET /runs/{run}", "Get a run, or await its end"),
		func(ctx context.Context, who service.Principal, p *runParams, _ none) (*job.Run, error) {
			wait, err := p.duration()
			if err != nil {
				return nil, err
			}
			return s.service.Run(ctx, who, p.Run, wait)
		})
	route(s, operation("runs", "cancel-run", "POST /runs/{run}/cancel", "Cancel a run"),
		func(ctx context.Context, who service.Principal, p *RunPath, _ none) (*job.Run, error) {
			return s.service.Cancel(ctx, who, p.Run)
		})
	route(s, answering(http.StatusCreated, operation("runs", "rerun", "POST /runs/{run}/rerun", "Repeat a run, or its failed shards")),
		func(ctx context.Context, who service.Principal, p *RunPath, rerun api.Rerun) (*job.Run, error) {
			return s.service.Rerun(ctx, who, p.Run, rerun.FailedOnly)
		})

	route(s, operation("history", "list-days", "GET /days", "Count runs by day"),
		func(ctx context.Context, who service.Principal, q *SpanQuery, _ none) (api.List[job.Day], error) {
			return listed(s.service.Days(ctx, who, api.DayQuery(*q)))
		})
	route(s, operation("history", "purge", "POST /purge", "Remove ended runs and their logs"),
		func(ctx context.Context, who service.Principal, _ *none, purge api.Purge) (api.Purged, error) {
			return s.service.Purge(ctx, who, purge)
		})
}
