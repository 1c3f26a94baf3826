package ledger

import (
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

// calendarReminder is the least time between reminders of a calendar, which is a month's notice.
const calendarReminder = 24 * time.Hour

// SeeCalendars takes the calendars as they are now, and tells each app of those of its jobs that are running out.
func (l *Ledger) SeeCalendars(now time.Time, calendars []job.CalendarInfo) {
	ending := map[string]string{}
	for _, c := range calendars {
		if c.Warning != "" && c.Jobs > 0 {
			ending[c.Name] = c.Until + " (" + c.Name + ")"
		}
	}
	// Each app hears of the one that ends first.
	first := map[string]string{}
	if len(ending) > 0 {
		for _, revision := range l.revisions {
			if app := revision.Ref().App; revision.Schedule != nil {
				if end := ending[revision.Schedule.Calendar]; end != "" && (first[app] == "" || end < first[app]) {
					first[app] = end
				}
			}
		}
	}
	for name, w := range l.apps {
		rules := w.rules()
		if end := first[name]; end == "" || !applies(api.RuleCalendar, &rules) {
			l.mend(now, w, api.RuleCalendar)
		} else if inc := w.latest(api.RuleCalendar); !inc.standing() || inc.Limit != end {
			l.breach(now, w, api.RuleCalendar, 1, nil).Limit = end
		}
	}
}

// overdue reports whether the job has gone without a success for longer than limit. A job with a calendar
// gets as many fires as the limit would hold if every day were a working day, and then the rest of the limit.
func (l *Ledger) overdue(now time.Time, w *watched, limit time.Duration, s *core.Sighting) bool {
	since, end := w.clock.Since, w.clock.Since.Add(limit)
	when := w.revision.Spec.Schedule
	if over := l.exceeded(now, end); !over || s.Calendar == nil || when == nil {
		return over
	}
	everyDay, err := schedule.Compile(*when, s.Anchor)
	times, errOnCalendar := dueTimes(*when, s)
	if err != nil || errOnCalendar != nil {
		return true // a stored job has a valid schedule
	}
	allowed, last := everyDay.Between(since, end)
	if allowed == 0 {
		return true
	}
	rest := end.Sub(last)
	had, _ := times.Between(since, now.Add(-rest))
	next := times.Next(now.Add(-rest))
	if had >= allowed || next.IsZero() { // a schedule that has ended has no more fires to wait for
		return true
	}
	l.surveyBy(next.Add(rest))
	return false
}

// dueTimes is a job's schedule, on its calendar if it has one.
func dueTimes(when job.Schedule, s *core.Sighting) (schedule.Schedule, error) {
	var calendar *schedule.Calendar
	if s.Calendar != nil {
		calendar, _ = schedule.NewCalendar(*s.Calendar) // a stored one is valid
	}
	return schedule.CompileOn(when, s.Anchor, calendar, s.Pins)
}
