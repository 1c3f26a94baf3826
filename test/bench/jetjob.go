package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"slices"
	"strconv"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

const (
	benchApp = "bench"
	noop     = "noop" // the handler, and the job that takes submitted runs
)

// jetjobSystem uses only what any user has: the client, the SDK and the scheduler's binary.
type jetjobSystem struct {
	*deployment
	client *client.Client
}

func startJetjob(ctx context.Context, t *trial, l layout) (system, error) {
	d, err := deploy(ctx, t, l)
	if err != nil {
		return nil, err
	}
	leader, err := d.leader(ctx)
	if err != nil {
		return nil, err
	}
	j := &jetjobSystem{deployment: d, client: leader.client}
	return j, j.apply(ctx, noopJob(benchApp, noop))
}

// jetjob is the system of a scenario that no peer runs.
func (t *trial) jetjob() *jetjobSystem { return t.system.(*jetjobSystem) }

func noopJob(app, name string) *job.Spec {
	return &job.Spec{App: app, Name: name, Handler: noop, Overlap: job.OverlapAllow}
}

func jobName(i int) string { return "job-" + strconv.Itoa(i) }

// params is arguments as JSON.
func params(i int) json.RawMessage {
	p := strconv.AppendInt(append(make([]byte, 0, 112), `{"job":`...), int64(i), 10)
	return append(append(append(p, `,"pad":"`...), padding...), `"}`...)
}

func (j *jetjobSystem) apply(ctx context.Context, jobs ...*job.Spec) error {
	for some := range slices.Chunk(jobs, 50_000) {
		if _, err := j.client.Apply(ctx, api.Apply{Jobs: some}); err != nil {
			return err
		}
	}
	return nil
}

func (j *jetjobSystem) Work(ctx context.Context, h handler) error {
	return j.startWorkers(ctx, benchApp, 1, func(_ int, run *worker.Run[arguments]) error {
		h(run.Params.Job, run.ScheduledAt)
		return nil
	})
}

func workerName(app string, i int) string { return fmt.Sprintf("%s-%d", app, i) }

// startWorkers starts n workers with the default settings.
func (j *jetjobSystem) startWorkers(ctx context.Context, app string, n int, fn func(number int, run *worker.Run[arguments]) error) error {
	return j.startFleet(ctx, worker.Config{App: app}, n, fn)
}

// startFleet returns once the scheduler knows all n workers.
func (j *jetjobSystem) startFleet(ctx context.Context, config worker.Config, n int, fn func(number int, run *worker.Run[arguments]) error) error {
	if config.URL = j.natsURL; j.nats == nil {
		credential, err := j.client.WorkerToken(ctx, config.App)
		if err != nil {
			return err
		}
		config.Token = credential.Token
	}
	for i := range n {
		config.Name = workerName(config.App, i)
		w, err := worker.New(config, worker.Func(noop, func(_ context.Context, run *worker.Run[arguments]) error { return fn(i, run) }))
		if err != nil {
			return err
		}
		go func() {
			if err := w.Run(ctx); ctx.Err() == nil {
				log.Fatal("bench: a worker has stopped: ", err)
			}
		}()
	}
	return j.awaitWorkers(ctx, config.App, n)
}

func (j *jetjobSystem) awaitWorkers(ctx context.Context, app string, n int) error {
	return until(ctx, "the workers to register", func() bool {
		known, _ := j.client.App(ctx, app)
		return known.LiveWorkers == n
	})
}

func (j *jetjobSystem) Submit(ctx context.Context, i int) error {
	_, err := j.client.Trigger(ctx, job.Trigger{App: benchApp, Job: noop, Params: params(i)})
	return err
}

func (j *jetjobSystem) SubmitMany(ctx context.Context, n int, at time.Time) error {
	return j.submitTo(ctx, n, at, func(int) string { return noop })
}

func (j *jetjobSystem) submitTo(ctx context.Context, n int, at time.Time, jobOf func(run int) string) error {
	return inBatches(n, func(first, count int) error {
		batch := make([]job.Trigger, count)
		for i := range batch {
			batch[i] = job.Trigger{App: benchApp, Job: jobOf(first + i), Params: params(first + i), At: at}
		}
		_, err := j.client.TriggerMany(ctx, batch)
		return err
	})
}

func (j *jetjobSystem) Schedule(ctx context.Context, n int, c cadence) error {
	return j.apply(ctx, scheduledJobs(n, c)...)
}

func scheduledJobs(n int, c cadence) []*job.Spec {
	farHour := time.Now().UTC().Add(12 * time.Hour).Hour()
	jobs := make([]*job.Spec, n)
	for i := range jobs {
		jobs[i] = noopJob(benchApp, jobName(i))
		jobs[i].Params, jobs[i].Schedule = params(i), &job.Schedule{Cron: "* * * * * ?"}
		if c == daily {
			jobs[i].Schedule.Cron = fmt.Sprintf("%d %d * * *", i%60, farHour)
		}
	}
	return jobs
}

func (j *jetjobSystem) Completed(ctx context.Context) (int, error) {
	return j.recorded(ctx, job.Succeeded)
}

// recorded counts the runs that history has with these statuses.
func (j *jetjobSystem) recorded(ctx context.Context, statuses ...job.Status) (n int, err error) {
	days, err := j.client.Days(ctx, api.DayQuery{App: benchApp})
	for _, day := range days {
		for _, status := range statuses {
			n += int(day.Counts[status])
		}
	}
	return n, err
}
