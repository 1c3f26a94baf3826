package core

import (
	"maps"
	"slices"

	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

type calendarState struct {
	revision *job.CalendarRevision

	// Only a Leader uses these.
	compiled *schedule.Calendar // of the revision, once it has been needed
	users    map[int64]*jobState
}

func (s *State) foldCalendars(rec *subjects.Record) error {
	if rec.Calendar != nil {
		s.changeCalendar(rec.Calendar)
	}
	return each(rec.Replanned, among(s.jobs), func(r *subjects.Replan) int64 { return r.Job }, (*jobState).takeReplan)
}

func (s *State) changeCalendar(change *subjects.CalendarChange) {
	switch c := s.calendars[change.Name]; {
	case change.Saved == nil:
		delete(s.calendars, change.Name)
	case c == nil:
		s.calendars[change.Name] = &calendarState{revision: change.Saved, users: map[int64]*jobState{}}
	default:
		c.revision, c.compiled = change.Saved, nil
	}
}

func (j *jobState) takeReplan(replan *subjects.Replan) {
	j.cursor = max(j.cursor, replan.Cursor)
	j.changeRarities(func(r *rarities) { r.pins = replan.Pins })
}

// sameOccasions reports whether pins that were made for one schedule still hold for another.
func sameOccasions(a, b *job.Schedule) bool {
	return a.Cron == b.Cron && a.Every == b.Every && a.Zone == b.Zone &&
		a.Calendar == b.Calendar && a.OnExcluded == b.OnExcluded && a.WorkingDay == b.WorkingDay
}

func (s *State) savedCalendars() (saved []subjects.CalendarChange) {
	for _, name := range slices.Sorted(maps.Keys(s.calendars)) {
		saved = append(saved, subjects.CalendarChange{Name: name, Saved: s.calendars[name].revision})
	}
	return saved
}
