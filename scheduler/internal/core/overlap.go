package core

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"github.com/jetjob/jetjob/subjects/job"
)

// stage is where a live run stands with its job's overlap policy.
type stage uint8

const (
	unstaged stage = iota
	held           // until its time
	queued         // behind other runs of its job
	admitted       // its shards may be handed out, and it keeps its place through retries
)

type runDispatch struct {
	alarm // its time while it is held, then its start deadline
	stage stage
	items *[]json.RawMessage // of a fan-out, once they are needed
}

// readyAt is when the run may start at the earliest.
func (r *run) readyAt() Millis {
	if r.cause == job.CauseSchedule {
		return r.scheduledAt + r.jitter()
	}
	return max(r.createdAt, r.particular().NotBefore)
}

// hold keeps a new run back until its time, if that is not now.
func (l *Leader) hold(r *run) {
	if at := r.readyAt(); at > l.now {
		r.stage = held
		l.alarms.set(r, at)
		return
	}
	l.arrive(r)
}

func (r *run) ring(l *Leader) {
	if r.stage == held {
		r.stage = unstaged
		l.hold(r)
		return
	}
	l.watchDeadline(r)
}

// arrive applies the overlap policy to a run whose time has come.
func (l *Leader) arrive(r *run) {
	j := r.job
	if l.watchDeadline(r); r.ended {
		return
	}
	if !r.backfilling() && j.wouldDisplace() {
		if j.pattern().Overlap == job.OverlapSkip {
			l.halt(r, job.Skipped, &job.Reason{Code: job.ReasonOverlap, Run: j.blocker().id})
			return
		}
		// An end can pause the job and so end other runs, this one too.
		for _, old := range slices.AppendSeq(slices.Collect(j.queue.forward()), j.admitted.forward()) {
			if !old.ended && !old.backfilling() {
				l.cancel(old, &job.Reason{Code: job.ReasonReplaced, Run: r.id})
			}
		}
		if r.ended {
			return
		}
	}
	r.stage = queued
	r.itsQueue().pushBack(r)
	l.markToAdmit(j)
	if len(j.backfills) > 0 && !r.backfilling() && j.admitted.len >= j.limit() && j.queue.len == 1 {
		l.readmit(j) // a backfill's run that is not running gives up its place
	}
}

func (r *run) backfilling() bool { return r.cause == job.CauseBackfill }

func (r *run) itsQueue() *runList {
	if r.backfilling() {
		return &r.job.later
	}
	return &r.job.queue
}

// blocker is a run that is under way, or next. A backfill's runs do not count: a live run waits for
// one that is running, and is never skipped for it.
func (j *jobState) blocker() *run {
	for r := j.admitted.head; r != nil; r = r.links[inStage].next {
		if !r.backfilling() {
			return r
		}
	}
	return j.queue.head
}

// wouldDisplace reports whether a run arriving now would be skipped, or would replace another.
func (j *jobState) wouldDisplace() bool {
	policy := j.pattern().Overlap
	return (policy == job.OverlapSkip || policy == job.OverlapReplace) && j.blocker() != nil
}

// watchDeadline ends an unstarted run that is past its start deadline, or sets its alarm for then.
func (l *Leader) watchDeadline(r *run) {
	limit := span(r.job.pattern().StartDeadline)
	switch {
	case limit == 0 || r.attempts > 0 || r.backfilling():
		l.alarms.clear(&r.alarm)
	case l.now > r.readyAt()+limit:
		l.halt(r, job.Missed, &job.Reason{Code: job.ReasonDeadline})
	default:
		l.alarms.set(r, r.readyAt()+limit+1)
	}
}

// limit is how many runs of the job may be under way.
func (j *jobState) limit() int32 {
	if j.pattern().Overlap != job.OverlapAllow {
		return 1
	}
	return int32(min(cmp.Or(j.pattern().MaxRunning, math.MaxInt32), math.MaxInt32))
}

func (l *Leader) markToAdmit(j *jobState) {
	if !j.toAdmit {
		j.toAdmit = true
		l.toAdmit = append(l.toAdmit, j)
	}
}

func (l *Leader) admit(j *jobState) {
	j.toAdmit = false
	if j.crowded && j.admitted.len <= j.limit() {
		l.readmit(j)
	}
	for j.queue.len > 0 && j.admitted.len < j.limit() {
		l.admitRun(j.queue.head)
	}
	l.unroll(j)
	for j.later.len > 0 && l.roomForBackfill(j) {
		l.admitRun(j.later.head)
	}
	l.unpark(j)
}

func (l *Leader) admitRun(r *run) {
	r.itsQueue().remove(r)
	r.stage = admitted
	r.job.admitted.pushBack(r)
	l.release(r)
}

// readmit decides afresh which of the job's runs may go on, and where. Only those that are
// running keep their place for certain; the others return to the head of the queue, in order.
func (l *Leader) readmit(j *jobState) {
	for r := range j.admitted.backward() {
		l.withdrawWaiting(r)
		if r.running == 0 {
			j.admitted.remove(r)
			r.stage = queued
			r.itsQueue().pushFront(r)
		}
	}
	j.routing.recount(j)
	if j.crowded = j.admitted.len > j.limit(); !j.crowded {
		for r := range j.admitted.forward() {
			l.release(r)
		}
	}
	l.markToAdmit(j)
}

// dismiss takes a run out of every queue, because it has ended or is about to.
func (l *Leader) dismiss(r *run) {
	l.alarms.clear(&r.alarm)
	switch j := r.job; r.stage {
	case queued:
		r.itsQueue().remove(r)
	case admitted:
		l.withdrawWaiting(r)
		j.admitted.remove(r)
	case unstaged, held:
	}
	if j := r.job; j.queue.len > 0 || j.crowded || len(j.backfills) > 0 {
		l.markToAdmit(j)
	}
	r.stage = unstaged
}

// resumeRuns puts a job's live runs back where the last leader had them.
func (l *Leader) resumeRuns(j *jobState, lastAt Millis) {
	var arrived, notYet []*run
	for r := range j.runs.forward() {
		switch {
		case r.gap != nil:
		case r.attempts > 0 || r.readyAt() <= lastAt:
			arrived = append(arrived, r)
		default:
			notYet = append(notYet, r)
		}
	}
	slices.SortStableFunc(arrived, func(a, b *run) int {
		return cmp.Or(min(b.attempts, 1)-min(a.attempts, 1), cmp.Compare(a.readyAt(), b.readyAt()))
	})
	for _, r := range arrived {
		r.stage = admitted
		j.admitted.pushBack(r)
		l.watchAttempts(r)
	}
	l.readmit(j)
	for _, r := range notYet {
		r.stage = held
		l.alarms.set(r, r.readyAt())
	}
}

// resumeDeadlines needs the runs of every job to be in place, since a run that it ends can start another job's.
func (l *Leader) resumeDeadlines(j *jobState) {
	if j.pattern().StartDeadline == 0 {
		return
	}
	for _, r := range slices.Collect(j.runs.forward()) {
		if r.stage == queued || r.stage == admitted {
			l.watchDeadline(r)
		}
	}
}
