package core

import (
	"slices"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func (lost *lostAttempt) address() Address {
	return Address{lost.shard.run.job.app.spec.Name, lost.worker}
}

// loss is the result of a running attempt that is given up.
func (sh *shard) loss(now Millis) subjects.Result {
	return subjects.Result{Attempt: sh.last().ID, Status: job.Lost, StartedAt: subjects.At(sh.last().StartedAt), EndedAt: now}
}

// decides reports whether the attempt is still its shard's last word, and nothing has been built on its loss.
func (l *Leader) decides(lost *lostAttempt) bool {
	return lost.shard.last().ID == lost.id && lost.shard.status != job.Cancelled && l.now < lost.at+lostLife && !l.overtaken(lost.shard.run)
}

// displaced reports whether letting the attempt go on would break the overlap policy, or a cancel.
func (l *Leader) displaced(lost *lostAttempt) bool {
	r, j := lost.shard.run, lost.shard.run.job
	if !l.decides(lost) || r.cancelled() {
		return true
	}
	if j.pattern().Overlap != job.OverlapAllow && j.lastStarted != r.id {
		return true
	}
	others := 0
	for other := j.admitted.head; other != nil && j.admitted.len >= j.limit(); other = other.links[inStage].next {
		if other != r && other.running > 0 {
			others++
		}
	}
	return others >= int(j.limit())
}

// reunite deals with the lost attempts of a worker that turns out to be alive. It still runs them,
// or holds their results. Each carries on, unless another has taken its place.
func (l *Leader) reunite(w *worker, accepted int64) {
	if w.reunited {
		return
	}
	w.reunited = true
	var jobs []*jobState
	for _, lost := range l.disown(l.state.lost.of(w.app, w.id), accepted) {
		if l.displaced(lost) {
			w.orphans = append(w.orphans, lost)
			continue
		}
		r := lost.shard.run
		l.find(lost)
		if r.stage != admitted {
			l.dismiss(r)
			r.stage = admitted
			r.job.admitted.pushFront(r)
		}
		lost.shard.countSlow(r.slow())
		l.watchAttempt(lost.shard)
		if !slices.Contains(jobs, r.job) {
			jobs = append(jobs, r.job)
		}
	}
	for _, j := range jobs {
		l.readmit(j)
	}
	if len(w.orphans) > 0 {
		l.out.AfterCommit = append(l.out.AfterCommit, to(w, subjects.Signal{Header: subjects.Current, Stop: l.orphansToStop(w)}))
	}
}

// disown settles the lost attempts whose trigger the worker never accepted, and returns the others.
func (l *Leader) disown(attempts []*lostAttempt, accepted int64) []*lostAttempt {
	return slices.DeleteFunc(attempts, func(lost *lostAttempt) bool {
		switch {
		case lost.claim <= accepted:
			return false
		case l.decides(lost):
			l.find(lost)
			l.unstart(lost.shard)
		default:
			l.showLate(lost, subjects.Result{Attempt: lost.id, Status: job.Skipped, Error: "never reached its worker", StartedAt: lost.at, EndedAt: lost.at})
		}
		return true
	})
}

const maxStopsPerSignal = 10_000

func (l *Leader) orphansToStop(w *worker) (ids []int64) {
	w.orphans = slices.DeleteFunc(w.orphans, func(lost *lostAttempt) bool { return !l.state.lost.has(lost) })
	for _, lost := range w.orphans[:min(len(w.orphans), maxStopsPerSignal)] {
		ids = append(ids, lost.id)
	}
	return ids
}

// takeLate lets a result replace the loss, unless a retry has started. Being stopped as an orphan replaces nothing.
func (l *Leader) takeLate(lost *lostAttempt, result subjects.Result) {
	if !l.decides(lost) || result.Status == job.Cancelled && !lost.shard.run.cancelled() {
		l.showLate(lost, result)
		return
	}
	l.find(lost)
	l.finish(lost.shard, result)
}

func (l *Leader) showLate(lost *lostAttempt, result subjects.Result) {
	l.state.showLate(lost, &l.recordOutcome(subjects.Outcome{Result: result}).Result)
}

func (l *Leader) find(lost *lostAttempt) {
	sh, j := lost.shard, lost.shard.run.job
	l.withdraw(sh)
	recordItem(l, 0, func(rec *subjects.Record) *[]int64 { return &rec.Found }, lost.id)
	l.state.find(lost)
	l.watch(sh.on)
	l.followRevival(sh.run)
	if j.crew == nil { // deleted, and forgotten before this epoch
		l.equip(j)
	}
}
