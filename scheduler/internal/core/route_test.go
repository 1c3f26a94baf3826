package core_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects/job"
)

// routed runs job j a number of times, one after the other, and says where.
func (r *rig) routed(times int) []string {
	before := len(r.oracle.witness)
	for range times {
		r.trigger()
		r.advance(50 * time.Millisecond)
	}
	return seen(r, workerName)[before:]
}

func TestRoutes(t *testing.T) {
	even := map[string]int{"a": 4, "b": 4, "c": 4}
	for route, want := range map[string]map[string]int{
		"first": {"a": 12}, "failover": {"a": 12}, "busyover": {"a": 12}, "last": {"c": 12},
		"round_robin": even, "least_frequent": even, "least_recent": even, "broadcast": {"a": 12, "b": 12, "c": 12},
		"first, workers: [c, a]": {"c": 12}, "last, workers: [c, a]": {"a": 12},
	} {
		t.Run(route, func(t *testing.T) {
			r := newRig(t, "b", "c", "a")
			r.apply("route: " + route)
			assert.Equal(t, want, tally(r.routed(12)))
		})
	}
}

func TestRandomIsEven(t *testing.T) {
	r := newRig(t, "a", "b", "c")
	r.apply("route: random")
	counts := tally(r.routed(600))
	for _, name := range []string{"a", "b", "c"} {
		assert.InDelta(t, 200, counts[name], 40)
	}
}

func TestRoundRobinGoesOnAfterARestart(t *testing.T) {
	r := newRig(t, "a", "b", "c")
	r.apply("route: round_robin")
	for range 3 {
		r.routed(1)
		r.outage(0)
		r.advance(2 * time.Second)
	}
	assert.Len(t, tally(seen(r, workerName)), 3)
}

func TestANewcomerDoesNotTakeEveryRun(t *testing.T) {
	r := newRig(t, "a", "b")
	r.apply("route: least_frequent")
	r.routed(20)
	r.startWorker("a", "c", 8)
	r.advance(time.Second)
	assert.Equal(t, map[string]int{"a": 2, "b": 2, "c": 2}, tally(r.routed(6)))
}

func TestHashMovesOnlyTheKeysOfAWorkerThatLeft(t *testing.T) {
	r := newRig(t, "a", "b", "c")
	r.apply("route: hash")
	assert.Len(t, tally(r.routed(5)), 1)
	owners := func() []string {
		for i := range 60 {
			r.submit(job.Trigger{RouteKey: fmt.Sprint("customer-", i)})
		}
		r.advance(5 * time.Second)
		all := seen(r, workerName)
		return all[len(all)-60:]
	}
	before := owners()
	require.Len(t, tally(before), 3)
	r.workers[1].kill()
	for i, now := range owners() {
		assert.Equal(t, before[i] != "b", now == before[i])
	}
	r.startWorker("a", "b", 8)
	r.advance(time.Second)
	assert.Equal(t, before, owners())
}

func TestBusyoverWaitsWhenAllAreBusy(t *testing.T) {
	r := newRig(t, "a", "b")
	r.apply("route: busyover, overlap: allow")
	r.trigger(`{"takes":9000}`)
	r.trigger(`{"takes":5000}`)
	r.advance(time.Second)
	r.outage(0)
	third := r.trigger()
	r.advance(2 * time.Second)
	assert.Equal(t, "waiting: every worker is already running this job", r.state(third))
	r.advance(3 * time.Second)
	assert.Equal(t, []string{"a", "b", "b"}, seen(r, workerName))
}

func TestPoolSpreadsShardsByFreeSlots(t *testing.T) {
	r := newRig(t, "a", "b", "c")
	r.startWorker("a", "big", 10)
	r.apply("shards: 10, params: {takes: 1000}")
	r.trigger()
	r.advance(500 * time.Millisecond)
	assert.Equal(t, map[string]int{"a": 2, "b": 2, "c": 2, "big": 4}, tally(seen(r, workerName)))
	assert.Len(t, tally(seen(r, func(e *execution) [2]int { return [2]int{e.Shard, e.Shards} })), 10)
}

