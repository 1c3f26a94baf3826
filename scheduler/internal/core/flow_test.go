package core_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects/job"
)

func (r *rig) flow(id int64) job.Flow {
	return r.flowOf(id, do(r, (*core.Leader).Runs, job.RunFilter{Flow: id, Limit: 10_000}))
}

// steps tells how a flow stands: "failed: j succeeded, left failed".
func (r *rig) steps(id int64) string {
	flow := r.flow(id)
	var parts []string
	for _, step := range flow.Steps {
		parts = append(parts, step.Job+" "+string(step.Status))
	}
	return string(flow.Status) + ": " + strings.Join(parts, ", ")
}

// diamond is j, then left and right, then their join, with a step for when left fails.
func (r *rig) diamond(left, join string) {
	r.apply("name: join, after: {jobs: [left, right], "+join+"}", "name: alarm, after: {jobs: [left], on: failure}",
		"name: left, after: {jobs: [j]}, "+left, "name: right, after: {jobs: [j]}, params: {takes: 5000}", "")
}

func TestAJoinFiresOncePerFlow(t *testing.T) {
	for wait, began := range map[string]int{"all": 5, "any": 0} {
		t.Run(wait, func(t *testing.T) {
			r := newRig(t, "w")
			r.diamond("", "wait: "+wait)
			id := r.trigger()
			r.advance(2 * time.Second)
			r.outage(time.Second)
			assert.Equal(t, job.Running, r.flow(id).Status)
			r.advance(5 * time.Second)
			assert.Equal(t, "succeeded: j succeeded, left succeeded, right succeeded, alarm skipped, join succeeded", sortedAs(r.steps(id)))
			assert.Equal(t, map[string]int{"j": 1, "left": 1, "right": 1, "join": 1}, tally(seen(r, jobName)))
			assert.Equal(t, began, beganAt(r.oracle.witness[3]))
		})
	}
}

// sortedAs evens out the one difference between the two joins: which of two steps is opened first.
func sortedAs(steps string) string {
	return strings.Replace(steps, "join succeeded, alarm skipped", "alarm skipped, join succeeded", 1)
}

func TestResumeRunsOnlyWhatIsMissing(t *testing.T) {
	r := newRig(t, "w")
	r.diamond("shards: 3, params: {fails: 1, fails_shard: 1}", "")
	id := r.trigger()
	r.advance(10 * time.Second)
	assert.Equal(t, "failed: j succeeded, left failed, right succeeded, join skipped, alarm succeeded", r.steps(id))
	left := r.runsOf("left")[0]
	assert.Equal(t, fmt.Sprintf("skipped: its condition was not met: run %d of a/left ended as failed", left.ID), r.state(r.runsOf("join")[0].ID))

	r.outage(time.Hour)
	r.workers[0].handle = func(*execution) behaviour { return behaviour{} }
	resume := resumeOf(r.flow(id))
	do(r, (*core.Leader).Resume, resume)
	r.advance(5 * time.Second)
	_, err := try(r, (*core.Leader).Resume, resume)
	require.ErrorIs(t, err, job.ErrConflict, "a second click does nothing")
	assert.Equal(t, "succeeded: j succeeded, right succeeded, alarm succeeded, left succeeded, join succeeded", r.steps(id))
	assert.Equal(t, map[string]int{"j": 1, "left": 4, "right": 1, "alarm": 1, "join": 1}, tally(seen(r, jobName)))
}

func TestMarkingARunAsSucceeded(t *testing.T) {
	for start, join := range map[bool]string{true: "0 skipped (parent), 0 succeeded", false: "0 skipped (parent)"} {
		t.Run(fmt.Sprint("start dependants ", start), func(t *testing.T) {
			r := newRig(t, "w")
			r.diamond("params: {fails: 1}", "")
			id := r.trigger()
			r.advance(10 * time.Second)
			mark := core.MarkSucceeded{Run: r.runsOf("left")[0], Flow: core.PastFlowOf(r.flow(id)), Reason: "done by hand", StartDependants: start, By: "ops"}
			do(r, (*core.Leader).MarkSucceeded, mark)
			_, err := try(r, (*core.Leader).MarkSucceeded, mark)
			require.ErrorContains(t, err, "already succeeded")
			r.advance(2 * time.Hour)
			left := r.runsOf("left")[0]
			assert.Equal(t, []any{job.Succeeded, job.Failed, "done by hand", job.Failed}, []any{left.Status, left.Mark.Was, left.Mark.Reason, left.Attempts[0].Status})
			assert.Equal(t, join, r.story("join"))
		})
	}
}

