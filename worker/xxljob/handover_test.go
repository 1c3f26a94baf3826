package xxljob_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker/xxljob"
)

// The executor never registers with the second bridge, which learns of it from the scheduler.
func TestAnotherBridgeCarriesOn(t *testing.T) {
	for name, end := range map[string]func(*bridge){"stopped": func(b *bridge) { b.stop() }, "cut off": func(b *bridge) { b.cut(true) }} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			first := r.startBridge()
			m := r.startMock(java24, first)
			for _, name := range []string{"goes-on", "ends-meanwhile", "cancelled"} {
				r.define(job.Spec{Name: name, Overlap: job.OverlapAllow, Retry: &job.Retry{Count: 3}})
			}
			goesOn := r.trigger("goes-on", "wait")
			r.awaitLog(goesOn, "first line")
			endsMeanwhile := r.trigger("ends-meanwhile", "wait")
			m.awaitRun(2)
			cancelled := r.trigger("cancelled", "wait")
			m.awaitRun(3)
			queued := r.trigger("goes-on", "")
			r.awaitHeld(queued)

			end(first)
			m.moveTo(&bridge{})
			m.finish(m.awaitRun(2), "kept")
			r.cancel(cancelled)
			second := r.startBridge()
			r.awaitLog(goesOn, "first line", "!", "first line")
			m.moveTo(second)

			assert.JSONEq(t, `"kept"`, string(r.expect(endsMeanwhile, job.Succeeded).Output))
			r.expect(cancelled, job.Cancelled)
			first.cut(false) // it still takes itself for the holder
			m.finish(m.awaitRun(1), "")
			r.expect(goesOn, job.Succeeded)
			r.awaitLog(goesOn, "first line", "!", "first line", "last line")
			r.expect(queued, job.Succeeded)
			m.locked(func() { assert.Equal(t, []int{4, 0}, []int{len(m.runs), m.overlaps}) })
			assert.Len(t, r.workers(), 1)
		})
	}
}

func TestABridgeThatIsCutOffKillsNothing(t *testing.T) {
	r := newRig(t)
	first := r.startBridge(impatient)
	m := r.startMock(java24, first)
	standby := r.startBridge() // now, so that its start does not use up the run's timeout
	r.define(job.Spec{Name: "j", Timeout: job.Duration(2 * time.Second)})
	id := r.trigger("j", "wait")
	missed := m.awaitRun(1)
	first.cut(true)
	m.moveTo(standby)

	// The next run is there at once, so the first bridge never sees the job idle.
	m.locked(func() {
		m.end(missed, 200, "")
		m.run(sent{JobID: missed.JobID, LogID: 1, ExecutorParams: "wait"})
	})
	r.expect(id, job.Succeeded)
	pastTheTimeout := max(time.Until(time.UnixMilli(missed.LogDateTime).Add(2*time.Second)), 0) + time.Second
	assert.Never(t, func() (killed bool) {
		m.locked(func() { killed = m.kills > 0 })
		return killed
	}, pastTheTimeout, 10*time.Millisecond)
	first.cut(false)
}

func TestTwoBridgesBehindOneAddress(t *testing.T) {
	r := newRig(t)
	patient := func(c *xxljob.Config) { c.LostAfter = time.Hour } // so that only the scheduler's word can free a lane
	holder, other := r.startBridge(patient), r.startBridge(patient)
	m := r.startMock(golang, holder)
	m.moveTo(other)
	m.announce("registry")
	r.define(job.Spec{Name: "j"})
	r.define(job.Spec{Name: "slow", Timeout: job.Duration(2 * time.Second)})

	id := r.trigger("j", "done")
	assert.JSONEq(t, `"done"`, string(r.expect(id, job.Succeeded).Output))
	r.awaitLog(id, "first line", "last line")
	assert.Equal(t, "it broke", r.expect(r.trigger("j", "fail"), job.Failed).Error)

	id = r.trigger("j", "wait")
	m.awaitRun(3)
	r.cancel(id)
	r.expect(id, job.Cancelled)
	r.expect(r.trigger("slow", "wait"), job.TimedOut)
	assert.Len(t, r.workers(), 1)

	holder.stop()
	r.expect(r.trigger("j", ""), job.Succeeded)
	assert.Equal(t, 5, m.count())
}

func TestACallbackIsNotAnsweredUntilItIsStored(t *testing.T) {
	r := newRig(t)
	b := r.startBridge()
	m := r.startMock(python, b)
	r.define(job.Spec{Name: "j"})
	id := r.trigger("j", "wait")
	callback := m.callback(m.awaitRun(1), 200, "")

	b.cut(true)
	ctx, cancel := context.WithTimeout(t.Context(), 1500*time.Millisecond)
	defer cancel()
	assert.False(t, m.tell(ctx, "callback", callback))
	require.Error(t, ctx.Err(), "a refusal would make Python report a failure")
	b.cut(false)
	assert.True(t, m.tell(t.Context(), "callback", callback))
	r.expect(id, job.Succeeded)
}
