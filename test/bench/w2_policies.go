package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

const policyWorkers = 3

var policies = workload{"w2-policies", "w2 on three workers, with every route and overlap policy", func(o *options) (all []scenario) {
	n := cmp.Or(o.size, 10_000)
	add := func(route job.Route, overlap job.Overlap) {
		all = append(all, scenario{
			name: fmt.Sprintf("%s, %s, %s", count(n, "jobs"), route, overlap), size: n, systems: jetjobAlone, targets: onTime,
			run: func(ctx context.Context, t *trial) ([]figure, error) { return measurePolicy(ctx, t, route, overlap) },
		})
	}
	for _, route := range job.Routes {
		add(route, job.OverlapAllow)
	}
	for _, overlap := range job.Overlaps {
		if overlap != job.OverlapAllow {
			add(job.RoutePool, overlap)
		}
	}
	return all
}}

func measurePolicy(ctx context.Context, t *trial, route job.Route, overlap job.Overlap) ([]figure, error) {
	shards := 1
	if route == job.RouteBroadcast {
		shards = policyWorkers
	}
	fires := newFireLog(t.n * shards)
	err := t.jetjob().startWorkers(ctx, benchApp, policyWorkers, func(_ int, run *worker.Run[arguments]) error {
		fires.note(run.Params.Job*shards+run.Shard.Index, run.ScheduledAt)
		return nil
	})
	if err != nil {
		return nil, err
	}
	jobs := scheduledJobs(t.n, everySecond)
	for _, spec := range jobs {
		spec.Route, spec.Overlap = route, overlap
	}
	if err := t.jetjob().apply(ctx, jobs...); err != nil {
		return nil, err
	}
	figures, err := t.watchFires(ctx, fires, cmp.Or(t.seconds, 10))
	return slices.DeleteFunc(figures, func(f figure) bool { return !slices.Contains([]metric{missed, doubled, p99}, f.Metric) }), err
}
