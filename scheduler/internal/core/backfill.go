package core

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// StartBackfill runs a job for each of its due times from From through Through.
type StartBackfill struct {
	Job     job.Ref   `json:"job"`
	From    time.Time `json:"from"`
	Through time.Time `json:"through"`
	// MaxRunning is from 1 to job.MaxBackfillRunning. The job's overlap policy holds besides.
	MaxRunning int `json:"max_running"`
	// Preview starts nothing.
	Preview bool            `json:"preview,omitempty"`
	By      string          `json:"by"`
	Audit   *job.AuditEntry `json:"audit,omitempty"`
}

// CancelBackfill cancels a backfill and its live runs.
type CancelBackfill struct {
	Job   job.Ref         `json:"job"`
	ID    int64           `json:"id"`
	By    string          `json:"by"`
	Audit *job.AuditEntry `json:"audit,omitempty"`
}

type backfill struct {
	subjects.Backfill
	schedule schedule.Schedule // compiled on first use
}

func (b *backfill) live() int64 { return b.Opened - b.Succeeded - b.Unsuccessful }
func (b *backfill) over() bool  { return b.live() == 0 && (b.Cancelled || b.Opened == b.Total) }

func (b *backfill) unrolling() bool { return !b.Cancelled && b.Opened < b.Total }

// backfillingBy lists the jobs with a backfill that has yet to ask a calendar, which they themselves may no longer use.
func (s *State) backfillingBy(calendar string) (jobs []*jobState) {
	for _, j := range s.active {
		if !j.deleted() && slices.ContainsFunc(j.backfills, func(b *backfill) bool { return b.unrolling() && b.Schedule.Calendar == calendar }) {
			jobs = append(jobs, j)
		}
	}
	slices.SortFunc(jobs, func(a, b *jobState) int { return cmp.Compare(a.uid(), b.uid()) })
	return jobs
}

// recountBackfills counts afresh the due times that the job's backfills have yet to reach.
func (l *Leader) recountBackfills(j *jobState) {
	for _, b := range j.backfills {
		if b.schedule = nil; !b.unrolling() {
			continue
		}
		recounted := b.Backfill
		if recounted.Total = b.Opened; l.nextInRange(b, b.Cursor) != 0 {
			left, _ := b.schedule.Between(b.Cursor.Time(), b.Through.Time())
			recounted.Total += left
		}
		if recounted.Total != b.Total {
			l.saveBackfill(j, recounted)
		}
	}
}

// nextInRange is the first due time of the range after a time, or 0.
func (l *Leader) nextInRange(b *backfill, after Millis) Millis {
	if b.schedule == nil {
		var err error
		if b.schedule, err = l.state.compile(b.Schedule, b.Anchor); err != nil {
			return 0
		}
	}
	if next := subjects.At(b.schedule.Next(after.Time())); next <= b.Through {
		return next
	}
	return 0
}

// StartBackfill returns the backfill, or what it would be.
func (l *Leader) StartBackfill(now Millis, req StartBackfill) (job.Backfill, error) {
	l.now = now
	j, err := l.state.needJob(req.Job)
	if err != nil {
		return job.Backfill{}, err
	}
	b, err := l.planBackfill(j, req)
	if err != nil {
		return job.Backfill{}, err
	}
	if !req.Preview {
		b.ID = l.newID()
		b = l.saveBackfill(j, b.Backfill)
		l.audit(req.Audit, backfillChange(j, b))
		l.markToAdmit(j)
	}
	return l.backfillInfo(j, b), nil
}

func backfillChange(j *jobState, b *backfill) job.AuditChange {
	return job.AuditChange{App: j.app.spec.Name, Job: j.definition.Name, Target: fmt.Sprint("backfill ", b.ID), Count: b.Total}
}

func (l *Leader) planBackfill(j *jobState, req StartBackfill) (*backfill, error) {
	spec, from, through := *j.when(), subjects.At(req.From), subjects.At(req.Through)
	switch {
	case spec.Cron == "" && spec.Every == 0:
		return nil, job.Refuse(job.ErrInvalid, "job %s has no cron or every schedule, so it has no past due times: trigger it with a time instead", req.Job)
	case from <= 0 || through < from:
		return nil, &job.FieldError{Field: "from", Message: "must be after 1970, and no later than the end of the range"}
	case len(slices.DeleteFunc(slices.Clone(j.backfills), (*backfill).over)) >= job.MaxBackfills:
		return nil, job.Refuse(job.ErrFull, "job %s has %d backfills under way: wait for one, or cancel it", req.Job, job.MaxBackfills)
	}
	// The range takes the place of the schedule's bounds, and an interval's grid is extended back over it.
	anchor := subjects.At(j.anchor.Time().Truncate(time.Second))
	if !spec.Start.IsZero() {
		anchor = subjects.At(spec.Start)
	}
	spec.Start, spec.End, spec.Jitter = time.Time{}, time.Time{}, 0
	if every := schedule.Interval(spec); every > 0 {
		step := subjects.Span(every)
		spec.Start = (from + ((anchor-from)%step+step)%step).Time()
	}
	b := &backfill{Backfill: subjects.Backfill{
		Job: j.uid(), Schedule: spec, Anchor: anchor, From: from, Through: min(through, l.now), Cursor: from - 1,
		MaxRunning: req.MaxRunning, By: req.By, At: l.now,
	}}
	if l.nextInRange(b, b.Cursor) == 0 {
		return nil, job.Refuse(job.ErrInvalid, "job %s had no due time in that range, of which only the past counts", req.Job)
	}
	if b.Total, _ = b.schedule.Between(b.Cursor.Time(), b.Through.Time()); b.Total > job.MaxBackfillRuns {
		return nil, job.Refuse(job.ErrInvalid, "the range has %d due times, and the limit is %d: split it", b.Total, job.MaxBackfillRuns)
	}
	return b, nil
}

