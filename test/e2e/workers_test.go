package e2e

import (
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
	"github.com/jetjob/jetjob/worker"
)

func TestWorkerDiesAndReturnsUnderItsName(t *testing.T) {
	s := embedded(t, "--worker-gone-after=2s")
	w := s.worker("a")
	s.Apply(jobFile("again", "params: {gate: end}, retry: {count: 1}"), jobFile("once", "params: {gate: end}, retry: {count: 1, on_lost: false}"))
	again, once, later := s.trigger("again"), s.trigger("once"), s.trigger("again")
	s.witness.AwaitStarted("again", 1)
	s.witness.AwaitStarted("once", 1)
	w.Kill()
	w.Start()
	s.witness.Open("end")

	run := s.ends(again, job.Succeeded)
	assert.Equal(t, []job.Status{job.Lost, job.Succeeded}, each(run.Attempts, statusOf))
	assert.Equal(t, job.ReasonWorkerGone, s.ends(once, job.Lost).Reason.Code)
	s.ends(later, job.Succeeded)
	assert.Equal(t, []int64{again, again, later}, each(s.witness.Of("again"), runOf))
	assert.Len(t, s.witness.Of("once"), 1)
	requireAgreement(t, s.witness.All(), s.runs("")...)
}

func TestWorkerIsCutOffAndComesBack(t *testing.T) {
	s := embedded(t, "--worker-gone-after=2s")
	access := s.Access(app)
	proxy := harness.StartProxy(t, access.URL)
	access.URL = proxy.URL
	s.workerWith(access, "a")
	s.Apply(
		jobFile("finishes", "params: {gate: meanwhile, output: 42}"),
		jobFile("carries-on", "params: {gate: end}"),
		jobFile("displaced", "params: {gate: end}, retry: {count: 1}"),
		jobFile("overtaken", "params: {gate: meanwhile}, retry: {count: 1}"),
	)
	finishes, carriesOn, displaced, overtaken := s.trigger("finishes"), s.trigger("carries-on"), s.trigger("displaced"), s.trigger("overtaken")
	s.await("all four to start", func() bool { return len(s.witness.All()) == 4 })
	s.worker("b")

	proxy.Cut()
	s.witness.Open("meanwhile")
	s.ends(finishes, job.Lost)
	s.ends(carriesOn, job.Lost)
	s.ends(overtaken, job.Succeeded)
	s.witness.AwaitStarted("displaced", 2)
	s.crash()
	proxy.Mend()

	s.await("the late result to replace the loss", func() bool { return s.Run(finishes).Status == job.Succeeded })
	assert.JSONEq(t, "42", string(s.Run(finishes).Attempts[0].Output))
	s.await("the overtaken result to be shown", func() bool { return s.Run(overtaken).Attempts[0].LateStatus == job.Succeeded })
	s.await("the attempt that nothing replaced to be running again", func() bool { return s.Run(carriesOn).Status == job.Running })
	stopped := s.witness.AwaitEnded("displaced", 1)[0]
	assert.Equal(t, []string{"a", worker.ErrCancelled.Error()}, []string{stopped.Worker, stopped.Stopped})
	assert.IsIncreasing(t, each(s.witness.Of("displaced"), func(e execution) int64 { return e.Fence }))

	s.witness.Open("end")
	assert.Len(t, s.ends(carriesOn, job.Succeeded).Attempts, 1)
	assert.Equal(t, []job.Status{job.Lost, job.Succeeded}, each(s.ends(displaced, job.Succeeded).Attempts, statusOf))
	assert.Len(t, s.witness.All(), 6)
	requireAgreement(t, s.witness.All(), s.runs("")...)
}

func TestFrozenWorkerIsGivenUpAndItsResultStillCounts(t *testing.T) {
	s := embedded(t, "--worker-gone-after=1s")
	w := s.worker("a")
	s.Apply(jobFile("held", "params: {gate: end}"))
	id := s.trigger("held")
	s.witness.AwaitStarted("held", 1)
	w.Freeze()
	s.ends(id, job.Lost)
	s.witness.Open("end")
	w.Thaw()
	s.await("the late result", func() bool { return s.Run(id).Status == job.Succeeded })
	requireAgreement(t, s.witness.All(), s.runs("held")...)
}

