package core

import (
	"cmp"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// tooLate is the time before which a fire of the job is a misfire, if nobody was there for it.
func (l *Leader) tooLate(j *jobState) Millis {
	return l.after(-l.config.MisfireAfter) - span(j.when().Jitter)
}

// misfire applies the job's policy to its unstarted fires, opened or not, given that no leader or
// no worker has been there since absentSince. A fire that is late only because the fleet was busy
// never comes here.
func (l *Leader) misfire(j *jobState, absentSince Millis, why job.ReasonCode) {
	oldest := j.next
	if len(j.fires) > 0 {
		oldest = j.fires[0].scheduledAt
	}
	if oldest == 0 || oldest > l.now {
		return
	}
	tooLate := l.tooLate(j)
	late := max(oldest, absentSince) < tooLate
	switch j.pattern().Misfire {
	case job.MisfireAll:
		j.behind = j.behind || late || why == job.ReasonNoWorker
		if j.behind {
			window := cmp.Or(span(j.pattern().MisfireWindow), subjects.Span(job.DefaultMisfireWindow))
			l.missBefore(j, min(l.now-window, tooLate), job.ReasonWindow)
		}
	case job.MisfireSkip:
		if late {
			l.missBefore(j, tooLate, why)
		}
	default:
		if late || j.gap != nil && j.gap.halt.Status == job.Missed {
			l.missBefore(j, l.newestDue(j), why)
		}
	}
}

// misfireReturned applies the policy to a fire whose trigger spent too long on its way to no one.
func (l *Leader) misfireReturned(r *run) {
	j := r.job
	if policy := j.pattern().Misfire; policy == job.MisfireSkip || policy != job.MisfireAll && j.cursor > r.scheduledAt {
		l.halt(r, job.Missed, &job.Reason{Code: job.ReasonNoWorker})
	}
}

func (l *Leader) newestDue(j *jobState) Millis {
	if !j.due(l.now) {
		return j.cursor
	}
	_, last := j.schedule.Between(j.cursor.Time(), l.now.Time())
	return subjects.At(last)
}

// missBefore gives up the job's unstarted fires that were due before a time.
func (l *Leader) missBefore(j *jobState, before Millis, why job.ReasonCode) {
	// The cursor can be past the newest waiting fire, when later ones were skipped. That one still runs.
	keep := 0
	if j.pattern().Misfire != job.MisfireSkip && j.pattern().Misfire != job.MisfireAll && !j.due(l.now) {
		keep = 1
	}
	for len(j.fires) > keep && j.fires[0].scheduledAt < before {
		r := j.fires[0]
		l.dismiss(r)
		l.recordPass(j, subjects.Pass{
			Status: job.Missed, Reason: &job.Reason{Code: why}, From: r.scheduledAt, Through: r.scheduledAt, Count: 1, Absorbs: r.id,
		})
	}
	l.pass(j, before-1, job.Missed, &job.Reason{Code: why})
}

// pass accounts for the job's due times up to through, without running them.
func (l *Leader) pass(j *jobState, through Millis, status job.Status, reason *job.Reason) {
	if !j.due(through) {
		return
	}
	count, last := j.schedule.Between(j.cursor.Time(), through.Time())
	l.recordPass(j, subjects.Pass{Status: status, Reason: reason, From: j.next, Through: subjects.At(last), Count: count})
	l.aim(j)
}

func (l *Leader) recordPass(j *jobState, p subjects.Pass) {
	if j.gap != nil && !j.gapContinues(&p) {
		l.closeGap(j)
	}
	switch p.Job = j.uid(); {
	case j.gap != nil:
		p.Run = j.gap.id
	case p.Absorbs != 0:
		p.Run = p.Absorbs
	default:
		p.Run = l.newID()
	}
	l.state.pass(l.now, j, recordItem(l, reasonSize(p.Reason), func(rec *subjects.Record) *[]subjects.Pass { return &rec.Passed }, p))
}

// gapContinues reports whether the open gap and the pass make one unbroken range with one reason.
func (j *jobState) gapContinues(p *subjects.Pass) bool {
	return j.gap.halt.Reason.Code == p.Reason.Code && j.schedule != nil &&
		subjects.At(j.schedule.Next(j.gap.gap.Through)) == p.From
}

// closeGapIfOver closes the open gap unless the next due time is likely to join it.
func (l *Leader) closeGapIfOver(j *jobState) {
	if j.gap != nil && !j.crew.starved() && !l.queueFull(j) {
		l.closeGap(j)
	}
}

func (l *Leader) closeGap(j *jobState) {
	if j.gap != nil {
		l.halt(j.gap, j.gap.halt.Status, nil)
	}
}

func reasonSize(r *job.Reason) int {
	if r == nil {
		return 0
	}
	return sizeOfFields + textSize(r.By, r.Text)
}
