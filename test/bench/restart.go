package main

import (
	"context"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/jetjob/jetjob/worker"
)

const tickJob = "tick"

// restart signals the scheduler, starts it again on a whole second, at which tickJob is due, and waits
// for that fire. The handler keeps the job's latest due second in lastTick.
func (t *trial) restart(ctx context.Context, lastTick *atomic.Int64, by syscall.Signal) (launched time.Time, err error) {
	scheduler, tick := t.Servers()[0], scheduledJobs(1, everySecond)[0]
	tick.Name = tickJob
	if err := t.jetjob().apply(ctx, tick); err != nil {
		return launched, err
	}
	if err := until(ctx, "the first fire", func() bool { return lastTick.Load() != 0 }); err != nil {
		return launched, err
	}
	if err := scheduler.running.Signal(by); err != nil {
		return launched, err
	}
	if err := until(ctx, "the scheduler to end", scheduler.gone); err != nil {
		return launched, err
	}
	due := time.Now().Truncate(time.Second).Add(time.Second)
	if err := sleepUntil(ctx, due); err != nil {
		return launched, err
	}
	launched = time.Now()
	if err := scheduler.launch(t.folder); err != nil {
		return launched, err
	}
	return launched, until(ctx, "a fire after the restart", func() bool { return lastTick.Load() >= due.Unix() })
}

var holdingTargets = []target{under(schedulerPeak, 1536), under(restartedPeak, 1536), under(restartToFire, 10_000)}

// measureHolding has store give the scheduler t.n things to hold, none of them due, and then restarts it.
func (t *trial) measureHolding(ctx context.Context, store func() error) ([]figure, error) {
	var lastTick atomic.Int64
	err := t.jetjob().startWorkers(ctx, benchApp, 1, func(_ int, run *worker.Run[arguments]) error {
		lastTick.Store(run.ScheduledAt.Unix())
		return nil
	})
	if err != nil {
		return nil, err
	}
	storing, err := t.measure(store)
	if err != nil {
		return nil, err
	}
	_, peak, err := t.Servers()[0].memory()
	if err != nil {
		return nil, err
	}
	launched, err := t.restart(ctx, &lastTick, syscall.SIGKILL)
	if err != nil {
		return nil, err
	}
	toFire := time.Since(launched)
	restarting, _, err := readProcess(t.Servers()[0].running.Pid)
	if err != nil {
		return nil, err
	}
	// What a new leader does in the background belongs to its peak.
	t.name += "-restarted"
	if _, err := t.measure(func() error { return sleep(ctx, 5*time.Second) }); err != nil {
		return nil, err
	}
	_, peakAfter, err := t.Servers()[0].memory()
	return []figure{
		{"storing, ms", milliseconds(storing.elapsed)},
		{"scheduler's CPU to store one, µs", float64(storing.serverCPU.Microseconds()) / float64(t.n)},
		{schedulerPeak, mebibytes(peak)},
		{restartToFire, milliseconds(toFire)},
		{"scheduler's CPU until then, ms", milliseconds(restarting.cpu)},
		{restartedPeak, mebibytes(peakAfter)},
	}, err
}