func TestRollingDeployFailsAndRepeatsNothing(t *testing.T) {
	s := embedded(t)
	names := []string{"a", "b", "c"}
	start := func(name string) *harness.Process { return s.worker(name, "--drain=1h") }
	workers := each(names, start)
	s.Apply(jobFile("tick", "schedule: {every: 100ms}, route: round_robin"), jobFile("long", "route: first, params: {gate: end}"))
	long := s.trigger("long")
	s.witness.AwaitStarted("long", 1)

	workers[0].Signal(syscall.SIGTERM)
	s.AwaitWorkers(app, "b", "c")
	draining, drained := time.Now(), workers[0].PID()
	s.awaitFireAfter("tick", draining.Add(500*time.Millisecond))
	require.True(t, workers[0].Running())
	s.witness.Open("end")
	require.Zero(t, workers[0].Wait())
	s.ends(long, job.Succeeded)
	assert.Empty(t, where(s.witness.All(), func(e execution) bool { return e.PID == drained && e.ScheduledAt.After(draining) }))
	workers[0] = start(names[0])
	for i := 1; i < len(workers); i++ {
		workers[i].Stop()
		workers[i] = start(names[i])
	}

	for _, w := range workers {
		w.Stop()
	}
	var waiting []*job.Run
	s.await("fires to wait", func() bool {
		waiting = s.runs("tick", job.Waiting)
		return len(waiting) >= 5
	})
	s.waits(waiting[0].ID, job.ReasonHandler)
	restarted := time.Now()
	for _, w := range workers {
		w.Start()
	}
	for _, run := range waiting {
		s.ends(run.ID, job.Succeeded) // a short gap is no misfire
	}
	s.awaitFireAfter("tick", restarted)
	requireNoFailure(t, s.requireAccounted("tick"))
}

func TestFiresWithoutAWorkerFollowTheMisfirePolicy(t *testing.T) {
	s := embedded(t, "--misfire-after=1s")
	s.Apply(jobFile("once", "schedule: {every: 200ms}"), jobFile("all", "schedule: {every: 200ms}, misfire: all"))
	created := s.job("once").At
	awaitUnserved := func(since time.Time) {
		s.await("a second of fires", func() bool { return s.job("once").NextFire.After(since.Add(1200 * time.Millisecond)) })
	}
	awaitUnserved(created)
	s.crash()
	awaitUnserved(time.Now())
	arrival := time.Now()
	s.worker("a")
	for _, name := range []string{"once", "all"} {
		s.awaitFireAfter(name, arrival)
	}
	assert.NotEmpty(t, where(s.requireAccounted("once"), withReason(job.ReasonNoWorker)))
	assert.Empty(t, where(s.witness.Of("once"), scheduledWithin(created, arrival.Add(-200*time.Millisecond))))
	assert.Empty(t, where(s.requireAccounted("all"), func(r *job.Run) bool { return r.Status == job.Missed }))
	assert.IsIncreasing(t, each(s.witness.Of("all"), dueOf))
}

func TestDrainDeadlineUsesUpNoRetry(t *testing.T) {
	s := embedded(t)
	w := s.worker("a", "--drain=200ms")
	s.Apply(jobFile("plain", "params: {gate: go}"), jobFile("retried", "params: {gate: go, fail: {attempts: [2]}}, retry: {count: 1}"))
	plain, retried := s.trigger("plain"), s.trigger("retried")
	s.await("both to start", func() bool { return len(s.witness.All()) == 2 })
	s.CLI("worker", "drain", "a")
	require.Zero(t, w.Wait())
	assert.Equal(t, "worker shut down", s.ends(plain, job.Failed).Reason.Message)
	assert.Equal(t, worker.ErrShutdown.Error(), s.witness.Of("plain")[0].Stopped)

	s.crash()
	s.witness.Open("go")
	s.worker("b")
	assert.Equal(t, []job.Status{job.Failed, job.Failed, job.Succeeded}, each(s.ends(retried, job.Succeeded).Attempts, statusOf))
	requireAgreement(t, s.witness.All(), s.runs("")...)
}
