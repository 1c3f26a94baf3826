package main

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/jetjob/jetjob/worker"
)

const slotsBusy metric = "slots busy, %"

var slotBound = workload{"slots", "runs that take 100 ms, and so are bound by slots", func(o *options) []scenario {
	return atSizes(o, "slots", []int{100, 1000}, measureSlots, atLeast(slotsBusy, 90))
}}

func measureSlots(ctx context.Context, t *trial) ([]figure, error) {
	const takes, runsPerSlot = 100 * time.Millisecond, 50
	var started atomic.Int64
	err := t.jetjob().startFleet(ctx, worker.Config{App: benchApp, Slots: t.n}, 1, func(int, *worker.Run[arguments]) error {
		started.Add(1)
		time.Sleep(takes)
		return nil
	})
	if err != nil {
		return nil, err
	}
	runs := t.n * runsPerSlot
	figures, err := t.timeRuns(ctx, runs, &started, func() error { return t.SubmitMany(ctx, runs, time.Time{}) })
	if err != nil {
		return nil, err
	}
	return append(figures, figure{slotsBusy, 100 * figures[0].Value * takes.Seconds() / float64(t.n)}), nil
}
