package e2e

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness/witness"
	"github.com/jetjob/jetjob/worker"
)

func TestPauseSticks(t *testing.T) {
	s := embedded(t)
	s.worker("a")
	tick := func(title int) string {
		return jobFile("tick", fmt.Sprintf("schedule: {every: 100ms}, misfire: all, title: edit %d", title))
	}
	s.Apply(tick(0))
	random := rand.New(rand.NewPCG(3, 4))
	var pauses [][2]time.Time
	for round := range 12 {
		s.awaitFireAfter("tick", time.Now())
		time.Sleep(time.Duration(random.IntN(100)) * time.Millisecond)
		_, err := s.Client.Pause(t.Context(), ref("tick"), "stocktaking")
		require.NoError(t, err)
		paused := time.Now()
		if round%4 == 0 {
			s.Apply(tick(round + 1))
			s.crash()
			require.Equal(t, "stocktaking", s.job("tick").Pause.Note)
			s.ends(s.triggerWith("tick", witness.Params{Tag: "by hand"}), job.Succeeded)
		}
		time.Sleep(time.Duration(100+random.IntN(150)) * time.Millisecond)
		pauses = append(pauses, [2]time.Time{paused, time.Now().Truncate(time.Millisecond)})
		_, err = s.Client.Resume(t.Context(), ref("tick"))
		require.NoError(t, err)
	}
	runs := s.settle("tick")
	fires := where(s.witness.Of("tick"), func(e execution) bool { return e.Tag == "" })
	for _, pause := range pauses {
		require.Empty(t, where(fires, scheduledWithin(pause[0], pause[1])))
	}
	requireAgreement(t, s.witness.Of("tick"), runs...)
}

func TestControlHoldsForRunsThatWereWaiting(t *testing.T) {
	s := embedded(t)
	s.Apply(jobFile("paused", "schedule: {every: 100ms}"), jobFile("deleted", ""), jobFile("cancelled", ""), jobFile("edited", ""))
	deleted, cancelled, edited := s.trigger("deleted"), s.trigger("cancelled"), s.trigger("edited")
	s.await("a fire to wait", func() bool { return s.job("paused").Waiting > 0 })
	s.CLI("job", "pause", "shop/paused")
	s.CLI("job", "delete", "shop/deleted")
	s.cancel(cancelled)
	s.Apply(jobFile("edited", "title: new"))
	_, err := s.Client.PutJob(t.Context(), api.PutJob{Spec: &job.Spec{App: app, Name: "edited", Handler: "stale"}, Expect: 1})
	require.ErrorIs(t, err, job.ErrConflict)
	s.crash()

	s.worker("a")
	s.ends(edited, job.Succeeded)
	require.Equal(t, []int64{edited}, each(s.witness.All(), runOf))
	assert.Equal(t, 2, s.witness.All()[0].Revision)
	assert.Equal(t, job.ReasonDeleted, s.ends(deleted, job.Skipped).Reason.Code)
	s.ends(cancelled, job.Cancelled)
	assert.NotEmpty(t, where(s.runs("paused", job.Skipped), withReason(job.ReasonPaused)))
	assert.Empty(t, s.runs("paused", job.Waiting, job.Running))
}

func TestCancelSparesTheNeighbours(t *testing.T) {
	s := embedded(t)
	s.worker("a")
	s.Apply(jobFile("serial", "retry: {count: 2}"))
	a := s.triggerWith("serial", witness.Params{Tag: "A", Gate: "never"})
	b := s.triggerWith("serial", witness.Params{Tag: "B"})
	c := s.triggerWith("serial", witness.Params{Tag: "C"})
	d := s.triggerWith("serial", witness.Params{Tag: "D"})
	s.witness.AwaitStarted("serial", 1)
	assert.Equal(t, a, s.waits(b, job.ReasonQueued).Run)

	s.CLI("run", "cancel", strconv.FormatInt(c, 10))
	s.crash()
	s.cancel(a)
	s.ends(d, job.Succeeded)
	executions := s.witness.All()
	require.Equal(t, []string{"A", "B", "D"}, each(executions, tagOf))
	assert.Equal(t, worker.ErrCancelled.Error(), executions[0].Stopped)
	assert.Equal(t, 1, mostAtOnce(executions))
	assert.Equal(t, "admin", s.ends(a, job.Cancelled).Reason.By)
	assert.Equal(t, "admin", s.ends(c, job.Cancelled).Reason.By)
	requireAgreement(t, executions, s.runs("serial")...)
}

func TestStuckHandlerIsFlaggedAndKeepsItsSlot(t *testing.T) {
	s := embedded(t)
	s.worker("a", "--slots=1", "--grace=200ms")
	s.Apply(jobFile("deaf", "params: {deaf: true, gate: end, progress: halfway}"), jobFile("next", ""))
	deaf := s.trigger("deaf")
	s.witness.AwaitStarted("deaf", 1)
	next := s.trigger("next")
	s.cancel(deaf)
	s.await("the flag", func() bool {
		progress := s.Run(deaf).Attempts[0].Progress
		return progress != nil && progress.Stuck && progress.Message == "halfway"
	})
	s.crash()
	s.waits(next, job.ReasonSlots)
	require.Equal(t, job.Running, s.Run(deaf).Status)

	s.witness.Open("end")
	s.ends(deaf, job.Cancelled)
	s.ends(next, job.Succeeded)
	assert.Equal(t, 1, mostAtOnce(s.witness.All()))
}

func TestFailuresInARowPauseAJob(t *testing.T) {
	s := embedded(t)
	s.worker("a")
	s.Apply(jobFile("frail", "schedule: {fixed_delay: 100ms}, pause_after_failures: 3, params: {fail: {until: mended}}"))
	s.ends(s.witness.AwaitEnded("frail", 1)[0].Run, job.Failed)
	s.crash()
	s.await("the pause", func() bool { return s.job("frail").Paused })
	assert.Len(t, s.witness.All(), 3)
	assert.Contains(t, s.job("frail").Pause.Note, "3 runs in a row failed")

	s.witness.Open("mended")
	s.CLI("job", "resume", "shop/frail")
	s.awaitFireAfter("frail", time.Time{})
}
