package schedule

import "time"

const (
	allDates    set = 1<<32 - 2 // 1 to 31
	allWeekdays set = 1<<7 - 1
	lastWeek        = -1
)

// days picks days within a month: the two day fields of a cron expression.
type days struct {
	dates          set // 15
	fromEnd        set // L is 0, L-3 is 3
	nearest        set // 15W
	nearestFromEnd set // LW is 0, L-3W is 3

	weekdays set  // of time.Weekday
	week     int  // 3 in FRI#3, lastWeek in FRIL, otherwise 0
	either   bool // a day needs to match only its date or its weekday
}

// in returns the chosen days of a month, given its length and the weekday of its 1st.
func (d *days) in(length int, first time.Weekday) set {
	byDate := d.dates | countedBack(d.fromEnd, length)
	targets := (d.nearest | countedBack(d.nearestFromEnd, length)).below(length + 1)
	for date := targets.next(1); date != none; date = targets.next(date + 1) {
		byDate |= 1 << nearestWorkday(date, length, first)
	}

	const fiveWeeks = 1 | 1<<7 | 1<<14 | 1<<21 | 1<<28
	firstWeek := (d.weekdays | d.weekdays<<7) >> first & allWeekdays
	byWeekday := firstWeek * fiveWeeks << 1
	switch {
	case d.week == lastWeek:
		byWeekday &= through(length-6, length)
	case d.week > 0:
		byWeekday &= through(d.week*7-6, d.week*7)
	}

	if d.either {
		return (byDate | byWeekday).below(length + 1)
	}
	return (byDate & byWeekday).below(length + 1)
}

// countedBack turns distances from a month's last day into dates.
func countedBack(distances set, length int) (dates set) {
	for n := distances.next(0); n < length; n = distances.next(n + 1) {
		dates |= 1 << (length - n)
	}
	return dates
}

// nearestWorkday returns the closest date that is a Monday to Friday in the same month.
func nearestWorkday(date, length int, first time.Weekday) int {
	weekday := (first + time.Weekday(date-1)) % 7
	switch {
	case weekday == time.Saturday && date == 1:
		return 3
	case weekday == time.Saturday:
		return date - 1
	case weekday == time.Sunday && date == length:
		return date - 2
	case weekday == time.Sunday:
		return date + 1
	}
	return date
}
