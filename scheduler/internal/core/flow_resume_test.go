package core_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestFanOutAfterAResumedParent(t *testing.T) {
	r := newRig(t, "w")
	r.apply("name: first", "shards: 3, after: {jobs: [first]}, params: {output: 7}", "name: each, after: {jobs: [j], fan_out: true}")
	usual, broken := r.workers[0].handle, 2
	r.workers[0].handle = func(e *execution) behaviour {
		b := usual(e)
		if e.work.Job == "j" && e.Shard < broken {
			b.Fails, b.Output = 1, nil
		}
		return b
	}
	id := r.submit(job.Trigger{Job: "first"})[0]
	for r.advance(time.Second); broken > 0; r.advance(time.Second) {
		broken--
		do(r, (*core.Leader).Resume, resumeOf(r.flow(id)))
		r.outage(time.Second)
		r.advance(5 * time.Second)
	}
	assert.Equal(t, "succeeded: first succeeded, j succeeded, each succeeded", r.steps(id))
	last := r.runsOf("j")[2].ID
	assert.Equal(t, map[string]int{"first 0:": 1, fmt.Sprintf("j %d:", id): 6, fmt.Sprintf("each %d:7", last): 3},
		tally(seen(r, func(e *execution) string { return fmt.Sprintf("%s %d:%s", e.work.Job, e.Parent, e.Item) })))
}

func TestAFanOutWithoutAListIsNotResumed(t *testing.T) {
	r := newRig(t, "w")
	r.apply("", "name: each, after: {jobs: [j], fan_out: true}")
	id := r.trigger(`{"output":{}}`)
	r.advance(time.Second)
	_, err := try(r, (*core.Leader).Resume, resumeOf(r.flow(id)))
	require.ErrorContains(t, err, "no items to fan out over")
}

func TestAMarkCountsInItsBackfill(t *testing.T) {
	r := newRig(t, "w")
	r.apply("schedule: {every: 1h}, params: {fails: 1}")
	r.backfill(-90*time.Minute, -time.Minute, 1)
	r.advance(time.Second)
	run := r.runsOf("j")[0]
	do(r, (*core.Leader).MarkSucceeded, core.MarkSucceeded{Run: run, Flow: core.PastFlowOf(r.flow(run.ID)), Reason: "by hand", By: "ops"})
	r.outage(time.Second)
	assert.Equal(t, job.Succeeded, do(r, (*core.Leader).Backfills, ref("j"))[0].Status)
}
