package core_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestARunMayEndInTheMiddleOfAnApply(t *testing.T) {
	r := newRig(t)
	r.apply("schedule: {every: 10s}", "name: k, after: {jobs: [j]}")
	r.advance(11 * time.Second)
	r.apply("name: k, after: {jobs: [j, fresh]}", "schedule: {every: 10s}, paused: true", "name: fresh, after: {jobs: [j]}")
	require.Equal(t, "10 skipped (paused)", r.story("j"))
	require.Equal(t, "10 skipped (parent)", r.story("k"))
}

func TestAFixedDelayGoesOnWhenItsBoundsAreLifted(t *testing.T) {
	for bound, after := range map[string]time.Duration{"end": 15 * time.Second, "start": time.Hour} {
		t.Run(bound, func(t *testing.T) {
			r := newRig(t, "w")
			r.apply(fmt.Sprintf("schedule: {fixed_delay: 10s, %s: %s}", bound, genesis.Add(after).Format(time.RFC3339)))
			r.advance(time.Minute)
			r.apply("schedule: {fixed_delay: 10s}")
			r.changeLeader()
			require.Equal(t, 70, second(r.info("j").NextFire))
		})
	}
}

func TestAFixedDelayWaitsForItsRunThroughAPauseOrAnEdit(t *testing.T) {
	const slow = "overlap: replace, params: {takes: 30000}, "
	for name, meddle := range map[string]func(*rig){
		"pause": func(r *rig) { r.setPaused(true); r.setPaused(false) },
		"edit":  func(r *rig) { r.apply(slow + "schedule: {fixed_delay: 10100ms}") },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "w")
			r.apply(slow + "schedule: {fixed_delay: 10s}")
			r.advance(12 * time.Second)
			meddle(r)
			r.changeLeader()
			r.advance(40 * time.Second)
			require.Equal(t, "10 succeeded, 50 running", r.story("j"))
		})
	}
}

// backfillDays starts a slow backfill of the ten days before the rig's first.
func (r *rig) backfillDays(c job.Calendar) {
	r.calendar(c, `params: {takes: 1000}, schedule: {calendar: c, cron: "0 0 12 * * ?"}`)
	do(r, (*core.Leader).StartBackfill, core.StartBackfill{Job: ref("j"), From: genesis.AddDate(0, 0, -10), Through: genesis, MaxRunning: 1, By: "ops"})
}

func TestABackfillReachesItsEndAfterACalendarEdit(t *testing.T) {
	for name, schedule := range map[string]string{"in use": `, schedule: {calendar: c, cron: "0 0 12 * * ?"}`, "left by its job": ""} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "w")
			r.backfillDays(job.Calendar{Exclude: []string{day(-5), day(-4)}})
			r.apply("params: {takes: 1000}" + schedule)
			r.calendar(job.Calendar{})
			r.advance(20 * time.Second)
			b := do(r, (*core.Leader).Backfills, ref("j"))[0]
			require.Equal(t, []any{job.Succeeded, int64(10), int64(10)}, []any{b.Status, b.Total, b.Succeeded})
		})
	}
}

func TestACalendarStaysWhileABackfillNeedsIt(t *testing.T) {
	r := newRig(t, "w")
	r.backfillDays(job.Calendar{})
	r.apply("params: {takes: 1000}")
	_, err := try(r, (*core.Leader).DeleteCalendar, core.DeleteCalendar{Name: "c"})
	require.ErrorContains(t, err, "a backfill of a/j")
	r.advance(20 * time.Second)
	do(r, (*core.Leader).DeleteCalendar, core.DeleteCalendar{Name: "c"})
}

func TestAMarkLeavesACancelledFlowCancelled(t *testing.T) {
	r := newRig(t, "w")
	r.apply("", "name: left, after: {jobs: [j]}, params: {fails: 1}", "name: right, after: {jobs: [j]}, params: {takes: 5000, stops_in: 3000}",
		"name: last, after: {jobs: [right], on: either}")
	id := r.trigger()
	r.advance(3 * time.Second)
	r.workers[0].cut(4000) // so that right finishes before it hears of the cancel
	do(r, (*core.Leader).CancelFlow, core.CancelFlow{Flow: id, By: "ops"})
	do(r, (*core.Leader).MarkSucceeded, core.MarkSucceeded{Run: r.runsOf("left")[0], Flow: core.PastFlowOf(r.flow(id)), By: "ops"})
	r.advance(20 * time.Second)
	require.Equal(t, map[string]int{"j": 1, "left": 1, "right": 1}, tally(seen(r, jobName)))
}

func TestJitterDoesNotFillTheQueue(t *testing.T) {
	r := newRig(t, "w")
	r.apply("schedule: {every: 1s, jitter: 5m}")
	r.advance(6 * time.Minute)
	require.NotContains(t, r.story("j"), "skipped")
}

// The work is counted in allocations, which a busy machine does not change.
func TestCheckingJoinsGrowsLinearly(t *testing.T) {
	allocations := func(jobs int) float64 {
		specs := make([]*job.Spec, jobs)
		for i := range specs {
			if specs[i] = (&job.Spec{App: "a", Name: fmt.Sprint("j", i), Handler: "work"}); i > 0 {
				specs[i].After = &job.After{Jobs: []string{fmt.Sprint("a/j", i-1), fmt.Sprint("a/j", i-2)}[:min(i, 2)]}
			}
		}
		l, err := core.NewLeader(core.NewState(), core.DefaultConfig(), "n", 0, 1)
		require.NoError(t, err)
		return testing.AllocsPerRun(1, func() {
			_, err := l.Apply(1, core.Apply{Jobs: specs, DryRun: true})
			require.NoError(t, err)
		})
	}
	require.Less(t, allocations(1000), 15*allocations(100))
}

func TestAJobThatWaversBetweenFastAndSlowDoesNotMoveItsBacklogEachTime(t *testing.T) {
	r := newRig(t)
	r.startWorker("a", "w", 1, func(w *simWorker) {
		w.handle = func(*execution) behaviour { return behaviour{Takes: millis(len(r.oracle.witness) % 2 * 20_000)} }
	})
	r.apply("overlap: allow")
	const backlog = 2000
	r.submit(make([]job.Trigger, backlog)...)
	r.advance(5 * time.Minute)
	require.Less(t, r.node.leader.Placings(), int64(3*backlog))
}

func TestAStepMayStartWhileANewLeaderTakesOver(t *testing.T) {
	r := newRig(t, "w")
	r.apply("", "name: left, after: {jobs: [j]}, params: {fails: 1}", "name: right, after: {jobs: [j]}, workers: [absent], start_deadline: 10s",
		"name: tail, after: {jobs: [left, right], wait: any}, params: {takes: 1000}")
	id := r.trigger()
	r.advance(3 * time.Second)
	do(r, (*core.Leader).MarkSucceeded, core.MarkSucceeded{Run: r.runsOf("left")[0], Flow: core.PastFlowOf(r.flow(id)), By: "ops"})
	r.outage(10 * time.Second) // past the deadline of right
	r.advance(10 * time.Second)
	r.submit(job.Trigger{Job: "tail"})
	r.advance(10 * time.Second)
	require.Equal(t, "0 succeeded, 23 succeeded", r.story("tail"))
}
