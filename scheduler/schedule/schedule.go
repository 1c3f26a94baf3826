// Package schedule says when jobs are due: cron expressions in the crontab and
// Quartz dialects, intervals and single times, and the calendars that they keep to.
//
// It reads no clock and never uses the host's time zone. Schedules are immutable
// and safe for concurrent use.
package schedule

import (
	"time"

	"github.com/robfig/cron/v3"
)

// Schedule is a set of instants.
type Schedule interface {
	// Schedule gives Next, the first time strictly after its argument, or the
	// zero time when there is none.
	cron.Schedule

	// Between counts the times in (after, through] and returns the last of them,
	// or the zero time when there is none. Its cost does not grow with the count;
	// with a calendar, it grows with the days.
	Between(after, through time.Time) (count int64, last time.Time)

	// Describe puts the schedule in English words, with weekdays by name and with
	// the time zone, so that a reader can see how an expression was understood.
	Describe() string
}

// outlined is a schedule that can tell its structure, for a language to word.
type outlined interface {
	Schedule
	outline() outline
}

// Upcoming lists up to count of a schedule's times after an instant.
func Upcoming(s Schedule, after time.Time, count int) []time.Time {
	times := []time.Time{}
	for len(times) < count {
		if after = s.Next(after); after.IsZero() {
			break
		}
		times = append(times, after)
	}
	return times
}
