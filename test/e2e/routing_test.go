package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness/witness"
)

// placed runs a job n times, one after another, and returns the workers that ran it.
func (s *site) placed(trigger job.Trigger, n int) (workers []string) {
	s.t.Helper()
	trigger.App = app
	for range n {
		run := s.ends(s.Trigger(trigger), job.Succeeded)
		executions := s.witness.OfRun(run.ID)
		requireAgreement(s.t, executions, run)
		workers = append(workers, each(executions, workerOf)...)
	}
	return workers
}

func TestEveryRoute(t *testing.T) {
	s := embedded(t)
	all := []string{"a", "b", "c"}
	s.worker("a", "--slots=4")
	s.worker("b", "--slots=16")
	s.worker("c", "--slots=4")
	s.Apply(each(job.Routes, func(r job.Route) string { return jobFile(string(r), "overlap: allow, route: "+string(r)) })...)
	route := func(r job.Route, n int) []string { return s.placed(job.Trigger{Job: string(r)}, n) }

	assert.Equal(t, []string{"b", "b"}, route(job.RoutePool, 2))
	assert.Equal(t, []string{"a", "a"}, route(job.RouteFirst, 2))
	assert.Equal(t, []string{"a", "a"}, route(job.RouteFailover, 2))
	assert.Equal(t, []string{"c", "c"}, route(job.RouteLast, 2))
	for _, r := range []job.Route{job.RouteRoundRobin, job.RouteLeastRecent} {
		turns := route(r, 6)
		assert.ElementsMatch(t, all, turns[:3], r)
		assert.Equal(t, turns[:3], turns[3:], r)
	}
	assert.Equal(t, map[string]int{"a": 2, "b": 2, "c": 2}, tally(route(job.RouteLeastFrequent, 6)))
	s.triggerMany(string(job.RouteRandom), 90)
	assert.Len(t, tally(each(s.witness.AwaitEnded(string(job.RouteRandom), 90), workerOf)), 3)

	assert.ElementsMatch(t, all, route(job.RouteBroadcast, 1))
	assert.ElementsMatch(t, []int{0, 1, 2}, each(s.witness.Of(string(job.RouteBroadcast)), shardOf))

	for i := range all {
		s.triggerWith(string(job.RouteBusyover), witness.Params{Gate: "go"})
		assert.Equal(t, all[:i+1], each(s.witness.AwaitStarted(string(job.RouteBusyover), i+1), workerOf))
	}
	fourth := s.trigger(string(job.RouteBusyover))
	s.waits(fourth, job.ReasonBusy)
	s.witness.Open("go")
	s.ends(fourth, job.Succeeded)

	byKey := func() (workers []string) {
		for _, key := range append(strings.Split("klmnopqrstuv", ""), "") {
			workers = append(workers, s.placed(job.Trigger{Job: string(job.RouteHash), RouteKey: key}, 1)...)
		}
		return workers
	}
	before := byKey()
	assert.Greater(t, len(tally(before)), 1)
	s.crash()
	s.placed(job.Trigger{Job: string(job.RouteBroadcast)}, 1)
	s.AwaitWorkers(app, all...)
	assert.Equal(t, before, byKey())
}

func TestRunsWaitForAWorkerThatFitsAndSayWhy(t *testing.T) {
	s := embedded(t)
	s.worker("a", "--label=zone=us")
	s.worker("b")
	s.Apply(`{app: shop, name: exotic, handler: rare}`, jobFile("labelled", "labels: {zone: eu}"), jobFile("pinned", "workers: [c]"), jobFile("free", "route: first"))
	exotic, labelled, pinned := s.trigger("exotic"), s.trigger("labelled"), s.trigger("pinned")
	once := s.runFrom("job", "trigger", "shop/free", "--worker=c").ID
	s.crash()
	s.AwaitWorkers(app, "a", "b")
	assert.Equal(t, []string{"zone=eu"}, s.waits(labelled, job.ReasonLabels).Names)
	s.await("the reason to name the handlers", func() bool {
		return s.waits(exotic, job.ReasonHandler).Message == "no live worker has handler rare; they have witness"
	})
	assert.Equal(t, []string{"c"}, s.waits(pinned, job.ReasonPinned).Names)
	s.waits(once, job.ReasonPinned)
	require.Empty(t, s.witness.All())

	s.worker("c")
	s.worker("d", "--label=zone=eu")
	s.worker("e", "--handler=rare")
	for id, name := range map[int64]string{pinned: "c", once: "c", labelled: "d", exotic: "e"} {
		s.ends(id, job.Succeeded)
		assert.Equal(t, []string{name}, each(s.witness.OfRun(id), workerOf))
	}
	s.CLI("app", "set", app, "--workers=d,b")
	assert.Equal(t, []string{"d"}, s.placed(job.Trigger{Job: "free"}, 1))
}

func TestDeadAndFrozenWorkersArePassedOver(t *testing.T) {
	// No worker is given up within the test's patience, so the runs do not wait for that.
	s := embedded(t, "--worker-gone-after=1h")
	dead, frozen := s.worker("a"), s.worker("b")
	s.worker("c")
	s.Apply(jobFile("first", "route: first"), jobFile("spread", "shards: 6"))
	dead.Kill()
	frozen.Freeze()
	s.triggerMany("spread", 1)
	assert.Equal(t, []string{"c"}, s.placed(job.Trigger{Job: "first"}, 1))
	assert.Equal(t, map[string]int{"c": 6}, tally(each(s.witness.AwaitEnded("spread", 6), workerOf)))

	frozen.Thaw()
	s.AwaitWorkers(app, "b", "c")
	assert.Equal(t, []string{"b"}, s.placed(job.Trigger{Job: "first"}, 1))
	assert.Len(t, s.witness.All(), 8)
	requireAgreement(t, s.witness.All(), append(s.settle("spread"), s.settle("first")...)...)
}
