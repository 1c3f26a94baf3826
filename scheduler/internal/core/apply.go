package core

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/jetjob/jetjob/scheduler/placeholder"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// edit is one job of an Apply, checked.
type edit struct {
	spec   *job.Spec // without Paused and Initial
	past   []job.PastScript
	note   string
	paused *bool
	size   int
	job    *jobState // nil for a new one
	change job.Change
}

// Apply creates and edits jobs: all of them or, with an error that names the first at fault, none.
func (l *Leader) Apply(now Millis, req Apply) ([]job.Change, error) {
	l.now = now
	calendars, err := l.checkCalendars(req)
	if err != nil {
		return nil, err
	}
	edits, err := l.checkApply(req, calendars)
	if err != nil {
		return nil, err
	}
	dropped, err := l.checkPrune(req)
	if err != nil {
		return nil, err
	}
	calendarChanges := l.applyCalendars(req, calendars)
	appChanges := l.applyApps(req)
	l.auditApply(req, edits, dropped)
	changes := make([]job.Change, len(edits))
	// New jobs come first. An edit can end runs, and the steps after those need all their parents to exist.
	for _, created := range []bool{true, false} {
		for i := range edits {
			if changes[i] = edits[i].change; !req.DryRun && created == (changes[i].Kind == job.Created) {
				l.applyEdit(&edits[i], req.By, req.Note)
			}
		}
	}
	return slices.Concat(changes, calendarChanges, l.prune(req, dropped), appChanges), nil
}

func (l *Leader) checkApply(req Apply, calendars calendarEdits) ([]edit, error) {
	edits := make([]edit, len(req.Jobs))
	batch := make(map[job.Ref]*job.Spec, len(req.Jobs))
	for i, spec := range req.Jobs {
		var err error
		ref := spec.Ref()
		switch j := l.state.jobNamed(ref); {
		case batch[ref] != nil:
			err = &job.FieldError{Field: "name", Message: fmt.Sprintf("%s is defined twice: remove or rename one", ref)}
		case i < len(req.Expect) && req.Expect[i] != j.revisionNumber():
			err = staleRevision(ref, j, req.Expect[i])
		default:
			edits[i], err = l.checkEdit(spec, j, calendars)
		}
		if err != nil {
			return nil, &job.ItemError{Index: i, Err: err}
		}
		batch[ref] = spec
	}
	family := ancestry{state: l.state, batch: batch, sight: req.Sight, sound: map[job.Ref]bool{}, roots: map[job.Ref][]job.Ref{}}
	for i, spec := range req.Jobs {
		err := family.check(spec)
		if err == nil && edits[i].change.Kind != job.Unchanged {
			err = family.checkJoin(spec)
		}
		if err != nil {
			return nil, &job.ItemError{Index: i, Err: err}
		}
	}
	return edits, nil
}

func (j *jobState) revisionNumber() int {
	if j == nil {
		return 0
	}
	return j.definition.Number
}

func staleRevision(ref job.Ref, j *jobState, expected int) error {
	switch {
	case j == nil:
		return job.Refuse(job.ErrConflict, "job %s does not exist, so it is not at revision %d", ref, expected)
	case expected == 0:
		return job.Refuse(job.ErrConflict, "job %s already exists, at revision %d", ref, j.definition.Number)
	default:
		return job.Refuse(job.ErrConflict, "job %s is at revision %d, not %d: read it again and redo your change", ref, j.definition.Number, expected)
	}
}

