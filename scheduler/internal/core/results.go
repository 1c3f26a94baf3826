package core

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Report takes the report at a sequence of the inbox. Reports must come in order, and repeats are
// ignored. A nil report stands for a message that could not be read.
//
// A result is believed only from the worker that the attempt was handed to.
func (l *Leader) Report(now Millis, sequence uint64, from Address, report *subjects.Report) {
	l.now = now
	if sequence <= l.state.inbox {
		return
	}
	if report != nil {
		l.takeReport(from, report)
	}
	l.recordLike(sizeOfFields, func(rec *subjects.Record) bool { return rec.Inbox != 0 }).Inbox = sequence
	l.state.inbox = sequence
}

func (l *Leader) takeReport(from Address, report *subjects.Report) {
	for _, p := range report.Progress {
		if sh := l.state.running[p.Attempt]; sh != nil && sh.on.address() == from {
			p.Message = job.Cut(p.Message, subjects.MaxProgressBytes)
			setProgress(sh, recordItem(l, textSize(p.Message), func(rec *subjects.Record) *[]subjects.Progress { return &rec.Progress }, p))
		}
	}
	for _, result := range report.Results {
		if l.takeUnusual(from, &result) {
			continue
		}
		if sh := l.state.running[result.Attempt]; sh != nil && sh.on.address() == from {
			l.finish(sh, l.tidy(result))
		} else if lost := l.state.lost.byID[result.Attempt]; lost != nil && lost.address() == from {
			l.takeLate(lost, l.tidy(result))
		}
	}
	if report.Declaration != nil {
		l.takeDeclaration(from, report.Declaration)
	}
	if report.Goodbye == nil {
		return
	}
	if subjects.IsShared(from.Worker) {
		l.relieve(from, report.Goodbye)
	} else if w := l.contact(from); w != nil {
		w.leaving = true
		l.takeBack(w, report.Goodbye.Accepted)
		l.disown(l.state.lost.of(w.app, w.id), report.Goodbye.Accepted)
		l.giveUp(w, true)
	}
}

// tidy holds a result to our limits, whatever program sent it.
func (l *Leader) tidy(result subjects.Result) subjects.Result {
	switch result.Status {
	case "", job.Failed, job.TimedOut, job.Cancelled:
	case job.Succeeded:
		result.Status = ""
	default:
		result.Status = job.Failed
	}
	if result.Output != nil {
		err := job.CheckValue(result.Output, job.MaxOutputBytes)
		if err == nil && !json.Valid(result.Output) {
			err = errors.New("is not JSON")
		}
		if err != nil {
			result.Status, result.Permanent, result.Output, result.Error = job.Failed, true, nil, "the output "+err.Error()
		}
	}
	result.Error = job.Cut(result.Error, job.MaxErrorBytes)
	result.Shutdown = result.Shutdown && result.Status == job.Failed
	result.RetryAfter = min(max(result.RetryAfter, 0), subjects.Span(job.MaxDuration))
	if result.StartedAt <= 0 || result.StartedAt > l.after(job.MaxDuration) {
		result.StartedAt = l.now
	}
	result.EndedAt = min(max(result.EndedAt, result.StartedAt), l.after(job.MaxDuration))
	return result
}

const longBacklog = 1000

// finish records how a running attempt ended, and what follows from that.
func (l *Leader) finish(sh *shard, result subjects.Result) {
	r := sh.run
	l.state.finish(l.now, sh, l.recordOutcome(subjects.Outcome{Result: result, RetryAt: l.retryAt(sh, &result)}))
	l.vacated(sh)
	if sh.status == job.Waiting {
		l.tryAgain(sh)
	}
	l.yieldIfIdle(r)
	l.concludeIfEnded(r)
	// A change of class moves the whole backlog, so a job with a long one may turn slow, but not back and forth.
	if j := r.job; (!j.slow || j.admitted.len <= longBacklog) && j.classify() {
		l.readmit(j)
	}
}

func (l *Leader) recordOutcome(o subjects.Outcome) *subjects.Outcome {
	return recordItem(l, textSize(o.Error)+len(o.Output), func(rec *subjects.Record) *[]subjects.Outcome { return &rec.Outcomes }, o)
}

// vacated frees what a shard held while it ran.
func (l *Leader) vacated(sh *shard) {
	j := sh.run.job
	l.alarms.clear(&sh.alarm)
	sh.countSlow(false)
	l.markIfParked(j)
	if len(j.app.lanes) > 0 {
		l.markToServe(j.app)
	}
}

// tryAgain makes a shard that was running available again.
func (l *Leader) tryAgain(sh *shard) {
	switch r := sh.run; {
	case r.stage != admitted || r.job.crowded:
		l.yieldIfIdle(r)
	case r.canSplit():
		l.withdrawWaiting(r)
		l.release(r)
	default:
		l.releaseShard(sh)
	}
}

// yieldIfIdle sends a live run with nothing running to the head of the queue if it has no right to
// a place: because the job is crowded, or because a late result has brought it back.
func (l *Leader) yieldIfIdle(r *run) {
	if j := r.job; !r.ended && r.running == 0 && (r.stage == unstaged || r.stage == admitted && j.crowded) {
		l.dismiss(r)
		r.stage = queued
		r.itsQueue().pushFront(r)
		l.markToAdmit(j)
	}
}

const (
	// timeoutGrace leaves it to the worker to enforce a timeout first.
	timeoutGrace = 2 * time.Second
	stopEvery    = 2 * time.Second
)

func (l *Leader) watchAttempts(r *run) {
	for i := 0; r.running > 0 && i < len(r.shards); i++ {
		if sh := &r.shards[i]; sh.status == job.Running {
			sh.countSlow(r.slow())
			l.watchAttempt(sh)
		}
	}
}

// watchAttempt tells the worker to stop a running attempt if it should, and goes on telling it until it has.
func (l *Leader) watchAttempt(sh *shard) {
	signal := subjects.Signal{Header: subjects.Current}
	switch overdue := sh.expires + subjects.Span(timeoutGrace); {
	case sh.run.cancelled():
		signal.Stop = []int64{sh.last().ID}
	case sh.expires == 0:
		return
	case l.now < overdue:
		l.alarms.set(sh, overdue)
		return
	default:
		signal.Expire = []int64{sh.last().ID}
	}
	l.out.AfterCommit = append(l.out.AfterCommit, to(sh.on, signal))
	l.alarms.set(sh, l.after(stopEvery))
}

func (sh *shard) ring(l *Leader) {
	if sh.status == job.Running {
		l.watchAttempt(sh)
	} else {
		l.releaseShard(sh)
	}
}
