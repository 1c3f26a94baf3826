package main

import "context"

var manyJobs = workload{"jobs", "memory and restart with many daily jobs", func(o *options) []scenario {
	return atSizes(o, "jobs", []int{100_000, 1_000_000}, func(ctx context.Context, t *trial) ([]figure, error) {
		return t.measureHolding(ctx, func() error { return t.Schedule(ctx, t.n, daily) })
	}, holdingTargets...)
}}
