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

func TestQueueKeepsOrderThroughRetriesAndRestarts(t *testing.T) {
	r := newRig(t, "w1", "w2")
	r.apply("retry: {count: 1, delay: 5s}")
	a, b, c := r.trigger(`{"fails":1}`), r.trigger(), r.trigger()
	r.outage(time.Second)
	assert.Equal(t, fmt.Sprint("waiting: queued behind run ", a), r.state(b))
	r.advance(10 * time.Second)
	assert.Equal(t, []int64{a, a, b, c}, seen(r, runID))
}

func TestSkipNamesTheRunThatBlocked(t *testing.T) {
	r := newRig(t, "w1", "w2")
	r.apply("schedule: {every: 5s}, overlap: skip, params: {takes: 12000}")
	r.advance(21 * time.Second)
	assert.Equal(t, "5 succeeded, 10 skipped (overlap), 15 skipped (overlap), 20 running", r.story("j"))
	assert.Equal(t, fmt.Sprintf("skipped: run %d was still under way", r.runsOf("j")[3].ID), r.state(r.trigger()))
}

func TestReplaceStartsOnceTheOldRunHasStopped(t *testing.T) {
	r := newRig(t, "w1", "w2")
	r.apply("overlap: replace, retry: {count: 3}, params: {takes: 60000, stops_in: 4000}")
	old := r.trigger()
	r.advance(time.Second)
	passedOver, newest := r.trigger(), r.trigger()
	assert.Equal(t, job.Running, r.run(old).Status)
	r.advance(5 * time.Second)
	assert.Equal(t, fmt.Sprint("cancelled: replaced by run ", passedOver), r.state(old))
	assert.Equal(t, fmt.Sprint("cancelled: replaced by run ", newest), r.state(passedOver))
	assert.Equal(t, []int{0, 5}, seen(r, beganAt))
}

func TestLimitsPerJobAndPerApp(t *testing.T) {
	r := newRig(t, "w1", "w2")
	r.apply("overlap: allow, max_running: 2, params: {takes: 5000}", "name: other, overlap: allow, params: {takes: 5000}")
	r.submit(make([]job.Trigger, 4)...)
	r.advance(11 * time.Second)
	assert.Equal(t, []int{0, 0, 5, 5}, seen(r, beganAt))

	do(r, (*core.Leader).SaveApp, core.SaveApp{Spec: job.AppSpec{Name: "a", MaxRunning: 3}})
	ids := r.submit(slices.Repeat([]job.Trigger{{Job: "other"}}, 4)...)
	r.advance(time.Second)
	assert.Equal(t, job.ReasonAppLimit, r.run(ids[3]).Reason.Code)
	r.advance(5 * time.Second)
	assert.Equal(t, []int{11, 11, 11, 16}, seen(r, beganAt)[4:])
}

func TestTighteningOverlapHoldsBackFurtherShards(t *testing.T) {
	r := newRig(t, "w")
	r.apply("overlap: allow, shards: 2, retry: {count: 1, delay: 1s}")
	r.trigger(`{"takes":9000}`)
	r.trigger(`{"takes":2000,"fails":1,"fails_shard":0}`)
	r.advance(time.Second)
	r.apply("shards: 2, retry: {count: 1, delay: 1s}")
	r.advance(15 * time.Second)
	assert.Equal(t, []int{0, 0, 0, 0, 9}, seen(r, beganAt))
}

func TestPriorityThenTurns(t *testing.T) {
	r := newRig(t)
	r.apply("name: bulk, overlap: allow", "name: small, overlap: allow", "name: urgent, priority: 5")
	r.submit(slices.Repeat([]job.Trigger{{Job: "bulk"}}, 4)...)
	r.submit(job.Trigger{Job: "small"}, job.Trigger{Job: "small"}, job.Trigger{Job: "urgent"})
	r.startWorker("a", "w", 1)
	r.advance(time.Second)
	assert.Equal(t, []string{"urgent", "bulk", "small", "bulk", "small", "bulk", "bulk"}, seen(r, jobName))
}

func TestSlowJobsLeaveTheLastSlots(t *testing.T) {
	for name, slow := range map[string]string{"by timeout": "timeout: 1h", "by habit": ""} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "w")
			r.apply("name: fast", "overlap: allow, params: {takes: 20000}, "+slow)
			r.trigger()
			r.advance(21 * time.Second)
			ids := r.submit(make([]job.Trigger, 10)...)
			r.outage(time.Second)
			r.advance(time.Second)
			assert.Equal(t, job.Running, r.run(ids[6]).Status)
			assert.Equal(t, job.ReasonReserved, r.run(ids[7]).Reason.Code)
			fast := r.submit(job.Trigger{Job: "fast"})[0]
			r.advance(100 * time.Millisecond)
			assert.Equal(t, "succeeded", r.state(fast))
		})
	}
}

func TestSlowJobsTakeEverySlotIfThereAreNoFastOnes(t *testing.T) {
	r := newRig(t, "w")
	r.apply("overlap: allow, timeout: 1h, params: {takes: 20000}")
	r.submit(make([]job.Trigger, 10)...)
	r.advance(time.Second)
	require.Len(t, r.oracle.witness, 8)
}
