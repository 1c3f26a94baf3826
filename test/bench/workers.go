package main

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/jetjob/jetjob/worker"
)

var manyWorkers = workload{"workers", "many workers of one app, with 16 slots each", func(o *options) []scenario {
	return atSizes(o, "workers", []int{100, 1000}, measureWorkers)
}}

func measureWorkers(ctx context.Context, t *trial) ([]figure, error) {
	const runs = 100_000
	var started atomic.Int64
	name := t.name // each phase has profiles of its own
	t.name = name + "-joining"
	joining, err := t.measure(func() error {
		return t.jetjob().startFleet(ctx, worker.Config{App: benchApp, Slots: 16}, t.n, func(int, *worker.Run[arguments]) error {
			started.Add(1)
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	t.name = name + "-idle"
	idling, err := t.measure(func() error { return sleep(ctx, 5*time.Second) })
	if err != nil {
		return nil, err
	}
	t.name = name + "-working"
	figures, err := t.timeRuns(ctx, runs, &started, func() error { return t.SubmitMany(ctx, runs, time.Time{}) })
	return append(figures, figure{"scheduler's CPU for one to join, µs", float64(joining.serverCPU.Microseconds()) / float64(t.n)}, idling.idleLoad()), err
}
