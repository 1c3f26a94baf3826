package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

var flows = workload{"flows", "flows, from the trigger to their end", func(o *options) []scenario {
	steps, items := cmp.Or(o.size, 100), min(cmp.Or(o.size, job.MaxShards), job.MaxShards)
	return []scenario{
		{name: "a chain of " + count(steps, "steps"), size: steps, systems: jetjobAlone, run: measureChain, targets: []target{under(wallTime, 500)}},
		{name: "a fan-out of " + count(items, "and its join"), size: items, systems: jetjobAlone, run: measureFanOut, targets: []target{under(wallTime, 2000)}},
	}
}}

func chainOf(steps int) []*job.Spec {
	jobs := make([]*job.Spec, steps)
	for i := range jobs {
		if jobs[i] = noopJob(benchApp, jobName(i)); i > 0 {
			jobs[i].After = &job.After{Jobs: []string{jobName(i - 1)}}
		}
	}
	return jobs
}

func measureChain(ctx context.Context, t *trial) ([]figure, error) {
	return measureFlow(ctx, t, chainOf(t.n), func(int, *worker.Run[arguments]) error { return nil })
}

func measureFanOut(ctx context.Context, t *trial) ([]figure, error) {
	jobs, items := chainOf(3), make([]int, t.n)
	jobs[1].After.FanOut = true
	for i := range items {
		items[i] = i
	}
	return measureFlow(ctx, t, jobs, func(_ int, run *worker.Run[arguments]) error {
		switch run.Job {
		case jobs[0].Name:
			return run.SetOutput(items)
		case jobs[1].Name:
			return run.SetOutput(run.Item)
		}
		read := 0
		for output, err := range worker.Outputs[int](ctx, run.Info, run.Parents[0]) {
			if err != nil {
				return err
			}
			if output.Value == read {
				read++
			}
		}
		if read != t.n {
			return fmt.Errorf("the join read %d of %d outputs in order", read, t.n)
		}
		return nil
	})
}

func measureFlow(ctx context.Context, t *trial, jobs []*job.Spec, step func(int, *worker.Run[arguments]) error) ([]figure, error) {
	j := t.jetjob()
	if err := cmp.Or(j.apply(ctx, jobs...), j.startWorkers(ctx, benchApp, 1, step)); err != nil {
		return nil, err
	}
	begin := time.Now()
	root, err := j.client.Trigger(ctx, job.Trigger{App: benchApp, Job: jobs[0].Name})
	if err != nil {
		return nil, err
	}
	flow, err := j.client.AwaitFlow(ctx, root.ID)
	if err == nil && (flow.Status != job.Succeeded || len(flow.Steps) != len(jobs)) {
		err = fmt.Errorf("the flow ended as %s, with %d of %d steps", flow.Status, len(flow.Steps), len(jobs))
	}
	return []figure{{wallTime, milliseconds(time.Since(begin))}}, err
}
