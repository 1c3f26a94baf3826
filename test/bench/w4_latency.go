package main

import (
	"cmp"
	"context"
	"time"
)

var latency = workload{"w4", "latency from submit to start", func(o *options) []scenario {
	n := cmp.Or(o.size, 200)
	return []scenario{{name: count(n, "samples"), size: n, systems: systemNames, run: measureLatency, targets: []target{shareOfRiver(p50, 2.0/3), belowBothPeers(p99)}}}
}}

// measureLatency submits one run at a time to an idle system, and pauses after each has started.
func measureLatency(ctx context.Context, t *trial) ([]figure, error) {
	started := make(chan time.Time, 1)
	if err := cmp.Or(t.Work(ctx, func(int, time.Time) { started <- time.Now() }), sleep(ctx, time.Second)); err != nil {
		return nil, err
	}
	m, err := t.startMeter()
	if err != nil {
		return nil, err
	}
	samples := make([]time.Duration, t.n)
	for i := range samples {
		begin := time.Now()
		if err := t.Submit(ctx, i); err != nil {
			return nil, err
		}
		select {
		case start := <-started:
			samples[i] = start.Sub(begin)
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		time.Sleep(50 * time.Millisecond)
	}
	used, err := m.stop()
	return append(percentiles(samples), used.load()), err
}