func TestADeadOrFrozenWorkerCostsOnlySeconds(t *testing.T) {
	for _, route := range job.Routes {
		for name, fault := range map[string]func(*simWorker){"dead": (*simWorker).kill, "frozen": func(w *simWorker) { w.freeze(ms(time.Hour)) }} {
			t.Run(string(route)+"/"+name, func(t *testing.T) {
				r := newRig(t, "a", "b", "c")
				r.apply("overlap: allow, route: " + string(route))
				fault(r.workers[0])
				fault(r.workers[2])
				ids := r.submit(make([]job.Trigger, 6)...)
				r.advance(6 * time.Second)
				for _, id := range ids {
					assert.Equal(t, "succeeded", r.state(id))
				}
			})
		}
	}
}

func TestAWaitingRunSaysWhichNeedIsUnmet(t *testing.T) {
	r := newRig(t)
	r.startWorker("a", "w", 1, func(w *simWorker) {
		w.beat.Handlers, w.beat.Labels = []string{"work", "mail"}, map[string]string{"zone": "us"}
	})
	r.startWorker("b", "elsewhere", 1, func(w *simWorker) { w.beat.Handlers = []string{"settle"} })
	r.apply("name: h, handler: settle", "name: l, labels: {zone: eu}", "name: p, workers: [x, y]", "overlap: allow, params: {takes: 5000}")
	ids := r.submit(job.Trigger{Job: "h"}, job.Trigger{Job: "l"}, job.Trigger{Job: "p"}, job.Trigger{}, job.Trigger{})
	r.advance(time.Second)
	assert.Equal(t, "waiting: no live worker has handler settle; they have mail, work", r.state(ids[0]))
	assert.Equal(t, "waiting: no live worker with the handler has the labels zone=eu", r.state(ids[1]))
	assert.Equal(t, "waiting: none of the workers that it is pinned to can take it: x, y", r.state(ids[2]))
	assert.Equal(t, "waiting: waiting for a free slot", r.state(ids[4]))

	r.startWorker("a", "y", 8, func(w *simWorker) {
		w.beat.Handlers, w.beat.Labels = []string{"work", "settle"}, map[string]string{"zone": "eu"}
	})
	r.advance(time.Second)
	assert.Equal(t, []string{"w", "y", "y", "y", "y"}, seen(r, workerName))
}

func TestTheNarrowestPinWins(t *testing.T) {
	r := newRig(t, "a", "b", "c")
	r.apply("", "name: pinned, workers: [b]")
	do(r, (*core.Leader).SaveApp, core.SaveApp{Spec: job.AppSpec{Name: "a", Workers: []string{"c"}}})
	for _, trigger := range []job.Trigger{{}, {Job: "pinned"}, {Job: "pinned", Workers: []string{"a"}}} {
		r.submit(trigger)
		r.advance(time.Second)
	}
	assert.Equal(t, []string{"c", "b", "a"}, seen(r, workerName))
}

func TestADrainedWorkerFinishesAndTakesNothingNew(t *testing.T) {
	r := newRig(t, "a", "b")
	r.apply("route: first, overlap: allow")
	long := r.trigger(`{"takes":10000}`)
	r.advance(time.Second)
	drained := do(r, (*core.Leader).Drain, core.Drain{Worker: "a"})
	assert.Equal(t, job.WorkerDraining, drained[0].State)
	assert.Equal(t, []string{"b"}, r.routed(1))
	r.advance(10 * time.Second)
	assert.Equal(t, "succeeded", r.state(long))
	workers := do(r, (*core.Leader).Workers, "")
	assert.False(t, slices.ContainsFunc(workers, func(w job.WorkerInfo) bool { return w.Name == "a" }))
	assert.Len(t, workers, 1)
}
