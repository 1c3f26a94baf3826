package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"
)

var burst = workload{"w3", "stored runs that fall due at one instant", func(o *options) []scenario {
	n := cmp.Or(o.size, 100_000)
	return []scenario{{name: count(n, "runs"), size: n, systems: systemNames, run: measureBurst, targets: []target{none(missed), none(doubled), shareOfRiver(slowest, 0.25)}}}
}}

// measureBurst times each run from the due instant to its start. One that takes a minute is missed.
func measureBurst(ctx context.Context, t *trial) ([]figure, error) {
	fires := newFireLog(t.n)
	due := time.Now().Add(t.lead + time.Second).Truncate(time.Second)
	w := window{due.Unix(), due.Unix() + 1}
	if err := t.Work(ctx, func(i int, _ time.Time) { fires.note(i, due) }); err != nil {
		return nil, err
	}
	if err := t.SubmitMany(ctx, t.n, due); err != nil {
		return nil, err
	}
	if late := time.Since(due); late > 0 {
		return nil, fmt.Errorf("submitting ended %v after the due instant: raise -lead", late)
	}
	if err := sleepUntil(ctx, due.Add(-20*time.Millisecond)); err != nil {
		return nil, err
	}
	used, err := t.measure(func() error {
		return until(ctx, "the burst", func() bool { return fires.missed(w) == 0 || time.Since(due) > time.Minute })
	})
	return slices.Concat(fires.counts(w), fires.lags(w), []figure{used.memory()}), err
}
