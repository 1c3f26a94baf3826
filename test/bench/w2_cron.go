package main

import (
	"cmp"
	"context"
	"slices"
	"time"
)

var cronLag = workload{"w2", "lag of jobs that fire every second", func(o *options) []scenario {
	at := func(n int, targets []target, systems ...string) scenario {
		return scenario{name: count(n, "jobs"), size: n, systems: systems, run: measureCronLag, targets: targets}
	}
	if o.size != 0 {
		return []scenario{at(o.size, onTime, systemNames...)}
	}
	return []scenario{
		at(5000, []target{none(missed), none(doubled), shareOfRiver(p99, 0.2)}, systemNames...),
		at(10_000, nil, riverName), at(30_000, onTime, jetjobName), at(50_000, onTime, jetjobName),
	}
}}

var onTime = []target{none(missed), none(doubled), under(p99, 1000)}

func measureCronLag(ctx context.Context, t *trial) ([]figure, error) {
	fires := newFireLog(t.n)
	if err := t.Work(ctx, fires.note); err != nil {
		return nil, err
	}
	if err := t.Schedule(ctx, t.n, everySecond); err != nil {
		return nil, err
	}
	return t.watchFires(ctx, fires, cmp.Or(t.seconds, 20))
}

func (t *trial) watchFires(ctx context.Context, fires *fireLog, seconds int) ([]figure, error) {
	if err := fires.awaitFirst(ctx); err != nil {
		return nil, err
	}
	w := nextWindow(seconds)
	if err := sleepUntil(ctx, time.Unix(w.from, 0)); err != nil {
		return nil, err
	}
	m, err := t.startMeter()
	if err != nil {
		return nil, err
	}
	if err := sleepUntil(ctx, time.Unix(w.to, 0)); err != nil {
		return nil, err
	}
	if err := fires.awaitLast(ctx, w); err != nil {
		return nil, err
	}
	counts, ran := fires.counts(w), fires.ran(w)
	used, err := m.stop()
	return slices.Concat(counts, fires.lags(w), used.perRun(ran)), err
}
