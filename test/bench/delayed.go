package main

import (
	"context"
	"time"
)

var delayed = workload{"delayed", "memory and restart with many triggers held until tomorrow", func(o *options) []scenario {
	return atSizes(o, "triggers", []int{100_000, 1_000_000}, func(ctx context.Context, t *trial) ([]figure, error) {
		return t.measureHolding(ctx, func() error { return t.SubmitMany(ctx, t.n, time.Now().Add(24*time.Hour)) })
	}, holdingTargets...)
}}
