package main

import (
	"context"
	"log/slog"
	"os"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

type riverSystem struct {
	postgres *process
	address  string
	pool     *pgxpool.Pool
	client   *river.Client[pgx.Tx]
}

// Kind implements river.JobArgs.
func (arguments) Kind() string { return "noop" }

// wholeSeconds is the schedule "* * * * * *".
type wholeSeconds struct{}

func (wholeSeconds) Next(t time.Time) time.Time { return t.Truncate(time.Second).Add(time.Second) }

func startRiver(ctx context.Context, t *trial, _ layout) (system, error) {
	postgres, address, err := startPostgres(ctx, t)
	if err != nil {
		return nil, err
	}
	r, err := connectRiver(ctx, address)
	if err != nil {
		return nil, err
	}
	r.postgres = postgres
	migrator, err := rivermigrate.New(riverpgxv5.New(r.pool), &rivermigrate.Config{Logger: warnings()})
	if err != nil {
		return nil, err
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return r, err
}

func connectRiver(ctx context.Context, address string) (*riverSystem, error) {
	pool, err := pgxpool.New(ctx, "postgres://bench@"+address+"/postgres?sslmode=disable&pool_max_conns=50")
	return &riverSystem{address: address, pool: pool}, err
}

func warnings() *slog.Logger {
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
}

func (r *riverSystem) Servers() []*process { return []*process{r.postgres} }

func (r *riverSystem) Work(ctx context.Context, h handler) (err error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, j *river.Job[arguments]) error {
		h(j.Args.Job, j.ScheduledAt)
		return nil
	}))
	// The intervals are those of "river bench". Its 2,000 workers measured slower than the most that River allows.
	r.client, err = river.NewClient(riverpgxv5.New(r.pool), &river.Config{
		FetchCooldown:     2 * time.Millisecond,
		FetchPollInterval: 20 * time.Millisecond,
		Logger:            warnings(),
		Queues:            map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: river.QueueNumWorkersMax}},
		Workers:           workers,
	})
	if err != nil {
		return err
	}
	return r.client.Start(ctx)
}

func (r *riverSystem) Submit(ctx context.Context, i int) error {
	_, err := r.client.Insert(ctx, arguments{i, padding}, nil)
	return err
}

func (r *riverSystem) SubmitMany(ctx context.Context, n int, at time.Time) error {
	opts := &river.InsertOpts{ScheduledAt: at}
	return inBatches(n, func(first, count int) error {
		batch := make([]river.InsertManyParams, count)
		for i := range batch {
			batch[i] = river.InsertManyParams{Args: arguments{first + i, padding}, InsertOpts: opts}
		}
		_, err := r.client.InsertManyFast(ctx, batch)
		return err
	})
}

func (r *riverSystem) Schedule(_ context.Context, n int, c cadence) error {
	var schedule river.PeriodicSchedule = wholeSeconds{}
	if c == daily {
		schedule = river.PeriodicInterval(24 * time.Hour)
	}
	jobs := make([]*river.PeriodicJob, n)
	for i := range jobs {
		jobs[i] = river.NewPeriodicJob(schedule, func() (river.JobArgs, *river.InsertOpts) { return arguments{i, padding}, nil }, nil)
	}
	_, err := r.client.PeriodicJobs().AddManySafely(jobs)
	return err
}

func (r *riverSystem) Completed(ctx context.Context) (n int, err error) {
	err = r.pool.QueryRow(ctx, "SELECT count(*) FROM river_job WHERE state = 'completed'").Scan(&n)
	return n, err
}
