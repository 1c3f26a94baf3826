package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

var manyApps = workload{"apps", "apps that each fire at the top of a minute, after idling", func(o *options) []scenario {
	return atSizes(o, "apps", []int{1000}, measureApps, onTime...)
}}

func measureApps(ctx context.Context, t *trial) ([]figure, error) {
	j, fires, jobs := t.jetjob(), newFireLog(t.n), make([]*job.Spec, t.n)
	for i := range jobs {
		jobs[i] = noopJob(fmt.Sprint("app-", i), noop)
	}
	if err := j.apply(ctx, jobs...); err != nil {
		return nil, err
	}
	var g errgroup.Group
	g.SetLimit(16)
	for i, spec := range jobs {
		g.Go(func() error {
			return j.startWorkers(ctx, spec.App, 1, func(_ int, run *worker.Run[arguments]) error {
				fires.note(i, run.ScheduledAt)
				return nil
			})
		})
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	due := time.Now().UTC().Add(t.idle + 3*time.Second).Truncate(time.Minute).Add(time.Minute)
	for _, spec := range jobs {
		spec.Schedule = &job.Schedule{Cron: due.Format("4 15 * * *")}
	}
	if err := j.apply(ctx, jobs...); err != nil {
		return nil, err
	}
	idling, err := t.measure(func() error { return sleepUntil(ctx, due.Add(-time.Second)) })
	if err != nil {
		return nil, err
	}
	w := window{due.Unix(), due.Unix() + 1}
	if err := fires.awaitLast(ctx, w); err != nil {
		return nil, err
	}
	resident, _, err := t.Servers()[0].memory()
	return slices.Concat(fires.counts(w), fires.lags(w), []figure{idling.idleLoad(), {"scheduler's RSS, MiB", mebibytes(resident)}}), err
}
