package schedule

import (
	"slices"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

// Repin returns the pins that a schedule needs when its calendar is replaced, so that each of its
// occasions still fires once. It has fired by before and pins from anchor through now.
//
// An occasion that has fired keeps its day, though the new calendar would put it later. One that
// has not, and that the new calendar would put in the past, goes to the first working day still ahead.
func Repin(spec job.Schedule, anchor time.Time, before *Calendar, pins []job.Pin, after *Calendar, now time.Time) ([]job.Pin, error) {
	compiled, err := compileUnbounded(spec, anchor, before, pins)
	was, ok := compiled.(*rostered)
	if !ok || was.roster.onlySkips() {
		return nil, err
	}
	is := newRostered(was.plain, was.zone, was.rule, after, nil)
	today := job.DateOf(now.In(was.zone.location))

	var kept []job.Pin
	for _, occasion := range occasionsNear(today, was.roster, after) {
		oldDay, wasDue := was.roster.dayOf(occasion)
		newDay, isDue := is.roster.dayOf(occasion)
		if !wasDue || !isDue || oldDay == newDay {
			continue
		}
		switch planned := was.timeOn(before.workingOn(oldDay), oldDay, occasion); {
		case !planned.After(anchor): // the job never had it
		case !planned.After(now):
			if max(oldDay, newDay) >= today && !was.roster.absorbed(occasion, oldDay) {
				kept = append(kept, job.Pin{For: occasion, On: oldDay})
			}
		case newDay <= today && !is.timeOn(after, newDay, occasion).After(now):
			if was.roster.absorbed(occasion, newDay) {
				continue
			}
			for day := today; day <= today+maxMove; day++ {
				if is.timeOn(after, day, occasion).After(now) {
					kept = append(kept, job.Pin{For: occasion, On: day})
					break
				}
			}
		}
	}
	return kept, nil
}

// occasionsNear lists those that two calendars can put on different sides of today. No fire moves
// across a day that is a working day in both.
func occasionsNear(today job.Date, r *roster, other *Calendar) []job.Date {
	occasions := []job.Date{monthOf(today)}
	if r.nth == 0 {
		occasions[0] = today
		for _, step := range []job.Date{-1, 1} {
			for day := today + step; (day-today)*step <= maxMove && (!r.calendar.Working(day) || !other.Working(day)); day += step {
				occasions = append(occasions, day)
			}
		}
	}
	for _, pin := range r.pins {
		occasions = append(occasions, pin.For)
	}
	slices.Sort(occasions)
	return slices.Compact(occasions)
}

// absorbed tells whether an occasion that moves to a day only joins that day's own fires.
func (r *roster) absorbed(occasion, day job.Date) bool {
	return r.nth == 0 && day != occasion && r.named(day) && r.calendar.Working(day)
}

// timeOn is when an occasion would first fire if it were put on a day, or the zero time if it would not.
func (r *rostered) timeOn(calendar *Calendar, day, occasion job.Date) time.Time {
	return r.zone.firstOn(newRostered(r.plain, r.zone, r.rule, calendar, []job.Pin{{For: occasion, On: day}}), day)
}

// workingOn is the calendar as far as one day goes, on which a fire may have run before it was excluded.
func (c *Calendar) workingOn(day job.Date) *Calendar {
	return &Calendar{weekend: c.weekend, excluded: c.excluded, open: c.open, extra: dateSet{{First: day, Last: day}}}
}
