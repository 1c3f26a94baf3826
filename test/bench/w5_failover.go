package main

import (
	"cmp"
	"context"
	"os"
	"syscall"
	"time"
)

const longestGap metric = "longest gap between starts, ms"

var failover = workload{"w5", "failover, with jobs that fire every second", func(o *options) []scenario {
	n := cmp.Or(o.size, 100)
	with := func(name string, l layout, signal syscall.Signal, gap float64, systems ...string) scenario {
		return scenario{
			name: count(n, "jobs, "+name), size: n, systems: systems, layout: l,
			run:     func(ctx context.Context, t *trial) ([]figure, error) { return measureFailover(ctx, t, signal) },
			targets: []target{under(longestGap, gap), none(missed), none(doubled)},
		}
	}
	return []scenario{
		with("leader killed, store stays up", externalNATS, syscall.SIGKILL, 3000, jetjobName, riverName),
		with("clean handover", externalNATS, syscall.SIGTERM, 2000, jetjobName),
		with("leader killed with its cluster node", embeddedCluster, syscall.SIGKILL, 12_000, jetjobName),
	}
}}

// A redundant system can keep a standby.
type redundant interface {
	// fireWithStandby makes the log's jobs fire every second, and gives the process that leads.
	fireWithStandby(context.Context, *fireLog) (leader *os.Process, err error)
}

// measureFailover signals the leader halfway between two fires. The window has three fires of
// each job before that, and 25 after.
func measureFailover(ctx context.Context, t *trial, signal syscall.Signal) ([]figure, error) {
	fires := newFireLog(t.n)
	leader, err := t.system.(redundant).fireWithStandby(ctx, fires)
	if err != nil {
		return nil, err
	}
	w := nextWindow(3 + cmp.Or(t.seconds, 25))
	if err := sleepUntil(ctx, time.Unix(w.from+2, 5e8)); err != nil {
		return nil, err
	}
	if err := leader.Signal(signal); err != nil {
		return nil, err
	}
	if err := sleepUntil(ctx, time.Unix(w.to, 0)); err != nil {
		return nil, err
	}
	return append([]figure{{longestGap, milliseconds(fires.longestGap(time.Now()))}}, fires.counts(w)...), nil
}

func (j *jetjobSystem) fireWithStandby(ctx context.Context, fires *fireLog) (*os.Process, error) {
	if err := j.Work(ctx, fires.note); err != nil {
		return nil, err
	}
	if err := j.Schedule(ctx, fires.jobs, everySecond); err != nil {
		return nil, err
	}
	if err := fires.awaitFirst(ctx); err != nil {
		return nil, err
	}
	leader, err := j.leader(ctx)
	if err != nil {
		return nil, err
	}
	return leader.running, nil
}

func (r *riverSystem) fireWithStandby(ctx context.Context, fires *fireLog) (*os.Process, error) {
	leader, err := r.startNode(ctx, fires)
	if err != nil {
		return nil, err
	}
	if err := fires.awaitFirst(ctx); err != nil {
		return nil, err
	}
	_, err = r.startNode(ctx, fires)
	return leader, err
}
