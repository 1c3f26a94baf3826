package core_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects/job"
)

func (r *rig) backfill(from, through time.Duration, most int) job.Backfill {
	return do(r, (*core.Leader).StartBackfill, core.StartBackfill{Job: ref("j"), From: genesis.Add(from), Through: genesis.Add(through), MaxRunning: most, By: "ops"})
}

func TestBackfillKeepsToItsGridAndItsLimitThroughARestart(t *testing.T) {
	r := newRig(t, "w")
	r.advance(7 * time.Second)
	r.apply("schedule: {every: 1h}, overlap: allow, params: {takes: 2000}")
	preview := do(r, (*core.Leader).StartBackfill, core.StartBackfill{Job: ref("j"), From: genesis.Add(-5 * time.Hour), Through: genesis.Add(time.Hour), MaxRunning: 2, Preview: true})
	assert.Equal(t, []any{int64(6), genesis.Add(7*time.Second - 5*time.Hour)}, []any{preview.Total, preview.Coming[0]})
	assert.Empty(t, r.runsOf("j"))

	r.backfill(-5*time.Hour, 0, 2)
	r.advance(time.Second)
	r.outage(0)
	r.advance(10 * time.Second)
	assert.Equal(t, []int{7, 7, 9, 9, 11}, seen(r, beganAt))
	assert.Equal(t, []int{-17993, -14393, -10793, -7193, -3593}, seen(r, dueAt))
	done := do(r, (*core.Leader).Backfills, ref("j"))[0]
	assert.Equal(t, []any{job.Succeeded, int64(5)}, []any{done.Status, done.Succeeded})
}

func TestBackfillNeverHoldsBackALiveFire(t *testing.T) {
	for _, overlap := range []string{"queue", "skip", "replace", "allow", "allow, max_running: 2"} {
		t.Run(overlap, func(t *testing.T) {
			r := newRig(t, "w")
			r.apply("schedule: {every: 10s}, params: {takes: 3000}, overlap: " + overlap)
			r.advance(14 * time.Second)
			b := r.backfill(-time.Hour, 0, 100)
			r.advance(time.Minute)
			cancelled := do(r, (*core.Leader).CancelBackfill, core.CancelBackfill{Job: ref("j"), ID: b.ID, By: "ops"})
			assert.Greater(t, cancelled.Succeeded, int64(5))
			r.advance(time.Second)
			before := len(r.oracle.witness)
			r.advance(4 * time.Second)
			assert.Len(t, r.oracle.witness, before)
			var live []int
			for _, e := range r.oracle.witness {
				if e.Fire {
					live = append(live, beganAt(e))
				}
			}
			assert.Equal(t, []int{10, 20, 30, 40, 50, 60, 70}, live)
			assert.Equal(t, job.Cancelled, do(r, (*core.Leader).Backfills, ref("j"))[0].Status)
		})
	}
}
