package main

import (
	"context"
	"slices"
	"strconv"
)

var manyJobs = workload{"jobs", "memory and restart with many daily jobs", func(o *options) []scenario {
	alike := atSizes(o, "jobs", []int{100_000, 1_000_000}, func(ctx context.Context, t *trial) ([]figure, error) {
		return t.measureHolding(ctx, func() error { return t.Schedule(ctx, t.n, daily) })
	}, holdingTargets...)
	// The scheduler shares what jobs have in common, which this case denies it.
	unlike := atSizes(o, "jobs with an owner each", []int{1_000_000}, func(ctx context.Context, t *trial) ([]figure, error) {
		return t.measureHolding(ctx, func() error {
			jobs := scheduledJobs(t.n, daily)
			for i, spec := range jobs {
				spec.Owner = "owner-" + strconv.Itoa(i)
			}
			return t.jetjob().apply(ctx, jobs...)
		})
	}, holdingTargets...)
	return slices.Concat(alike, unlike)
}}
