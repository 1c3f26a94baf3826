package core_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestMisfireWithoutALeader(t *testing.T) {
	for policy, want := range map[string]string{
		"skip":                     "10 succeeded, 20-40×3 missed (no_leader), 50 succeeded, 60 succeeded, 70 succeeded, 80 succeeded",
		"once":                     "10 succeeded, 20-60×5 missed (no_leader), 70 succeeded, 80 succeeded",
		"all":                      "10 succeeded, 20 succeeded, 30 succeeded, 40 succeeded, 50 succeeded, 60 succeeded, 70 succeeded, 80 succeeded",
		"all, misfire_window: 45s": "10 succeeded, 20-30×2 missed (window), 40 succeeded, 50 succeeded, 60 succeeded, 70 succeeded, 80 succeeded",
	} {
		t.Run(policy, func(t *testing.T) {
			r := newRig(t, "w")
			r.apply("schedule: {every: 10s}, misfire: " + policy)
			r.advance(12 * time.Second)
			r.outage(65 * time.Second)
			r.advance(5 * time.Second)
			assert.Equal(t, want, r.story("j"))
			assert.True(t, slices.IsSorted(seen(r, dueAt)))
		})
	}
}

func TestMisfireWithoutAWorker(t *testing.T) {
	for policy, want := range map[string]string{
		"skip": "10-40×4 missed (no_worker), 50 succeeded, 60 succeeded, 70 succeeded",
		"once": "10-60×6 missed (no_worker), 70 succeeded",
		"all":  "10 succeeded, 20 succeeded, 30 succeeded, 40 succeeded, 50 succeeded, 60 succeeded, 70 succeeded",
	} {
		t.Run(policy, func(t *testing.T) {
			r := newRig(t)
			r.apply("schedule: {every: 10s}, misfire: " + policy)
			r.advance(75 * time.Second)
			r.startWorker("a", "w", 8)
			r.advance(time.Second)
			assert.Equal(t, want, r.story("j"))
		})
	}
}

func TestAShortGapIsNoMisfire(t *testing.T) {
	r := newRig(t, "w")
	r.apply("schedule: {every: 5s}, misfire: skip")
	r.outage(21 * time.Second)
	r.advance(time.Second)
	assert.Equal(t, []int{5, 10, 15, 20}, seen(r, dueAt))
}

func TestAMonthWithoutALeaderIsOneRecord(t *testing.T) {
	r := newRig(t)
	r.apply(`schedule: {cron: "* * * * * *"}`)
	r.outage(30 * 24 * time.Hour)
	assert.Equal(t, "1-2591999×2591999 missed (no_leader), 2592000 waiting", r.story("j"))
}

func TestCatchingUpOutlastsTheQueueBound(t *testing.T) {
	for _, overlap := range job.Overlaps {
		t.Run(string(overlap), func(t *testing.T) {
			r := newRig(t, "w")
			r.apply("schedule: {every: 1s}, misfire: all, overlap: " + string(overlap))
			r.outage(500 * time.Second)
			r.advance(20*time.Second + 500*time.Millisecond)
			due := seen(r, dueAt)
			assert.Len(t, due, 520)
			assert.True(t, slices.IsSorted(due))
		})
	}
}

func TestFiresBeyondTheQueueBoundAreSkippedAsOneRecord(t *testing.T) {
	r := newRig(t, "w")
	r.apply("schedule: {every: 1s}, params: {takes: 1000000}")
	r.advance(150*time.Second + 500*time.Millisecond)
	runs := r.runsOf("j")
	require.Len(t, runs, 102, "one running, 100 waiting, and the gap")
	assert.Equal(t, job.Skipped, runs[101].Status)
	assert.Equal(t, &job.Gap{Through: genesis.Add(150 * time.Second), Count: 49}, runs[101].Gap)
	assert.Equal(t, job.Waiting, runs[1].Status, "a fire that waits for a busy job is no misfire")
}

func TestEveryKeepsItsGrid(t *testing.T) {
	r := newRig(t, "w")
	r.advance(3 * time.Second)
	r.apply("schedule: {every: 10s}")
	r.advance(14 * time.Second)
	r.apply("schedule: {every: 10s}, title: edited")
	r.outage(8 * time.Second)
	r.setPaused(true)
	r.advance(14 * time.Second)
	r.setPaused(false)
	r.advance(6 * time.Second)
	r.apply("schedule: {every: 7s}")
	r.advance(8 * time.Second)
	assert.Equal(t, []int{13, 23, 43, 52}, seen(r, dueAt))
}

