package core

import (
	"cmp"
	"maps"
	"slices"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Restored counts what a restore found, and what it did to the live runs.
type Restored struct {
	Apps, Jobs int
	// Lost runs were running, and Cancelled ones were waiting. Kept ones are not due yet.
	Lost, Cancelled, Kept int
}

// Restore makes the entries that follow the journal of a backup, and takes the state over.
//
// The installation may have gone on after the backup, so whatever it could have run by now ends
// here, with no retry and no children. The entries are an epoch of their own, which tells the next
// leader to miss every due time before its start.
func Restore(state *State, now Millis) ([]*subjects.Entry, Restored) {
	l := &Leader{state: state, now: now} // only to gather records: it has no queues to keep in step
	l.openEpoch(&subjects.Elected{Node: "restore", NewInbox: true, Restored: true})

	var done Restored
	for _, r := range slices.Collect(state.runsByID.forward()) {
		switch {
		case r.gap != nil:
			continue // the next leader closes it
		case r.running > 0:
			done.Lost++
		case r.startableAt() > now:
			done.Kept++
			continue
		default:
			done.Cancelled++
		}
		l.abandon(r)
	}
	l.forgetWorkers()
	l.abandonFlows()
	for _, a := range state.apps {
		if done.Jobs += len(a.jobs); a.declared {
			done.Apps++
		}
	}
	return l.out.Entries, done
}

// startableAt is the earliest that a run with nothing running may start an attempt.
func (r *run) startableAt() Millis {
	var first Millis
	for i := range r.shards {
		if sh := &r.shards[i]; sh.status == job.Waiting {
			at := max(r.readyAt(), sh.retryAt)
			first = min(cmp.Or(first, at), at)
		}
	}
	return first
}

func (l *Leader) abandon(r *run) {
	l.recordHalt(r, subjects.Halt{Run: r.id, Status: job.Cancelled, Reason: &job.Reason{Code: job.ReasonInBackup}})
	for i := range r.shards {
		if sh := &r.shards[i]; sh.status == job.Running {
			l.state.finish(l.now, sh, l.recordOutcome(subjects.Outcome{Result: sh.loss(l.now)}))
		}
	}
}

// forgetWorkers has every worker leave, so that no late result brings a lost run back with its
// retries and children. Those that are still there join again.
func (l *Leader) forgetWorkers() {
	known := map[Address]bool{}
	for _, a := range l.state.apps {
		for _, w := range a.workers {
			known[w.address()] = true
		}
	}
	for _, lost := range l.state.lost.byID {
		known[lost.address()] = true
	}
	for _, at := range slices.SortedFunc(maps.Keys(known), func(a, b Address) int {
		return cmp.Or(cmp.Compare(a.App, b.App), cmp.Compare(a.Worker, b.Worker))
	}) {
		note := &subjects.WorkerStateNote{App: at.App, ID: at.Worker, Gone: true, Left: true}
		l.record(sizeOfFields + textSize(at.App, at.Worker)).Worker = note
		l.state.noteWorker(note)
	}
}

// missSinceBackup gives up every due time so far, whatever the misfire policy, if this is the first
// epoch after a restore.
func (l *Leader) missSinceBackup(jobs []*jobState) {
	if !l.state.restored {
		return
	}
	l.state.restored = false
	for _, j := range jobs {
		l.pass(j, l.now, job.Missed, &job.Reason{Code: job.ReasonRestored})
	}
}

// abandonFlows ends flows, joins and backfills, which may all have gone on after the backup.
func (l *Leader) abandonFlows() {
	for _, sc := range l.state.sortedScopes() {
		l.noteScope(subjects.ScopeNote{Scope: sc.note.Scope, Forget: true})
	}
	for _, j := range l.state.jobsInOrder() {
		for _, b := range j.backfills {
			if !b.over() {
				l.recordCancelled(j, b)
			}
		}
	}
}
