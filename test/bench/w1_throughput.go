package main

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"
)

var throughput = workload{"w1", "throughput", func(o *options) []scenario {
	return throughputOf(o, oneNode, systemNames, timesRiver(runsPerSecond, 5), shareOfRiver(cpuPerRun, 0.25))
}}

var clusterThroughput = workload{"w1-cluster", "throughput with three replicas, beside River on one node", func(o *options) []scenario {
	return throughputOf(o, embeddedCluster, []string{jetjobName, riverName}, timesRiver(runsPerSecond, 1.5))
}}

func throughputOf(o *options, l layout, systems []string, targets ...target) []scenario {
	n := cmp.Or(o.size, 100_000)
	return []scenario{{
		name: count(n, "runs"), size: n, systems: systems, layout: l, run: measureThroughput,
		targets: targets,
	}}
}

// measureThroughput submits runs while working them. The clock runs from the first submit until
// the last completion is recorded.
func measureThroughput(ctx context.Context, t *trial) ([]figure, error) {
	var started atomic.Int64
	if err := cmp.Or(t.Work(ctx, func(int, time.Time) { started.Add(1) }), sleep(ctx, time.Second)); err != nil {
		return nil, err
	}
	return t.timeRuns(ctx, t.n, &started, func() error { return t.SubmitMany(ctx, t.n, time.Time{}) })
}

// timeRuns measures from the call of submit until n runs are recorded as completed. The rate is the first figure.
// started counts the calls of the handler, or is nil if that runs in another process.
func (t *trial) timeRuns(ctx context.Context, n int, started *atomic.Int64, submit func() error) ([]figure, error) {
	m, err := t.startMeter()
	if err != nil {
		return nil, err
	}
	begin := time.Now()
	if err := submit(); err != nil {
		return nil, err
	}
	// Counting costs the servers something, so it begins only when the count can be full.
	if err := until(ctx, "every run to start", func() bool { return started == nil || started.Load() >= int64(n) }); err != nil {
		return nil, err
	}
	var elapsed time.Duration
	var countErr error
	err = until(ctx, "every run to be recorded", func() bool {
		var done int
		elapsed = time.Since(begin)
		done, countErr = t.Completed(ctx)
		// A peer counts what it had when asked. jetjob's count may wait for its index, and take in more meanwhile.
		if _, mayWait := t.system.(*jetjobSystem); mayWait {
			elapsed = time.Since(begin)
		}
		return countErr != nil || done >= n
	})
	if err := cmp.Or(countErr, err); err != nil {
		return nil, err
	}
	used, err := m.stop()
	return append([]figure{{runsPerSecond, float64(n) / elapsed.Seconds()}}, used.perRun(n)...), err
}
