package core

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// calendarEdit is one calendar of an Apply, checked.
type calendarEdit struct {
	was    *job.Calendar // nil for a new one
	spec   *job.Calendar
	days   *schedule.Calendar
	change job.Change
}

type calendarEdits []calendarEdit

func (l *Leader) checkCalendars(req Apply) (edits calendarEdits, err error) {
	total := len(l.state.calendars)
	for i, spec := range req.Calendars {
		e := calendarEdit{spec: spec, change: job.Change{Name: spec.Name, Calendar: true, Kind: job.Created}}
		if c := l.state.calendars[spec.Name]; c != nil {
			e.was, e.change.Kind, e.change.Revision = c.revision.Spec, job.Updated, c.revision.Number
		} else if total++; total > job.MaxCalendars {
			return nil, job.Refuse(job.ErrConflict, "calendar %s would pass the limit of %d calendars: delete one that no job uses", spec.Name, job.MaxCalendars)
		}
		switch {
		case edits.named(spec.Name) != nil:
			return nil, &job.FieldError{Field: fmt.Sprintf("calendars[%d].calendar", i), Message: spec.Name + " is defined twice: remove or rename one"}
		case i < len(req.ExpectCalendars) && req.ExpectCalendars[i] != e.change.Revision:
			return nil, job.Refuse(job.ErrConflict, "calendar %s is at revision %d, not %d: read it again and redo your change", spec.Name, e.change.Revision, req.ExpectCalendars[i])
		case bytes.Equal(encoded(e.was), encoded(spec)):
			e.change.Kind = job.Unchanged
		default:
			e.change.Revision++
		}
		if e.days, err = schedule.NewCalendar(*spec); err != nil {
			return nil, err
		}
		edits = append(edits, e)
	}
	return edits, nil
}

func (edits calendarEdits) named(name string) *calendarEdit {
	if i := slices.IndexFunc(edits, func(e calendarEdit) bool { return e.spec.Name == name }); i >= 0 {
		return &edits[i]
	}
	return nil
}

// compileAfter compiles a new schedule as it will be once the calendars are saved.
func (l *Leader) compileAfter(edits calendarEdits, spec job.Schedule) (schedule.Schedule, error) {
	if e := edits.named(spec.Calendar); e != nil {
		return schedule.CompileOn(spec, l.now.Time(), e.days, nil)
	}
	return l.state.compile(spec, l.now)
}

func (l *Leader) applyCalendars(req Apply, edits calendarEdits) (changes []job.Change) {
	var trail []job.AuditChange
	for _, e := range edits {
		if changes = append(changes, e.change); req.DryRun || e.change.Kind == job.Unchanged {
			continue
		}
		c := job.AuditChange{Target: "calendar " + e.spec.Name, Kind: e.change.Kind, FromRevision: e.change.Revision - 1, ToRevision: e.change.Revision, After: encoded(e.spec)}
		if e.was != nil {
			c.Before = encoded(e.was)
		}
		trail = append(trail, c)
		l.saveCalendar(&job.CalendarRevision{Number: e.change.Revision, Spec: e.spec, Author: req.By, Note: req.Note, At: l.now.Time()}, e.days)
	}
	if trail != nil && req.Audit != nil {
		entry := *req.Audit
		entry.Action = "calendar.save"
		l.audit(&entry, trail...)
	}
	return changes
}

func (l *Leader) saveCalendar(revision *job.CalendarRevision, days *schedule.Calendar) {
	var users []*jobState
	if c := l.state.calendars[revision.Spec.Name]; c != nil {
		users = c.sortedUsers()
	}
	for _, j := range users {
		l.fitToCalendar(j, days)
	}
	l.recordCalendar(&subjects.CalendarChange{Name: revision.Spec.Name, Saved: revision})
	for _, j := range users {
		l.replan(j)
	}
	for _, j := range l.state.backfillingBy(revision.Spec.Name) {
		l.recountBackfills(j)
	}
}

// fitToCalendar settles a job's past by its old calendar, so that the new one changes only its future.
func (l *Leader) fitToCalendar(j *jobState, days *schedule.Calendar) {
	l.fireDue(j)
	spec, anchor := *j.definition.Schedule, j.anchor.Time()
	pins := must(schedule.Repin(spec, anchor, must(j.calendar.days()), j.pins, days, max(l.now, j.cursor).Time()))
	coming := must(schedule.CompileOn(spec, anchor, days, pins))

	replan := subjects.Replan{Job: j.uid(), Cursor: j.cursor, Pins: pins}
	// A job that is catching up keeps its backlog, unless the edit reaches into it.
	if !j.due(l.now) || !sameTimes(j.schedule, coming, j.cursor, l.now) {
		if j.due(l.now) {
			l.passAll(j, &job.Reason{Code: job.ReasonRescheduled})
		}
		if next := subjects.At(coming.Next(j.cursor.Time())); next != 0 && next <= l.now {
			replan.Cursor = l.now
		}
	}
	if replan.Cursor > j.cursor || !slices.Equal(pins, j.pins) {
		j.takeReplan(recordItem(l, 32*len(pins), func(rec *subjects.Record) *[]subjects.Replan { return &rec.Replanned }, replan))
	}
}

// sameTimes compares two schedules in (after, through], hour by hour.
func sameTimes(a, b schedule.Schedule, after, through Millis) bool {
	for hour := subjects.Span(time.Hour); after < through; after += hour {
		from, to := after.Time(), min(after+hour, through).Time()
		countA, lastA := a.Between(from, to)
		if countB, lastB := b.Between(from, to); countA != countB || !lastA.Equal(lastB) {
			return false
		}
	}
	return true
}

// must is for work on a definition that has been checked before.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
