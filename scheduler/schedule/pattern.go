package schedule

import (
	"iter"
	"slices"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

const (
	secondsPerDay     = 24 * 60 * 60
	allHours      set = 1<<24 - 1
)

// pattern is a set of wall-clock readings, with no zone. A reading is written as
// the Unix second at which a clock in UTC would show it.
type pattern struct {
	seconds, minutes, hours, months set
	days                            days
	years                           []int // sorted; nil for every year
}

// next returns the first reading in [from, to).
func (p *pattern) next(from, to int64) (int64, bool) {
	for start, dates := range p.monthsIn(from, to) {
		today, clock := dateAndClock(max(from-start, 0))
		for date := dates.next(today); date != none; date = dates.next(date + 1) {
			if date > today {
				clock = 0
			}
			if found, ok := p.nextClock(clock); ok {
				reading := start + int64((date-1)*secondsPerDay+found)
				return reading, reading < to
			}
		}
	}
	return 0, false
}

// count returns the number of readings in [from, to).
func (p *pattern) count(from, to int64) (n int64) {
	for start, dates := range p.monthsIn(from, to) {
		n += p.countBefore(dates, min(to-start, 31*secondsPerDay)) - p.countBefore(dates, max(from-start, 0))
	}
	return n
}

// monthsIn yields the first reading and the chosen dates of each chosen month that overlaps [from, to).
func (p *pattern) monthsIn(from, to int64) iter.Seq2[int64, set] {
	return func(yield func(int64, set) bool) {
		year, month, _ := time.Unix(from, 0).UTC().Date()
		for start := monthStart(year, month); start < to && from < to; {
			end := monthStart(year, month+1)
			if p.months.has(int(month)) && p.hasYear(year) {
				length := int((end - start) / secondsPerDay)
				if !yield(start, p.days.in(length, time.Unix(start, 0).UTC().Weekday())) {
					return
				}
			}
			start = end
			if month++; month > time.December {
				year, month = year+1, time.January
			}
		}
	}
}

func (p *pattern) hasYear(year int) bool {
	if p.years == nil {
		return job.FirstYear <= year && year <= job.LastYear
	}
	_, found := slices.BinarySearch(p.years, year)
	return found
}

// nextClock returns the first second of a day that matches and is not before clock.
func (p *pattern) nextClock(clock int) (int, bool) {
	hour, minute, second := splitClock(clock)
	if p.hours.has(hour) {
		if s := p.seconds.next(second); s != none && p.minutes.has(minute) {
			return hour*3600 + minute*60 + s, true
		}
		if m := p.minutes.next(minute + 1); m != none {
			return hour*3600 + m*60 + p.seconds.next(0), true
		}
	}
	h := p.hours.next(hour + 1)
	return h*3600 + p.minutes.next(0)*60 + p.seconds.next(0), h != none
}

// countBefore counts the readings on the given dates within a month's first elapsed seconds.
func (p *pattern) countBefore(dates set, elapsed int64) (n int64) {
	date, clock := dateAndClock(elapsed)
	hour, minute, second := splitClock(clock)
	perMinute := p.seconds.size()
	perHour := perMinute * p.minutes.size()

	n = dates.below(date).size() * p.hours.size() * perHour
	if !dates.has(date) {
		return n
	}
	n += p.hours.below(hour).size() * perHour
	if !p.hours.has(hour) {
		return n
	}
	n += p.minutes.below(minute).size() * perMinute
	if !p.minutes.has(minute) {
		return n
	}
	return n + p.seconds.below(second).size()
}

func monthStart(year int, month time.Month) int64 {
	return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC).Unix()
}

// dateAndClock splits the seconds elapsed in a month into a date and a second of that day.
func dateAndClock(elapsed int64) (date, clock int) {
	return int(elapsed/secondsPerDay) + 1, int(elapsed % secondsPerDay)
}

func splitClock(clock int) (hour, minute, second int) {
	return clock / 3600, clock / 60 % 60, clock % 60
}
