package schedule

import (
	"iter"
	"slices"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

// maxMove is how many days a fire may move to reach a working day.
const maxMove = 366

// roster says on which days, and in which hours, a schedule with a calendar fires.
//
// An occasion is what a job runs once for, wherever the calendar puts it: a day that the schedule
// names or, for the nth working day, a month, which goes by its first day.
type roster struct {
	calendar *Calendar
	step     job.Date // the way that an excluded day's fires move: 1, -1, or 0 if they are skipped
	nth      int      // the working day of the month; from its end if negative
	pins     []job.Pin
	named    func(job.Date) bool // whether the schedule, without the calendar, has a time on the day
}

func (r *roster) onlySkips() bool { return r.step == 0 && r.nth == 0 }

// window is a stretch of clock readings, [from, to), in which the schedule may fire.
type window struct {
	from, to int64
	// source is the day whose times apply. It is not the window's own if they were moved.
	day, source job.Date
}

// windows yields those that overlap the readings [from, to), cut to fit.
func (r *roster) windows(from, to int64) iter.Seq[window] {
	return func(yield func(window) bool) {
		for day := dateOf(from); midnight(day) < to; day++ {
			source, ok := r.sourceOf(day)
			for i := 0; ok && i < len(r.calendar.open); i++ {
				hours := r.calendar.open[i]
				w := window{max(from, midnight(day)+int64(hours.From)*60), min(to, midnight(day)+int64(hours.To)*60), day, source}
				if w.from < w.to && !yield(w) {
					return
				}
			}
		}
	}
}

// sourceOf tells whether the schedule may fire on a day, and with which day's times: its own, or
// else those of the nearest day that moved to it.
func (r *roster) sourceOf(day job.Date) (job.Date, bool) {
	switch {
	case !r.calendar.Working(day):
		return 0, false
	case r.onlySkips():
		return day, true
	case r.nth != 0:
		return day, r.pinTo(day) >= 0 || r.isNth(day) && r.pinFor(monthOf(day)) < 0 && r.named(day)
	}
	for from := day; from == day || !r.calendar.Working(from) && (day-from)*r.step <= maxMove; from -= r.step {
		if r.named(from) && r.pinFor(from) < 0 {
			return from, true
		}
	}
	if i := r.pinTo(day); i >= 0 {
		return r.pins[i].For, true
	}
	return 0, false
}

func (r *roster) pinFor(occasion job.Date) int {
	return slices.IndexFunc(r.pins, func(p job.Pin) bool { return p.For == occasion })
}

func (r *roster) pinTo(day job.Date) int {
	return slices.IndexFunc(r.pins, func(p job.Pin) bool { return p.On == day })
}

func (r *roster) isNth(day job.Date) bool {
	nth, ok := r.nthOf(monthOf(day))
	return ok && nth == day
}

func (r *roster) nthOf(month job.Date) (job.Date, bool) {
	last := job.DateOf(month.Time().AddDate(0, 1, -1))
	day, step, left := month, job.Date(1), r.nth
	if r.nth < 0 {
		day, step, left = last, -1, -r.nth
	}
	for ; month <= day && day <= last; day += step {
		if !r.calendar.Working(day) {
			continue
		}
		if left--; left == 0 {
			return day, true
		}
	}
	return 0, false
}

// dayOf is the day on which an occasion fires, if it does.
func (r *roster) dayOf(occasion job.Date) (job.Date, bool) {
	if i := r.pinFor(occasion); i >= 0 {
		return r.pins[i].On, true
	}
	if r.nth != 0 {
		day, ok := r.nthOf(occasion)
		return day, ok && r.named(day)
	}
	if r.named(occasion) {
		for day := occasion; (day-occasion)*r.step <= maxMove; day += r.step {
			if r.calendar.Working(day) {
				return day, true
			}
		}
	}
	return 0, false
}

func midnight(day job.Date) int64   { return int64(day) * secondsPerDay }
func dateOf(reading int64) job.Date { return job.DateOf(time.Unix(reading, 0).UTC()) }
func monthOf(day job.Date) job.Date { return day - job.Date(day.Time().Day()-1) }
