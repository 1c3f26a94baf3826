package schedule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// english words an outline, as in "At 09:00, on Monday to Friday (Europe/Berlin)".
func english(o outline) string {
	instant := func(t time.Time) string { return t.In(o.location).Format("Monday 2 January 2006 15:04:05") }
	var clauses []string
	switch {
	case o.pattern != nil:
		clauses = englishPattern(o.pattern)
	case o.every > 0:
		clauses = []string{englishInterval(o.every)}
	case o.delay > 0:
		clauses = []string{englishDuration(o.delay) + " after the previous run ends"}
	default:
		clauses = []string{"once, on " + instant(o.at)}
	}
	clauses = englishCalendar(clauses, o.calendar)
	if !o.start.IsZero() {
		clauses = append(clauses, "from "+instant(o.start))
	}
	if !o.end.IsZero() {
		clauses = append(clauses, "until "+instant(o.end))
	}
	if o.jitter > 0 {
		clauses = append(clauses, "delayed by up to "+englishDuration(o.jitter))
	}
	text := strings.Join(clauses, ", ")
	return fmt.Sprintf("%s%s (%s)", strings.ToUpper(text[:1]), text[1:], o.location)
}

func englishPattern(p *pattern) []string {
	clauses := englishClock(p)
	if days := englishDays(&p.days); days != "" {
		clauses = append(clauses, days)
	} else if p.timesOfDay() != nil {
		clauses = append(clauses, "every day")
	}
	if p.months != through(1, 12) {
		clauses = append(clauses, "in "+englishRuns(p.months.members(), func(n int) string { return time.Month(n).String() }))
	}
	if stride := strideOf(p.years); stride > 1 && len(p.years) > 3 {
		clauses = append(clauses, fmt.Sprintf("every %d years from %d to %d", stride, p.years[0], p.years[len(p.years)-1]))
	} else if p.years != nil {
		clauses = append(clauses, "in "+englishRuns(p.years, strconv.Itoa))
	}
	return clauses
}

func englishClock(p *pattern) []string {
	if times := p.clockTimes(); times != nil {
		return []string{"at " + englishList(times)}
	}
	var clauses []string
	for _, term := range p.clockTerms() {
		switch unit := englishUnits[term.unit]; {
		case term.beat == 1:
			clauses = append(clauses, "every "+unit)
		case term.beat > 1:
			clauses = append(clauses, "every "+plural(int64(term.beat), unit))
		case len(clauses) == 0:
			clauses = append(clauses, "at "+englishNumbers(unit, term.values))
		default:
			clauses = append(clauses, "during "+englishNumbers(unit, term.values))
		}
	}
	return clauses
}

// englishDays returns "" for every day.
func englishDays(d *days) string {
	switch {
	case d.everyDay():
		return ""
	case d.everyWeekday():
		return "on " + englishDates(d)
	case d.everyDate():
		return "on " + englishWeekdays(d)
	case d.either:
		return "on " + englishDates(d) + " and also on " + englishWeekdays(d)
	}
	return "on " + englishDates(d) + " but only on " + englishWeekdays(d)
}

func englishDates(d *days) string {
	fromEnd := func(distance int) string {
		if distance == 0 {
			return "the last day"
		}
		return "the day " + plural(int64(distance), "day") + " before the last day"
	}
	var dates []string
	if d.dates != 0 {
		dates = append(dates, englishNumbers("day", d.dates))
	}
	for _, date := range d.nearest.members() {
		dates = append(dates, "the weekday nearest day "+strconv.Itoa(date))
	}
	for _, distance := range d.fromEnd.members() {
		dates = append(dates, fromEnd(distance))
	}
	for _, distance := range d.nearestFromEnd.members() {
		if distance == 0 {
			dates = append(dates, "the last weekday")
		} else {
			dates = append(dates, "the weekday nearest "+fromEnd(distance))
		}
	}
	return englishList(dates) + " of the month"
}

func englishWeekdays(d *days) string {
	weekdays := d.weekdays.members()
	if d.weekdays.has(int(time.Sunday)) && d.weekdays.has(int(time.Saturday)) {
		weekdays = append(slices.Delete(weekdays, 0, 1), 7) // keeps the weekend together
	}
	names := englishRuns(weekdays, func(n int) string { return time.Weekday(n % 7).String() })
	if d.week == 0 {
		return names
	}
	ordinals := map[int]string{1: "first", 2: "second", 3: "third", 4: "fourth", 5: "fifth", lastWeek: "last"}
	return fmt.Sprintf("the %s %s of the month", ordinals[d.week], names)
}

// englishCalendar adds a calendar's rule to the clauses of a pattern or an interval.
func englishCalendar(clauses []string, rule calendarRule) []string {
	if rule.name == "" {
		return clauses
	}
	if rule.moves() {
		return append(clauses, fmt.Sprintf("or on the %s working day if calendar %s excludes that day", rule.onExcluded, rule.name))
	}
	clauses = slices.DeleteFunc(clauses, func(clause string) bool { return clause == "every day" })
	var which string
	switch n := rule.workingDay; {
	case n == 0:
		return append(clauses, "only when calendar "+rule.name+" is working")
	case n == -1:
		which = "last"
	case n < 0:
		which = humanize.Ordinal(-n) + " to last"
	default:
		which = humanize.Ordinal(n)
	}
	return append(clauses, fmt.Sprintf("on the %s working day of the month in calendar %s", which, rule.name))
}

// englishNumbers gives "minute 5" or "minutes 5, 10 and 20 to 30".
func englishNumbers(unit string, values set) string {
	if values.size() > 1 {
		unit += "s"
	}
	return unit + " " + englishRuns(values.members(), strconv.Itoa)
}

func englishRuns(numbers []int, name func(int) string) string {
	return englishList(nameRuns(numbers, " to ", name))
}

func englishList(items []string) string {
	last := len(items) - 1
	if last == 0 {
		return items[0]
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

var englishUnits = map[time.Duration]string{time.Hour: "hour", time.Minute: "minute", time.Second: "second", time.Millisecond: "millisecond"}

func englishDuration(d time.Duration) string {
	return spellDuration(d, func(n int64, unit time.Duration) string { return plural(n, englishUnits[unit]) })
}

// englishInterval gives "every minute" or "every 1 minute 30 seconds".
func englishInterval(d time.Duration) string {
	text := englishDuration(d)
	if d == time.Second || d == time.Minute || d == time.Hour {
		text = strings.TrimPrefix(text, "1 ")
	}
	return "every " + text
}

func plural(n int64, unit string) string {
	if n == 1 {
		return "1 " + unit
	}
	return fmt.Sprintf("%d %ss", n, unit)
}
