package e2e

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
	"github.com/jetjob/jetjob/test/harness/witness"
)

func TestSkipHoldsAcrossTheFleet(t *testing.T) {
	s := embedded(t)
	for _, name := range []string{"a", "b", "c"} {
		s.worker(name)
	}
	s.Apply(jobFile("slow", "schedule: {every: 100ms}, params: {sleep: 340ms, gate: go}, overlap: skip, route: round_robin"))
	first := s.witness.AwaitStarted("slow", 1)[0].Run
	s.crash()
	assert.Equal(t, first, s.ends(s.trigger("slow"), job.Skipped).Reason.Run)
	s.witness.Open("go")
	s.worker("d")
	s.await("every worker to have had a turn", func() bool { return len(tally(each(s.witness.All(), workerOf))) == 4 })

	runs := s.requireAccounted("slow")
	requireNoFailure(t, runs)
	assert.Equal(t, 1, mostAtOnce(s.witness.All()))
	skips := where(runs, withReason(job.ReasonOverlap))
	require.NotEmpty(t, skips)
	for _, skip := range skips {
		assert.Equal(t, job.Skipped, skip.Status)
		assert.Equal(t, latestBefore(runs, skip.ID), skip.Reason.Run, "the run that blocked %d", skip.ID)
	}
}

// latestBefore is the last run with a lower id that was not itself skipped for an overlap.
func latestBefore(runs []*job.Run, id int64) int64 {
	earlier := where(runs, func(r *job.Run) bool { return r.ID < id && !withReason(job.ReasonOverlap)(r) })
	return earlier[len(earlier)-1].ID
}

func TestQueueIsOrderedAndBounded(t *testing.T) {
	s := embedded(t)
	s.worker("a")
	s.worker("b")
	s.Apply(jobFile("slow", "schedule: {every: 100ms}, params: {gate: go}, route: round_robin"))
	s.witness.AwaitStarted("slow", 1)
	s.crash()
	s.await("the queue to overflow", func() bool { return len(s.runs("slow", job.Skipped)) > 0 })
	assert.Equal(t, 100, s.job("slow").Waiting)
	byHand := s.triggerWith("slow", witness.Params{Tag: "by hand"})
	s.worker("c")
	s.witness.Open("go")
	s.ends(byHand, job.Succeeded)

	runs := s.requireAccounted("slow")
	assert.NotEmpty(t, where(runs, withReason(job.ReasonQueueFull)))
	executions := s.witness.All()
	assert.Equal(t, 1, mostAtOnce(executions))
	assert.IsIncreasing(t, each(executions, runOf))
	assert.Equal(t, "by hand", executions[101].Tag)
}

func TestReplaceWaitsUntilTheOldRunHasStopped(t *testing.T) {
	s := embedded(t)
	s.worker("a")
	s.worker("b")
	s.Apply(jobFile("latest", "overlap: replace, route: round_robin"))
	old := s.triggerWith("latest", witness.Params{Deaf: true, Gate: "end"})
	s.witness.AwaitStarted("latest", 1)
	replacement := s.trigger("latest")
	s.crash()
	s.AwaitWorkers(app, "a", "b")
	s.waits(replacement, job.ReasonQueued)
	s.witness.Open("end")

	s.ends(replacement, job.Succeeded)
	assert.Equal(t, 1, mostAtOnce(s.witness.All()))
	run := s.AwaitEnd(old)
	requireAgreement(t, s.witness.OfRun(old), run)

	heeding := s.triggerWith("latest", witness.Params{Gate: "never"})
	s.witness.AwaitStarted("latest", 3)
	replacement = s.trigger("latest")
	assert.Equal(t, replacement, s.ends(heeding, job.Cancelled).Reason.Run)
}

func TestLimitsOfAJobAndAnApp(t *testing.T) {
	s := embedded(t)
	s.worker("a")
	s.worker("b")
	s.CLI("app", "set", app, "--max-running=5")
	s.Apply(jobFile("two", "overlap: allow, max_running: 2, params: {gate: go}"), jobFile("any", "overlap: allow, params: {gate: go}"))
	twos := s.triggerMany("two", 6)
	s.witness.AwaitStarted("two", 2)
	anys := s.triggerMany("any", 6)
	s.witness.AwaitStarted("any", 3)
	s.crash()
	s.waits(twos[5], job.ReasonQueued)
	s.waits(anys[5], job.ReasonAppLimit)

	s.witness.Open("go")
	for _, id := range append(twos, anys...) {
		s.ends(id, job.Succeeded)
	}
	assert.Equal(t, 2, mostAtOnce(s.witness.Of("two")))
	assert.Equal(t, 5, mostAtOnce(s.witness.All()))
}

