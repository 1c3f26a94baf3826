package core

import (
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Submit opens a run for each trigger: for all of them or, with an error, for none.
func (l *Leader) Submit(now Millis, req Submit) ([]job.Receipt, error) {
	l.now = now
	jobs, err := l.checkSubmit(req.Triggers, req.Traceparent)
	if err != nil {
		return nil, err
	}
	receipts := make([]job.Receipt, len(jobs))
	for i, j := range jobs {
		t := &req.Triggers[i]
		if id, ok := j.app.keys.lookup(now, jobKey{j.uid(), t.Key}); ok {
			receipts[i] = job.Receipt{Run: id, Repeat: true}
			continue
		}
		o := subjects.Opening{Cause: job.CauseManual, By: req.By, Params: t.Params, Key: t.Key, Particulars: l.particularsOf(t, req.Traceparent)}
		if o.Particulars != nil {
			o.ScheduledAt = o.Particulars.NotBefore
		}
		r := l.open(j, o)
		receipts[i].Run = r.id
		l.hold(r)
	}
	l.auditSubmit(req.Audit, jobs, receipts)
	return receipts, nil
}

func (l *Leader) particularsOf(t *job.Trigger, traceparent string) *subjects.Particulars {
	notBefore := subjects.At(t.At)
	if t.Delay > 0 {
		notBefore = l.after(t.Delay.Std())
	}
	if notBefore == 0 && t.RouteKey == "" && len(t.Workers) == 0 && traceparent == "" {
		return nil
	}
	return &subjects.Particulars{NotBefore: notBefore, RouteKey: t.RouteKey, Workers: t.Workers, Traceparent: traceparent}
}

func (l *Leader) checkSubmit(triggers []job.Trigger, traceparent string) ([]*jobState, error) {
	type load struct{ runs, bytes int }
	loads := map[*app]*load{}
	jobs := make([]*jobState, len(triggers))
	var j *jobState
	var added *load
	for i := range triggers {
		t := &triggers[i]
		if ref := (job.Ref{App: t.App, Name: t.Job}); j == nil || j.ref() != ref {
			var err error
			if j, err = l.state.needJob(ref); err != nil {
				return nil, &job.ItemError{Index: i, Err: err}
			}
			if added = loads[j.app]; added == nil {
				added = &load{}
				loads[j.app] = added
			}
		}
		jobs[i] = j
		if _, repeat := j.app.keys.lookup(l.now, jobKey{j.uid(), t.Key}); repeat {
			continue
		}
		added.runs++
		added.bytes += weigh(t.Params, l.particularsOf(t, traceparent))
		if err := l.checkRoom(j.app, added.runs, added.bytes); err != nil {
			return nil, &job.ItemError{Index: i, Err: err}
		}
	}
	return jobs, nil
}

func (l *Leader) checkRoom(a *app, runs, bytes int) error {
	if a.submitted+runs <= l.config.MaxSubmitted && a.submittedBytes+int64(bytes) <= l.config.MaxSubmittedBytes {
		return nil
	}
	return job.Refuse(job.ErrFull, "app %s may hold %d submitted runs or %d MiB of their parameters, and has %d with %d MiB: let its workers catch up, then try again",
		a.spec.Name, l.config.MaxSubmitted, l.config.MaxSubmittedBytes>>20, a.submitted, a.submittedBytes>>20)
}

func (l *Leader) open(j *jobState, o subjects.Opening) *run {
	o.Run, o.Job = l.newID(), j.uid()
	size := weigh(o.Params, o.Particulars) + textSize(o.By, o.Key)
	return l.state.open(l.now, j, recordItem(l, size, func(rec *subjects.Record) *[]subjects.Opening { return &rec.Opened }, o))
}

// Rerun opens a run that repeats an earlier one, by the job's current definition.
func (l *Leader) Rerun(now Millis, req Rerun) (job.Receipt, error) {
	l.now = now
	j, err := l.checkRerun(&req)
	if err != nil {
		return job.Receipt{}, err
	}
	r := l.openRerun(j, &req)
	l.audit(req.Audit, runChange(r))
	l.hold(r)
	return job.Receipt{Run: r.id}, nil
}

func (l *Leader) checkRerun(req *Rerun) (*jobState, error) {
	j, err := l.state.needJob(req.Job)
	if err != nil {
		return nil, err
	}
	if after, p := j.pattern().After, &req.Particulars; after != nil && after.FanOut && !p.FanOut && p.Parents != nil {
		return nil, job.Refuse(job.ErrConflict, "run %d got no items to fan out over: run its parent again, or mark it as succeeded", p.Origin)
	}
	return j, l.checkRoom(j.app, 1, weigh(req.Params, &req.Particulars))
}

func (l *Leader) openRerun(j *jobState, req *Rerun) *run {
	p := req.Particulars
	p.Traceparent = l.below(p.Traceparent, j.uid(), p.Origin)
	return l.open(j, subjects.Opening{Cause: job.CauseRerun, By: req.By, ScheduledAt: req.ScheduledAt, Params: req.Params, Particulars: &p})
}

// Cancel ends a waiting run, or has a running one stopped. It knows only live runs.
func (l *Leader) Cancel(now Millis, req Cancel) (struct{}, error) {
	l.now = now
	r, err := l.state.needRun(req.Run)
	if err != nil {
		return struct{}{}, err
	}
	if r.gap != nil {
		return struct{}{}, job.Refuse(job.ErrConflict, "run %d is already %s", r.id, r.status())
	}
	l.audit(req.Audit, runChange(r))
	l.cancel(r, &job.Reason{Code: job.ReasonCancelled, By: req.By})
	return struct{}{}, nil
}

func (s *State) needRun(id int64) (*run, error) {
	if r := s.runs.get(id); r != nil {
		return r, nil
	}
	return nil, job.Refuse(job.ErrNotFound, "run %d is neither waiting nor running", id)
}