func (l *Leader) saveBackfill(j *jobState, saved subjects.Backfill) *backfill {
	l.record(len(encoded(&saved))).Backfill = &saved
	return l.state.saveBackfill(j, saved)
}

func (l *Leader) recordCancelled(j *jobState, b *backfill) {
	cancelled := b.Backfill
	cancelled.Cancelled = true
	l.saveBackfill(j, cancelled)
}

// unroll opens the next runs of the job's backfills, as far as their limits allow.
func (l *Leader) unroll(j *jobState) {
	for _, b := range j.backfills {
		for !j.deleted() && b.unrolling() && b.live() < int64(b.MaxRunning) {
			due := l.nextInRange(b, b.Cursor)
			if due == 0 { // the rules of its zone have changed
				l.recountBackfills(j)
				break
			}
			l.hold(l.open(j, subjects.Opening{Cause: job.CauseBackfill, By: b.By, ScheduledAt: due, Particulars: &subjects.Particulars{Backfill: b.ID}}))
		}
	}
}

// roomForBackfill reports whether a backfill's run can take a place that no live run is about to need.
func (l *Leader) roomForBackfill(j *jobState) bool {
	if j.queue.len > 0 || j.admitted.len >= j.limit() {
		return false
	}
	if j.admitted.len+1 < j.limit() || j.next == 0 {
		return true
	}
	// It would take the last place. It may if it will probably be done in time, or if it never could be.
	return j.limit() == 1 && (l.now+j.usual < j.next || subjects.At(j.schedule.Next(j.next.Time()))-j.next < 2*j.usual)
}

// CancelBackfill returns the backfill as it is now.
func (l *Leader) CancelBackfill(now Millis, req CancelBackfill) (job.Backfill, error) {
	l.now = now
	j, err := l.state.needJob(req.Job)
	if err != nil {
		return job.Backfill{}, err
	}
	b := j.backfill(req.ID)
	if b == nil {
		return job.Backfill{}, job.Refuse(job.ErrNotFound, "job %s has no backfill %d", req.Job, req.ID)
	}
	if !b.over() {
		l.recordCancelled(j, b)
		l.audit(req.Audit, backfillChange(j, b))
	}
	for _, r := range slices.Collect(j.runs.forward()) {
		if !r.ended && r.particular().Backfill == b.ID {
			l.cancel(r, &job.Reason{Code: job.ReasonCancelled, By: req.By})
		}
	}
	return l.backfillInfo(j, b), nil
}

// Backfills lists a job's recent backfills, newest first.
func (l *Leader) Backfills(now Millis, ref job.Ref) ([]job.Backfill, error) {
	l.look(now)
	j, err := l.state.needJob(ref)
	if err != nil {
		return nil, err
	}
	infos := []job.Backfill{}
	for _, b := range slices.Backward(j.backfills) {
		infos = append(infos, l.backfillInfo(j, b))
	}
	return infos, nil
}

const comingShown = 10

func (l *Leader) backfillInfo(j *jobState, b *backfill) job.Backfill {
	info := job.Backfill{
		ID: b.ID, App: j.pattern().App, Job: j.definition.Name, From: b.From.Time(), Through: b.Through.Time(), MaxRunning: b.MaxRunning,
		By: b.By, CreatedAt: b.At.Time(), Total: b.Total, Succeeded: b.Succeeded, Unsuccessful: b.Unsuccessful,
	}
	switch {
	case !b.over():
		info.Status = job.Running
	case b.Cancelled:
		info.Status = job.Cancelled
	case b.Unsuccessful > 0:
		info.Status = job.Failed
	default:
		info.Status = job.Succeeded
	}
	for due := l.nextInRange(b, b.Cursor); due != 0 && !b.Cancelled && len(info.Coming) < comingShown; due = l.nextInRange(b, due) {
		info.Coming = append(info.Coming, due.Time())
	}
	return info
}