func (l *Leader) checkEdit(given *job.Spec, j *jobState, calendars calendarEdits) (edit, error) {
	e := edit{spec: new(*given), paused: given.Paused, job: j}
	e.spec.Paused, e.spec.Initial = nil, nil
	var initial job.Initial
	if j == nil && given.Initial != nil {
		initial = *given.Initial
	}
	if e.past, e.note = initial.Scripts, initial.Note; initial.Paused {
		e.paused = new(true)
	}
	definition := encoded(e.spec)
	e.size = len(definition)
	e.change = job.Change{App: given.App, Name: given.Name, Revision: j.revisionNumber()}
	switch {
	case j == nil:
		e.change.Kind = job.Created
		e.change.Revision = len(e.past) + 1
	case !bytes.Equal(definition, encoded(j.definition.Spec())):
		e.change.Kind = job.Updated
		e.change.Revision++
	case e.paused == nil || *e.paused == (j.pause != nil):
		e.change.Kind = job.Unchanged
	case *e.paused:
		e.change.Kind = job.Paused
	default:
		e.change.Kind = job.Resumed
	}
	if err := placeholder.Check(given, e.size); err != nil {
		return e, err
	}
	if given.Schedule == nil || j != nil && sameSchedule(given.Schedule, j.when()) {
		return e, nil
	}
	compiled, err := l.compileAfter(calendars, *given.Schedule)
	// A job that arrives paused may have had its last fire since its file was written, which must not hold up the others.
	if err == nil && !initial.Paused && !onlyEnds(j, *given.Schedule) && compiled.Next(l.now.Time()).IsZero() {
		err = &job.FieldError{Field: "schedule", Message: fmt.Sprintf("would never fire, as no time to come matches it (%s): check its dates", compiled.Describe())}
	}
	return e, err
}

// onlyEnds reports whether an edit changes nothing of a job's due times but their end, which may well be now.
func onlyEnds(j *jobState, edited job.Schedule) bool {
	if j == nil {
		return false
	}
	edited.End = j.when().End
	return sameSchedule(&edited, j.when())
}

func (l *Leader) applyEdit(e *edit, by, note string) {
	if e.change.Kind == job.Created || e.change.Kind == job.Updated {
		save := func(spec *job.Spec, size int, note string) {
			revision := &job.Revision{Number: e.job.revisionNumber() + 1, Spec: spec, Author: by, Note: note, At: l.now.Time()}
			if e.job == nil {
				e.job = l.createJob(revision, size)
			} else {
				l.reviseJob(e.job, revision, size)
			}
		}
		for _, script := range e.past {
			past := e.spec.WithSource(script.Source)
			save(past, len(encoded(past)), script.Note)
		}
		save(e.spec, e.size, cmp.Or(e.note, note))
	}
	if e.paused != nil {
		l.setPaused(e.job, *e.paused, by, note)
	}
}

func (l *Leader) createJob(revision *job.Revision, size int) *jobState {
	if a := l.state.apps[revision.Spec.App]; a == nil || !a.declared {
		l.saveApp(job.AppSpec{Name: revision.Spec.App})
	}
	revision.UID = l.newID()
	j := l.saveJob(revision, size)
	l.equip(j)
	return j
}

func (l *Leader) reviseJob(j *jobState, revision *job.Revision, size int) {
	l.fireDue(j) // what came due before the edit did so by the old definition
	if !sameSchedule(j.when(), scheduleOf(revision.Spec)) {
		l.passAll(j, &job.Reason{Code: job.ReasonRescheduled})
	}
	j.behind = j.behind && revision.Spec.Misfire == job.MisfireAll
	l.children.remove(j)
	revision.UID = j.uid()
	l.saveJob(revision, size)
	l.recrew(j)
	// Halting one run can pause the job and so end others, so go through a copy.
	for _, r := range slices.Collect(j.runs.forward()) {
		if !r.ended && r.attempts > 0 {
			l.dropForbiddenRetries(r)
		} else if r.stage == queued || r.stage == admitted {
			l.watchDeadline(r)
		}
	}
}

func (l *Leader) saveJob(revision *job.Revision, size int) *jobState {
	recordItem(l, size+textSize(revision.Author, revision.Note), func(rec *subjects.Record) *[]*job.Revision { return &rec.Saved }, revision)
	j := l.state.saveJob(l.now, revision)
	l.children.add(j)
	l.changed(j)
	return j
}