func TestCancellingAFlow(t *testing.T) {
	r := newRig(t, "w")
	r.diamond("params: {takes: 2000, stops_in: 9000}", "wait: any")
	id := r.trigger()
	r.advance(time.Second)
	assert.Len(t, do(r, (*core.Leader).CancelFlow, core.CancelFlow{Flow: id, By: "ops"}), 2)
	r.advance(time.Minute)
	assert.Equal(t, "cancelled: j succeeded, left succeeded, right cancelled, join cancelled, alarm skipped", r.steps(id))
}

func TestAJoinDoesNotWaitForAParentOutsideItsFlow(t *testing.T) {
	r := newRig(t, "w")
	r.diamond("", "")
	r.apply("name: last, after: {jobs: [join]}")
	id := r.submit(job.Trigger{Job: "left"})[0]
	r.advance(time.Second)
	assert.Equal(t, "succeeded: left succeeded, alarm skipped, join skipped, last skipped", r.steps(id))
	assert.Equal(t, "its condition was not met: no run of a/right came to join", r.runsOf("join")[0].Reason.String())
}

func TestAJoinOfUnrelatedParentsIsRefused(t *testing.T) {
	r := newRig(t)
	_, err := try(r, (*core.Leader).Apply, core.Apply{Jobs: r.specs("name: x", "name: y", "after: {jobs: [x, y]}")})
	require.ErrorContains(t, err, "set after.match to day or hour")
	_, err = try(r, (*core.Leader).Apply, core.Apply{Jobs: r.specs("name: x", "after: {jobs: [x], match: day, zone: Mars/Olympus}")})
	require.ErrorContains(t, err, "after.zone")
}

func TestParentsOnSeparateSchedulesJoinByDay(t *testing.T) {
	r := newRig(t, "w")
	r.apply("name: x", "name: y", "after: {jobs: [x, y], match: day, zone: Asia/Shanghai, within: 1m}")
	run := func(name, at, params string) {
		when, err := time.Parse(time.RFC3339, at)
		require.NoError(t, err)
		r.submit(job.Trigger{Job: name, At: when, Params: json.RawMessage(params)})
		r.advance(time.Second)
	}
	days := func() (days []string) {
		for _, run := range r.runsOf("j") {
			days = append(days, run.ScheduledAt.Format("02T15 ")+string(run.Status))
		}
		return days
	}
	run("x", "2027-02-10T01:00:00+08:00", "{}")
	run("y", "2027-02-11T01:00:00+08:00", `{"fails":1}`)
	r.outage(time.Second)
	run("y", "2027-02-10T23:00:00+08:00", "{}")
	run("y", "2027-02-10T23:30:00+08:00", "{}")
	run("x", "2027-02-11T09:00:00+08:00", "{}")
	run("x", "2027-02-12T09:00:00+08:00", "{}")
	assert.Equal(t, []string{"09T16 succeeded", "10T16 skipped"}, days())
	r.advance(time.Minute)
	run("y", "2027-02-11T01:00:00+08:00", "{}")
	assert.Equal(t, []string{"09T16 succeeded", "10T16 skipped", "10T16 succeeded", "11T16 skipped"}, days())
}

func TestFanOut(t *testing.T) {
	r := newRig(t, "w1", "w2")
	r.apply("", "name: each, after: {jobs: [j], fan_out: true}, params: {output: 1}", "name: sum, after: {jobs: [each]}")
	id := r.trigger(`{"output":["a",{"b":2},3]}`)
	r.advance(time.Second)
	items := seen(r, func(e *execution) string {
		return fmt.Sprintf("%s %d/%d %s%s", e.work.Job, e.Shard, e.Shards, e.Item, e.Input)
	})
	assert.ElementsMatch(t, []string{"j 0/0 ", `each 0/3 "a"`, `each 1/3 {"b":2}`, "each 2/3 3", "sum 0/0 [1,1,1]"}, items)
	assert.Equal(t, job.Succeeded, r.flow(id).Status)

	for output, want := range map[string]string{
		`[]`: "succeeded: j succeeded, each succeeded, sum succeeded",
		`{}`: "failed: j succeeded, each failed, sum skipped",
		"[" + strings.Repeat("0,", job.MaxShards) + "0]": "failed: j succeeded, each failed, sum skipped",
	} {
		id := r.trigger(`{"output":` + output + `}`)
		r.advance(time.Second)
		assert.Equal(t, want, r.steps(id))
	}
}

func TestALateResultIsOnlyShownOnceADependantHasStarted(t *testing.T) {
	r := newRig(t, "w1", "w2")
	r.apply("route: first, params: {takes: 5000}", "name: alarm, after: {jobs: [j], on: failure}")
	id := r.trigger()
	r.advance(time.Second)
	r.workers[0].cut(ms(time.Minute))
	r.advance(2 * time.Minute)
	assert.Equal(t, "failed: j lost, alarm succeeded", r.steps(id))
	assert.Equal(t, job.Succeeded, r.run(id).Attempts[0].LateStatus)
}
