package main

import (
	"cmp"
	"context"
	"time"
)

var idle = workload{"idle", "cost while nothing is due", func(o *options) []scenario {
	n := cmp.Or(o.size, 10_000)
	return []scenario{{name: count(n, "daily jobs"), size: n, systems: systemNames, run: measureIdle, targets: []target{under(cpuLoad, 1)}}}
}}

func measureIdle(ctx context.Context, t *trial) ([]figure, error) {
	if err := t.Work(ctx, func(int, time.Time) {}); err != nil {
		return nil, err
	}
	if err := cmp.Or(t.Schedule(ctx, t.n, daily), sleep(ctx, 5*time.Second)); err != nil {
		return nil, err
	}
	used, err := t.measure(func() error { return sleep(ctx, time.Duration(cmp.Or(t.seconds, 20))*time.Second) })
	return []figure{used.load(), used.memory()}, err
}
