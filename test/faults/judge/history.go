package judge

import (
	"maps"
	"slices"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

func (t *trial) readHistory() {
	unlisted := maps.Clone(t.byRun)
	for _, trigger := range t.Triggers {
		unlisted[trigger.Run] = t.byRun[trigger.Run]
	}
	fires := map[string][]*job.Run{}
	for run := range t.History {
		t.compare(run, t.byRun[run.ID])
		delete(unlisted, run.ID)
		if run.Cause == job.CauseSchedule {
			fires[run.Job] = append(fires[run.Job], run)
		}
	}
	for id, executions := range unlisted {
		if len(executions) == 0 {
			t.find(Missed, "run %d was acknowledged, and there is no trace of it", id)
		} else {
			t.find(LostResult, "history does not have the run of %+v", executions[0])
		}
	}
	for name, j := range t.Jobs {
		if j.Grid == nil {
			continue
		}
		unaccounted, twice := Account(fires[name], *j.Grid)
		for _, due := range slices.DeleteFunc(unaccounted, j.mayBePaused) {
			t.find(Missed, "history does not account for %s at %s", name, due)
		}
		for _, due := range twice {
			t.find(Doubled, "history has a record too many of %s at %s", name, due)
		}
	}
}

// mayBePaused reports whether a due time lies between the sending of a pause and the answer to its resume.
func (j *Job) mayBePaused(due time.Time) bool {
	for i, edit := range j.Edits {
		if edit.Paused && !due.Before(edit.Sent.Truncate(time.Millisecond)) && (i+1 == len(j.Edits) || !due.After(j.Edits[i+1].Acked)) {
			return true
		}
	}
	return false
}

func (t *trial) compare(run *job.Run, executions []execution) {
	j := t.Jobs[run.Job]
	if !run.Status.Ended() || run.Status == job.Succeeded && !t.succeeded(run.ID, j) ||
		run.Status != job.Succeeded && j.Certain && t.succeeded(run.ID, j) {
		t.find(LostResult, "run %d of %s is %s, and the witness has %+v", run.ID, run.Job, run.Status, executions)
	}
	if len(run.Attempts) == 0 && j.Grid == nil {
		t.find(Missed, "run %d of %s is %s without an attempt", run.ID, run.Job, run.Status)
	}
	for i := range run.Attempts {
		a := &run.Attempts[i]
		if i > 0 && run.Attempts[i-1].Shard == a.Shard && !run.Attempts[i-1].Status.Failure() {
			t.find(Doubled, "run %d repeated a shard that had not failed: %+v", run.ID, run.Attempts)
		}
		var e *execution
		if at := slices.IndexFunc(executions, func(e execution) bool { return e.Fence == a.ID }); at >= 0 {
			e = &executions[at]
		}
		t.compareAttempt(run, a, e)
	}
	for _, e := range executions {
		if !slices.ContainsFunc(run.Attempts, func(a job.Attempt) bool { return a.ID == e.Fence }) {
			t.find(LostResult, "history does not have %+v, only %+v", e, run.Attempts)
		}
	}
}

// compareAttempt takes a nil execution if the witness saw none.
func (t *trial) compareAttempt(run *job.Run, a *job.Attempt, e *execution) {
	if a.Status == job.Lost {
		t.lost[a.ID] = true
	}
	unheard := a.Status == job.Lost && a.LateStatus == ""
	switch {
	case e != nil:
		if err := Agree(e, run, a); err != nil {
			t.find(LostResult, "%v", err)
		} else if unheard {
			t.unheard = append(t.unheard, e)
		} else if e.Start.After(t.lastHeard[e.PID]) {
			t.lastHeard[e.PID] = e.Start
		}
	case unheard && slices.ContainsFunc(t.Injuries, func(i Injury) bool {
		return i.Harm == Kill && i.Worker == a.Worker && i.Until.After(a.StartedAt.Add(-claimLife))
	}):
		t.Died++
	case unheard:
		t.find(Missed, "%+v of run %d never started and is lost, and its worker lived", *a, run.ID)
	case a.Status != job.Cancelled && a.LateStatus != job.Skipped && a.LateStatus != job.Cancelled:
		t.find(LostResult, "the witness never saw %+v of run %d", *a, run.ID)
	}
}

// findLostResults lets a result die only with its worker. A worker stores its results in order, so
// it also had the chance to store any that was there well before the start of one that it did store.
func (t *trial) findLostResults() {
	for _, e := range t.unheard {
		if _, killed := t.death(e); !killed {
			t.find(LostResult, "an attempt is lost, and its worker lived: %+v", *e)
		} else if !e.End.IsZero() && e.End.Add(time.Second).Before(t.lastHeard[e.PID]) {
			t.find(LostResult, "an attempt is lost, and later results of its worker are not: %+v", *e)
		} else {
			t.Died++
		}
	}
}

// claimLife is how long after a worker's death a scheduler that was frozen may still answer its last claim.
const claimLife = 30 * time.Second

// death is when the process of an execution was killed, if it was.
func (t *trial) death(e *execution) (at time.Time, killed bool) {
	for _, i := range t.Injuries {
		if i.Harm == Kill && i.Worker == e.Worker && i.PID == e.PID {
			return i.From, true
		}
	}
	return at, false
}
