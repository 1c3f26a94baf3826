package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

const (
	linesPerSecond        = 100_000
	linesLost      metric = "lines lost"
	linesRead      metric = "lines/s read back"
)

var logLines = workload{"logs", "one run that logs 100,000 lines a second, followed and then read back", func(o *options) []scenario {
	return atSizes(o, "lines", []int{50_000, 500_000}, measureLogs, none(linesLost), under(p99, 1000), atLeast(linesRead, linesPerSecond))
}}

func measureLogs(ctx context.Context, t *trial) ([]figure, error) {
	j := t.jetjob()
	err := j.startWorkers(ctx, benchApp, 1, func(_ int, run *worker.Run[arguments]) error {
		for i, begin := 0, time.Now(); i < t.n; i++ {
			if i%1000 == 0 {
				time.Sleep(time.Until(begin.Add(time.Duration(i) * time.Second / linesPerSecond)))
			}
			run.Log.Info(padding)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var run *job.Run
	var lags []time.Duration
	read := func(q api.LogQuery) error {
		lags = make([]time.Duration, 0, t.n)
		for line, err := range j.client.Logs(ctx, run.ID, q) {
			if err != nil {
				return fmt.Errorf("reading the log: %w", err)
			}
			if line.Text == padding {
				lags = append(lags, time.Since(line.At))
			}
		}
		return nil
	}
	following, err := t.measure(func() (err error) {
		if run, err = j.client.Trigger(ctx, job.Trigger{App: benchApp, Job: noop}); err != nil {
			return err
		}
		return read(api.LogQuery{Follow: true})
	})
	followed := lags
	if err != nil {
		return nil, err
	}
	t.name += "-reading"
	reading, err := t.measure(func() error { return read(api.LogQuery{}) })
	perLine := func(u usage) float64 { return float64(u.cpu.Microseconds()) / float64(t.n) }
	return append(percentiles(followed),
		figure{linesLost, float64(cmp.Or(t.n-len(followed), t.n-len(lags)))},
		figure{"CPU per line written and followed, µs", perLine(following)},
		figure{linesRead, float64(t.n) / reading.elapsed.Seconds()},
		figure{"CPU per line read back, µs", perLine(reading)},
		following.memory(),
	), err
}