func TestFixedDelayCountsFromTheEnd(t *testing.T) {
	r := newRig(t, "w")
	r.apply("schedule: {fixed_delay: 5s}, params: {takes: 3000}")
	r.advance(10 * time.Second)
	r.outage(time.Second)
	r.advance(12 * time.Second)
	assert.Equal(t, []int{5, 13, 21}, seen(r, beganAt))
}

func TestOneShotAndBounds(t *testing.T) {
	r := newRig(t, "w")
	r.apply("name: once, schedule: {at: 2027-03-01T00:00:07Z}", "name: bounded, schedule: {every: 5s, start: 2027-03-01T00:00:11Z, end: 2027-03-01T00:00:21Z}")
	r.advance(30 * time.Second)
	r.outage(time.Second)
	assert.Equal(t, "7 succeeded", r.story("once"))
	assert.Equal(t, "11 succeeded, 16 succeeded, 21 succeeded", r.story("bounded"))
	assert.Equal(t, job.Unchanged, r.apply("name: once, schedule: {at: 2027-03-01T00:00:07Z}")[0].Kind, "a file stays good to apply after its time")
}

func TestAScheduleThatNeverFiresIsRefused(t *testing.T) {
	r := newRig(t)
	for _, schedule := range []string{`cron: "0 0 0 30 2 ?"`, "at: 2020-01-01T00:00:00Z"} {
		_, err := try(r, (*core.Leader).Apply, core.Apply{Jobs: r.specs("schedule: {" + schedule + "}")})
		require.ErrorContains(t, err, "schedule: would never fire")
	}
}

func TestAnEditMayEndAScheduleThatHasHadItsLastFire(t *testing.T) {
	r := newRig(t, "w")
	r.apply("schedule: {every: 5s}")
	r.advance(12 * time.Second)
	r.apply("schedule: {every: 5s, end: 2027-03-01T00:00:11Z}")
	r.advance(20 * time.Second)
	assert.Equal(t, "5 succeeded, 10 succeeded", r.story("j"))
}

func TestDaylightSavingOnTheClock(t *testing.T) {
	for day, want := range map[time.Time]map[string]int{
		time.Date(2027, 3, 14, 5, 0, 0, 0, time.UTC): {"at0230": 1, "at0130": 1, "often": 16},
		time.Date(2027, 11, 7, 4, 0, 0, 0, time.UTC): {"at0230": 1, "at0130": 1, "often": 16},
	} {
		t.Run(day.Format(time.DateOnly), func(t *testing.T) {
			r := newRig(t)
			r.outage(day.Sub(genesis))
			r.startWorker("a", "w", 8)
			const zone = ", zone: America/New_York}"
			r.apply(`name: at0230, schedule: {cron: "30 2 * * *"`+zone, `name: at0130, schedule: {cron: "30 1 * * *"`+zone, `name: often, schedule: {cron: "*/15 * * * *"`+zone)
			r.advance(4*time.Hour + time.Minute)
			assert.Equal(t, want, tally(seen(r, jobName)))
		})
	}
}

func TestJitterDelaysTheStartAndNotTheScheduledTime(t *testing.T) {
	r := newRig(t, "w")
	r.apply("schedule: {every: 10s, jitter: 5s}")
	r.advance(306 * time.Second)
	require.Len(t, r.oracle.witness, 30)
	delays := tally(seen(r, func(e *execution) int { return beganAt(e) - dueAt(e) }))
	assert.Len(t, delays, 5, "each of the five seconds")
	for i, due := range seen(r, dueAt) {
		assert.Equal(t, 10*(i+1), due)
	}
}

func TestStartDeadline(t *testing.T) {
	r := newRig(t)
	r.apply("start_deadline: 20s")
	id := r.trigger()
	r.outage(10 * time.Second)
	assert.Equal(t, "waiting: no live worker has handler work", r.state(id))
	r.advance(11 * time.Second)
	assert.Equal(t, "missed: did not start within its start_deadline", r.state(id))
}

func TestDelayedTriggersSurviveARestart(t *testing.T) {
	r := newRig(t, "w")
	r.apply("")
	ids := r.submit(job.Trigger{At: genesis.Add(40 * time.Second)}, job.Trigger{Delay: job.Duration(20 * time.Second)}, job.Trigger{})
	r.outage(5 * time.Second)
	assert.Equal(t, "waiting: not due until 2027-03-01T00:00:40Z", r.state(ids[0]))
	r.advance(40 * time.Second)
	assert.Equal(t, []int{0, 20, 40}, seen(r, beganAt))
}
