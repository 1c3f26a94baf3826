package main

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

const (
	historyJobs = 1000
	failEvery   = 97 // has no factor in common with historyJobs, so that every job has failures
	rareApp     = "rare"
	rareRuns    = 30
)

// An archive is a history of known content. What is rare in it is also oldest, so that a search
// for it has to pass everything else.
type archive struct {
	runs                int
	bulkBegan, halfTime time.Time
	early, middle, last int64 // run ids

	started, onFirstWorker atomic.Int64
	lastTick               atomic.Int64 // the newest due second of tickJob that has started
}

var errPlanned = errors.New("this run was meant to fail")

func fillArchive(ctx context.Context, j *jetjobSystem, runs int) (*archive, error) {
	a := &archive{runs: runs}
	jobs := []*job.Spec{noopJob(rareApp, noop)}
	for i := range historyJobs {
		jobs = append(jobs, noopJob(benchApp, jobName(i)))
	}
	if err := j.apply(ctx, jobs...); err != nil {
		return nil, err
	}
	if err := storeRareRuns(ctx, j); err != nil {
		return nil, err
	}
	if err := j.startWorkers(ctx, benchApp, 3, a.handle); err != nil {
		return nil, err
	}
	a.bulkBegan = time.Now()
	if err := inBatches(runs, func(first, count int) error { return a.submit(ctx, j, first, count) }); err != nil {
		return nil, err
	}
	if err := until(ctx, "every run to start", func() bool { return a.started.Load() >= int64(runs) }); err != nil {
		return nil, err
	}
	return a, until(ctx, "every run to be recorded", func() bool {
		n, _ := j.recorded(ctx, job.Succeeded, job.Failed)
		return n >= runs
	})
}

// storeRareRuns makes a few runs in an app of their own, and a few of one job that are cancelled.
func storeRareRuns(ctx context.Context, j *jetjobSystem) error {
	if err := j.startWorkers(ctx, rareApp, 1, func(int, *worker.Run[arguments]) error { return nil }); err != nil {
		return err
	}
	for range rareRuns {
		receipts, err := j.client.TriggerMany(ctx, []job.Trigger{{App: rareApp, Job: noop}, {App: benchApp, Job: noop}})
		if err != nil {
			return err
		}
		_, awaitErr := j.client.Await(ctx, receipts[0].Run)
		_, cancelErr := j.client.Cancel(ctx, receipts[1].Run) // its app has no worker yet
		if err := cmp.Or(awaitErr, cancelErr); err != nil {
			return err
		}
	}
	return nil
}

// submit keeps the backlog short, because it is history that is measured here.
func (a *archive) submit(ctx context.Context, j *jetjobSystem, first, count int) error {
	if err := until(ctx, "the workers to catch up", func() bool { return int64(first)-a.started.Load() < 50_000 }); err != nil {
		return err
	}
	batch := make([]job.Trigger, count)
	for i := range batch {
		batch[i] = job.Trigger{App: benchApp, Job: jobName((first + i) % historyJobs), Params: params(first + i)}
	}
	receipts, err := j.client.TriggerMany(ctx, batch)
	if err != nil {
		return err
	}
	keep := func(i int, id *int64) bool {
		here := first <= i && i < first+count
		if here {
			*id = receipts[i-first].Run
		}
		return here
	}
	keep(historyJobs/2, &a.early)
	keep(a.runs-1, &a.last)
	if keep(a.runs/2, &a.middle) {
		a.halfTime = time.Now().Add(time.Millisecond) // times are stored in whole milliseconds
	}
	return nil
}

// handle is the handler of the worker that has this number.
func (a *archive) handle(number int, run *worker.Run[arguments]) error {
	if run.Job == tickJob {
		a.lastTick.Store(run.ScheduledAt.Unix())
		return nil
	}
	if a.started.Add(1); number == 0 {
		a.onFirstWorker.Add(1)
	}
	if (run.Params.Job+1)%failEvery == 0 {
		return errPlanned
	}
	return nil
}

func (a *archive) failuresOfFirstJob() (n int) {
	for i := 0; i < a.runs; i += historyJobs {
		if (i+1)%failEvery == 0 {
			n++
		}
	}
	return n
}
