package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

const (
	schedulerPeak     metric = "scheduler's peak RSS, MiB"
	schedulerResident metric = "scheduler's RSS after the reads, MiB"
	cleanStartToFire  metric = "restart after a clean stop to first fire, ms"
	restartToFire     metric = "restart after kill -9 to first fire, ms"
	restartToPage     metric = "restart to first page, ms"
	restartedPeak     metric = "peak RSS after the restart, MiB"
)

var history = workload{"history", "reads, memory, restart and the console's pages with many runs stored", func(o *options) []scenario {
	n := max(cmp.Or(o.size, 10_000_000), historyJobs)
	targets := []target{under(schedulerPeak, 1024), under(schedulerResident, 1024), under(restartedPeak, 1024), under(cleanStartToFire, 3000), under(restartToFire, 3000)}
	for _, r := range new(archive).reads(nil) {
		targets = append(targets, under(r.metric(), 50))
	}
	for _, r := range new(archive).pages(nil) {
		targets = append(targets, under(r.metric(), 100))
	}
	return []scenario{{name: count(n, "runs"), size: n, systems: jetjobAlone, timeout: time.Hour, run: measureHistory, targets: targets}}
}}

// A read is one call of the API. It fails if the answer is not what was stored.
type read struct {
	name string
	call func(context.Context) error
}

func (r read) metric() metric { return metric("slowest " + r.name + ", ms") }

func (a *archive) reads(c *client.Client) []read {
	const full = api.DefaultPageSize
	page := func(name string, want int, filter job.RunFilter) read {
		filter.Limit = full
		return read{"page " + name, func(ctx context.Context) error {
			runs, err := client.Collect(c.Runs(ctx, filter))
			if err == nil && len(runs) != min(want, full) {
				err = fmt.Errorf("got %d runs, not %d", len(runs), min(want, full))
			}
			return err
		}}
	}
	get := func(name string, id int64) read {
		return read{"get of " + name, func(ctx context.Context) error {
			_, err := c.Run(ctx, id)
			return err
		}}
	}
	failed, cancelled := []job.Status{job.Failed}, []job.Status{job.Cancelled}
	return []read{
		page("of all", full, job.RunFilter{}),
		page("by app", full, job.RunFilter{App: benchApp}),
		page("by rare app", rareRuns, job.RunFilter{App: rareApp}),
		page("by job", a.runs/historyJobs, job.RunFilter{App: benchApp, Job: jobName(historyJobs - 1)}),
		page("by rare job", rareRuns, job.RunFilter{App: benchApp, Job: noop}),
		page("by status", a.runs/failEvery, job.RunFilter{Statuses: failed}),
		page("by rare status", rareRuns, job.RunFilter{Statuses: cancelled}),
		page("by job and status", a.failuresOfFirstJob(), job.RunFilter{App: benchApp, Job: jobName(0), Statuses: failed}),
		page("by worker", int(a.onFirstWorker.Load()), job.RunFilter{Worker: workerName(benchApp, 0)}),
		page("by rare worker", rareRuns, job.RunFilter{Worker: workerName(rareApp, 0)}),
		page("by time, the older half", full, job.RunFilter{Until: a.halfTime}),
		page("by time, the oldest", 2*rareRuns, job.RunFilter{Until: a.bulkBegan}),
		page("at a deep cursor", full, job.RunFilter{Before: a.early}),
		page("with no match of status", 0, job.RunFilter{Statuses: []job.Status{job.TimedOut}}),
		page("with no match of worker and status", 0, job.RunFilter{Worker: workerName(benchApp, 0), Statuses: cancelled}),
		page("with no match of app and worker", 0, job.RunFilter{App: rareApp, Worker: workerName(benchApp, 0)}),
		get("an early run", a.early),
		get("a middle run", a.middle),
		get("the last run", a.last),
	}
}

func measureHistory(ctx context.Context, t *trial) ([]figure, error) {
	m, err := t.startMeter()
	if err != nil {
		return nil, err
	}
	a, err := fillArchive(ctx, t.jetjob(), t.n)
	if err != nil {
		return nil, err
	}
	figures := []figure{{"runs/s while storing", float64(t.n) / time.Since(m.begin).Seconds()}}
	reads, err := timeReads(ctx, a.reads(t.jetjob().client))
	if err != nil {
		return nil, err
	}
	resident, peak, err := t.Servers()[0].memory()
	_, meterErr := m.stop()
	if err := errors.Join(err, meterErr); err != nil {
		return nil, err
	}
	restart, err := measureRestart(ctx, t, a)
	if err != nil {
		return nil, err
	}
	pages, err := measurePages(ctx, t, a)
	return slices.Concat(figures, reads, []figure{{schedulerPeak, mebibytes(peak)}, {schedulerResident, mebibytes(resident)}}, restart, pages), err
}

func measureRestart(ctx context.Context, t *trial, a *archive) ([]figure, error) {
	begin, err := t.restart(ctx, &a.lastTick, syscall.SIGKILL)
	if err != nil {
		return nil, err
	}
	toFire, firstPage := time.Since(begin), a.reads(t.jetjob().client)[0]
	if err := until(ctx, "history after the restart", func() bool { return firstPage.call(ctx) == nil }); err != nil {
		return nil, err
	}
	toPage := time.Since(begin)
	_, peak, err := t.Servers()[0].memory()
	if err != nil {
		return nil, err
	}
	begin, err = t.restart(ctx, &a.lastTick, syscall.SIGTERM)
	return []figure{{cleanStartToFire, milliseconds(time.Since(begin))}, {restartToFire, milliseconds(toFire)}, {restartToPage, milliseconds(toPage)}, {restartedPeak, mebibytes(peak)}}, err
}