func TestPriorityOrdersWaitingRuns(t *testing.T) {
	s := embedded(t)
	s.Apply(jobFile("low", "priority: -1"), jobFile("usual", ""), jobFile("high", "priority: 9"))
	low, usual, high := s.trigger("low"), s.trigger("usual"), s.trigger("high")
	s.crash()
	s.worker("a", "--slots=1")
	s.ends(low, job.Succeeded)
	assert.Equal(t, []int64{high, usual, low}, each(s.witness.All(), runOf))
}

func TestSlowJobsLeaveSlotsForFastOnes(t *testing.T) {
	s := embedded(t)
	s.worker("a", "--slots=10")
	s.Apply(jobFile("slow", "overlap: allow, timeout: 1h, params: {gate: go}"), jobFile("fast", ""))
	slow := s.triggerMany("slow", 12)
	s.witness.AwaitStarted("slow", 9)
	s.crash()
	s.waits(slow[11], job.ReasonReserved)
	s.ends(s.trigger("fast"), job.Succeeded)
	assert.Len(t, s.witness.Of("slow"), 9)

	s.witness.Open("go")
	s.witness.AwaitEnded("slow", 12)
}

func TestEverythingDueAtOnce(t *testing.T) {
	const jobs, slots, period = 10_000, 25, 3 * time.Second
	s := embedded(t)
	for _, name := range []string{"a", "b", "c", "d"} {
		s.worker(name, "--slots="+strconv.Itoa(slots))
	}
	neighbour := harness.NewWitness(t)
	neighbour.StartWorker(s.Access("bank"))
	s.Apply(`{app: bank, name: tick, handler: witness, schedule: {every: 200ms}}`)
	schedule := func(end time.Time) {
		specs := make([]*job.Spec, jobs)
		for i := range specs {
			specs[i] = &job.Spec{
				App: app, Name: "j" + strconv.Itoa(i), Handler: "witness", Misfire: job.MisfireAll,
				Schedule: &job.Schedule{Cron: "*/3 * * * * ?", End: end}, Params: witness.Params{Gate: "go", Sleep: job.Duration(5 * time.Millisecond)}.JSON(),
			}
		}
		s.Put(specs...)
	}
	schedule(time.Time{})
	s.await("every slot to be taken", func() bool { return len(s.witness.All()) == 4*slots })
	first := s.witness.All()[0].ScheduledAt
	schedule(first.Add(period))

	// While the backlog stands, it is visible, and the other app goes on.
	backlog := func() job.AppInfo {
		info, err := s.Client.App(t.Context(), app)
		require.NoError(t, err)
		return info
	}
	s.await("both bursts to be due", func() bool { return backlog().Waiting >= 2*jobs-4*slots })
	assert.Equal(t, 4*slots, backlog().Running)
	neighbour.AwaitEnded("tick", len(neighbour.All())+3)
	s.witness.Open("go")
	for most := 2 * jobs; most >= 0; most -= jobs / 10 { // in steps, each with the whole patience
		s.await("the backlog to shrink", func() bool {
			left := backlog()
			return left.Waiting+left.Running <= most
		})
	}

	executions := s.witness.All()
	for _, due := range []time.Time{first, first.Add(period)} {
		burst := where(executions, func(e execution) bool { return e.ScheduledAt.Equal(due) })
		assert.Equal(t, []int{jobs, jobs}, []int{len(burst), len(tally(each(burst, func(e execution) string { return e.Job })))}, "executions and jobs due at %s", due)
	}
	for name := range tally(each(executions, workerOf)) {
		assert.Equal(t, slots, mostAtOnce(where(executions, func(e execution) bool { return e.Worker == name })))
	}
	requireAgreement(t, executions, s.Runs(job.RunFilter{App: app})...)
	assert.Empty(t, s.Runs(job.RunFilter{App: "bank", Statuses: []job.Status{job.Missed, job.Skipped}}))
}
