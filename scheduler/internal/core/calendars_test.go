package core_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects/job"
)

// day is a date counted from the rig's first.
func day(n int) string { return genesis.AddDate(0, 0, n).Format(time.DateOnly) }

// calendar saves calendar c, which has no weekend, with any jobs.
func (r *rig) calendar(c job.Calendar, jobs ...string) {
	r.t.Helper()
	c.Name, c.Weekend = "c", []string{}
	c.Normalize()
	do(r, (*core.Leader).Apply, core.Apply{Calendars: []*job.Calendar{&c}, Jobs: r.specs(jobs...), By: "ops"})
}

// onDay is a schedule for ten seconds into one day.
func onDay(n int, onExcluded string) string {
	return `schedule: {calendar: c, cron: "10 0 0 ` + genesis.AddDate(0, 0, n).Format("2 1") + ` ?", on_excluded: ` + onExcluded + "}"
}

// nextFire is the same after a change of leader.
func (r *rig) nextFire() string {
	r.t.Helper()
	next := r.info("j").NextFire
	r.outage(time.Second)
	require.Equal(r.t, next, r.info("j").NextFire)
	return next.Format(time.DateOnly)
}

func TestACalendarEditDoesNotRepeatAFire(t *testing.T) {
	r := newRig(t, "w")
	r.calendar(job.Calendar{Exclude: []string{day(1)}}, onDay(1, "previous"))
	r.advance(20 * time.Second)
	r.calendar(job.Calendar{})
	require.Greater(t, r.nextFire(), day(300))
	require.Equal(t, "10 succeeded", r.story("j"))
}

func TestACalendarEditDoesNotDropOrBackDateAFire(t *testing.T) {
	r := newRig(t, "w")
	r.calendar(job.Calendar{}, onDay(1, "previous"))
	r.advance(20 * time.Second)
	r.calendar(job.Calendar{Exclude: []string{day(1)}})
	require.Equal(t, day(2), r.nextFire())
	r.calendar(job.Calendar{})
	require.Equal(t, day(1), r.nextFire())
	require.Empty(t, r.story("j"))
}

func TestOpeningHoursFiresOnlyWhatIsToCome(t *testing.T) {
	r := newRig(t, "w")
	r.calendar(job.Calendar{ExcludeHours: []string{"00:00-01:00"}}, `schedule: {calendar: c, every: 10s}`)
	r.advance(35 * time.Second)
	r.calendar(job.Calendar{})
	r.outage(time.Second)
	r.advance(17 * time.Second)
	require.Equal(t, "40 succeeded, 50 succeeded", r.story("j"))
}

func TestABackfillKeepsToTheCalendarAndSeesItsOwnTimes(t *testing.T) {
	r := newRig(t, "w")
	r.calendar(job.Calendar{Exclude: []string{day(-2)}}, `schedule: {calendar: c, cron: "0 9 * * *"}, params: {at: "{{scheduled | YYYY-MM-DD}}"}`)
	do(r, (*core.Leader).StartBackfill, core.StartBackfill{Job: ref("j"), From: genesis.AddDate(0, 0, -3), Through: genesis, MaxRunning: 1})
	r.advance(5 * time.Second)
	require.Equal(t, []string{`{"at":"` + day(-3) + `"}`, `{"at":"` + day(-1) + `"}`}, seen(r, func(e *execution) string { return string(e.Params) }))
}

func TestOnlyTheJobsOwnParamsAreExpanded(t *testing.T) {
	r := newRig(t, "w")
	r.apply(`schedule: {every: 10s, zone: America/Chicago}, params: {at: "{{scheduled | HH:mm:ss}}"}`)
	r.advance(12 * time.Second)
	first := r.runsOf("j")[0]
	require.JSONEq(t, `{"at":"18:00:10"}`, string(first.Params))

	again, err := core.RerunOf(first, false, "ops")
	require.NoError(t, err)
	do(r, (*core.Leader).Rerun, again)
	r.trigger(`{"at":"{{scheduled}}"}`)
	r.advance(3 * time.Second)
	require.Equal(t, []string{`{"at":"18:00:10"}`, `{"at":"18:00:10"}`, `{"at":"{{scheduled}}"}`}, seen(r, func(e *execution) string { return string(e.Params) }))

	_, err = try(r, (*core.Leader).Apply, core.Apply{Jobs: []*job.Spec{{App: "a", Name: "j", Command: []string{"x", "{{scheduled -1}}"}}}})
	require.ErrorContains(t, err, "command[1]")
}

func TestRunsInOneTriggerEachGetTheirOwnCommand(t *testing.T) {
	r := newRig(t)
	spec := &job.Spec{App: "a", Name: "j", Overlap: job.OverlapAllow, Shards: 2, Command: []string{"load", "{{scheduled -1d | YYYY-MM-DD}}"}}
	do(r, (*core.Leader).Apply, core.Apply{Jobs: []*job.Spec{spec}})
	r.submit(job.Trigger{At: genesis.AddDate(0, 0, -1)}, job.Trigger{})
	r.startWorker("a", "w", 16, func(w *simWorker) { w.beat.Handlers = []string{job.CommandHandler} })
	r.advance(5 * time.Second)
	require.Equal(t, map[string]int{day(-2): 2, day(-1): 2}, tally(seen(r, func(e *execution) string { return e.work.Action.Command[1] })))
}
