package calendarfile

import (
	"cmp"
	"slices"

	"github.com/jetjob/jetjob/subjects/job"
)

// Import says how a file's days go into a calendar.
type Import struct {
	// Name is the calendar's, in case it is new.
	Name string
	// Replace drops the dates that the calendar has.
	Replace bool
	// Working takes all of the file's days as extra working days.
	Working bool
}

// Merge gives what a calendar becomes with a file's days, and the days as they were taken.
// Current is nil for a new calendar. The result has yet to be validated.
func (i Import) Merge(current *job.Calendar, days Days) (job.Calendar, Days) {
	if i.Working {
		days.Exclude, days.Working = nil, slices.Concat(days.Working, days.Exclude)
	}
	calendar := *cmp.Or(current, &job.Calendar{Name: i.Name})
	switch {
	case i.Replace || current == nil:
		calendar.Exclude, calendar.Working, calendar.Until = nil, nil, days.Until.String()
	case calendar.Until != "" && !i.Working: // make-up days alone do not say that a year's holidays are known
		calendar.Until = max(calendar.Until, days.Until.String())
	}
	days.addTo(&calendar)
	return calendar, days
}
