package core_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// newSharedRig has one shared worker, which is running an attempt that takes an hour.
func newSharedRig(t *testing.T, fields string) (*rig, *simWorker, *execution) {
	r := newRig(t)
	w := r.startWorker("a", "w", 8, shared)
	r.apply(fields)
	r.trigger(`{"takes":3600000,"stops_in":5000}`)
	r.advance(time.Second)
	require.Len(t, r.oracle.witness, 1)
	return r, w, r.oracle.witness[0]
}

func results(all ...subjects.Result) subjects.Report { return subjects.Report{Results: all} }

func TestAStandInInheritsWhatIsRunning(t *testing.T) {
	r, w, e := newSharedRig(t, "overlap: allow, retry: {count: 1}")
	w.cut(60_000) // far longer than a worker of its own may be away
	w.replaceStandIn()
	r.advance(30 * time.Second)
	r.outage(time.Second)
	r.advance(40 * time.Second)
	assert.Contains(t, w.inherited, e.ID)
	next := r.trigger()
	r.advance(time.Hour)
	assert.Equal(t, []string{"succeeded", "succeeded"}, []string{r.state(e.Run), r.state(next)})
	assert.Len(t, r.oracle.witness, 2)
}

func TestAHandoverLeavesTheWorkerInItsRoutes(t *testing.T) {
	r, w, _ := newSharedRig(t, "overlap: allow")
	r.startWorker("a", "z", 8)
	r.apply("name: all, route: broadcast")
	w.cut(1000)
	id := r.submit(job.Trigger{Job: "all"})[0]
	r.advance(500 * time.Millisecond)
	w.cutUntil = r.now
	w.replaceStandIn()
	r.advance(time.Second)
	assert.Len(t, r.run(id).Attempts, 2)
}

func TestABidLosesToALiveHolder(t *testing.T) {
	r, w, _ := newSharedRig(t, "overlap: allow")
	turn := w.standIn
	for range 2 {
		w.post(subjects.Claim{Holder: "rival"})
		r.advance(10 * time.Second)
		r.outage(time.Second)
	}
	assert.Equal(t, turn, w.standIn)
}

func TestAnEarlierTurnTakesNothingBack(t *testing.T) {
	r, w, _ := newSharedRig(t, "overlap: allow")
	old, accepted := w.standIn, w.accepted
	w.replaceStandIn()
	r.advance(15 * time.Second)
	id := r.trigger(`{"takes":60000}`)
	r.advance(time.Second)
	for range 2 {
		w.post(subjects.Claim{Holder: old.holder, Number: old.first + 1000, Free: 8, Accepted: accepted})
		r.hand(w.address.Worker, subjects.Report{Goodbye: &subjects.Goodbye{Accepted: accepted}})
		r.outage(time.Second)
	}
	r.advance(time.Minute)
	assert.Equal(t, "succeeded", r.state(id))
	assert.Len(t, r.oracle.witness, 2)
}

func TestAnyStandInCanRelayAResult(t *testing.T) {
	for name, c := range map[string]struct {
		wait   time.Duration
		cancel bool
		timely bool
		status job.Status
		want   job.Status
	}{
		"a success":             {want: job.Succeeded},
		"a failure":             {status: job.Failed, want: job.Failed},
		"after a cancel":        {cancel: true, want: job.Cancelled},
		"an overdue success":    {wait: 10 * time.Second, timely: true, want: job.TimedOut},
		"an overdue failure":    {wait: 10 * time.Second, status: job.Failed, want: job.TimedOut},
		"a success of some age": {wait: 10 * time.Second, want: job.Succeeded},
		"after the loss":        {wait: 2 * time.Minute, want: job.Succeeded},
	} {
		t.Run(name, func(t *testing.T) {
			r, w, e := newSharedRig(t, "timeout: 5s")
			w.kill()
			if r.advance(c.wait); c.cancel {
				r.cancel(e.Run)
			}
			result := subjects.Result{Attempt: e.ID, Status: c.status, Error: string(c.status)}
			if c.timely {
				result.EndedAt = r.now
			}
			r.hand(subjects.StandIns, results(result))
			run := r.run(e.Run)
			assert.Equal(t, c.want, run.Status)
			assert.Equal(t, subjects.Uncounted, run.Attempts[0].LogChunks)
		})
	}
}

func TestAWorkerOfItsOwnIsNotSpokenFor(t *testing.T) {
	r := newRig(t, "w")
	r.apply("params: {takes: 5000}")
	id := r.trigger()
	r.advance(time.Second)
	attempt := r.oracle.witness[0].ID
	r.hand(subjects.StandIns, results(subjects.Result{Attempt: attempt}))
	r.hand(subjects.SharedPrefix+"other", results(subjects.Result{Attempt: attempt, Unstarted: true}, subjects.Result{Attempt: attempt, Status: job.Lost}))
	assert.Equal(t, job.Running, r.run(id).Status)
}

func TestWhatAStandInCallsLostStaysLost(t *testing.T) {
	r, w, e := newSharedRig(t, "overlap: queue")
	w.forget(e)
	w.troubledAt = r.now
	r.hand(w.address.Worker, results(subjects.Result{Attempt: e.ID, Status: job.Lost}))
	r.outage(time.Second)
	w.replaceStandIn()
	r.advance(30 * time.Second)
	assert.Equal(t, job.Lost, r.run(e.Run).Status)
	assert.Empty(t, w.inherited)
}

func TestWhatNeverStartedIsOfferedAgainForFree(t *testing.T) {
	held := func(id int64) subjects.Report {
		return subjects.Report{Progress: []subjects.Progress{{Attempt: id, Progress: job.Progress{Held: true}}}}
	}
	for name, handBack := range map[string]func(*rig, *simWorker, int64){
		"by its result": func(r *rig, w *simWorker, id int64) {
			r.hand(w.address.Worker, results(subjects.Result{Attempt: id, Unstarted: true}))
		},
		"held, by a new turn": func(r *rig, w *simWorker, id int64) {
			r.hand(w.address.Worker, held(id))
			r.outage(time.Second)
			w.replaceStandIn()
		},
		"held, by the worker's loss": func(r *rig, w *simWorker, id int64) {
			r.hand(w.address.Worker, held(id))
			w.kill()
			r.startWorker("a", "other", 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, w, e := newSharedRig(t, "overlap: queue")
			w.forget(e)
			r.oracle.attempts[e.ID].execution = nil
			handBack(r, w, e.ID)
			r.advance(2 * time.Minute)
			attempts := r.run(e.Run).Attempts
			require.Len(t, attempts, 1)
			assert.Equal(t, job.Running, attempts[0].Status)
			assert.Greater(t, attempts[0].ID, e.ID)
		})
	}
}

func TestAnyHandlerLeavesOutTheBuiltInOnes(t *testing.T) {
	r := newRig(t)
	r.startWorker("a", "w", 8, func(w *simWorker) { w.beat.Handlers = []string{job.AnyHandler} })
	r.apply("handler: anything, xxl_job_id: 7", "name: code, script: {lang: groovy, source: x}")
	ids := r.submit(job.Trigger{}, job.Trigger{Job: "code"})
	r.advance(time.Second)
	assert.Equal(t, []int{7}, seen(r, func(e *execution) int { return e.work.XXLJobID }))
	assert.Equal(t, job.ReasonHandler, r.run(ids[1]).Reason.Code)
}
