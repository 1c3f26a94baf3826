package schedule

import (
	"strings"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

// outline is the structure of a schedule, with no words in it. A language is a
// function from an outline to text, as english is.
type outline struct {
	location *time.Location

	// Exactly one of these four is set.
	pattern *pattern
	every   time.Duration
	delay   time.Duration
	at      time.Time

	start, end time.Time
	jitter     time.Duration
	calendar   calendarRule
}

// run is a stretch of consecutive numbers, both ends included.
type run struct{ from, to int }

// runsOf groups sorted numbers. Two neighbours stay apart, as they read better so.
func runsOf(numbers []int) []run {
	var runs []run
	for i := 0; i < len(numbers); {
		j := i
		for j+1 < len(numbers) && numbers[j+1] == numbers[j]+1 {
			j++
		}
		if j == i+1 {
			j = i
		}
		runs = append(runs, run{numbers[i], numbers[j]})
		i = j + 1
	}
	return runs
}

// strideOf returns the distance between sorted numbers, or 0 if it varies or there are fewer than two.
func strideOf(numbers []int) int {
	if len(numbers) < 2 {
		return 0
	}
	stride := numbers[1] - numbers[0]
	for i, n := range numbers {
		if n != numbers[0]+i*stride {
			return 0
		}
	}
	return stride
}

// beatOf returns n if s is every nth number from zero and keeps that pace into
// the next cycle, and otherwise 0. Minutes */15 have a beat; minutes */7 do not.
func beatOf(s set, cycle int) int {
	members := s.members()
	if stride := strideOf(members); members[0] == 0 && stride*len(members) == cycle {
		return stride
	}
	return 0
}

// timesOfDay lists the pattern's seconds of the day if they are few enough to name.
func (p *pattern) timesOfDay() []int {
	const few = 6
	if p.hours.size()*p.minutes.size()*p.seconds.size() > few {
		return nil
	}
	var clocks []int
	for clock, ok := p.nextClock(0); ok; clock, ok = p.nextClock(clock + 1) {
		clocks = append(clocks, clock)
	}
	return clocks
}

// everyDate and everyWeekday tell whether one half of the rule lets every day through.
func (d *days) everyDate() bool    { return d.dates == allDates }
func (d *days) everyWeekday() bool { return d.weekdays == allWeekdays }

// everyDay tells whether the rule as a whole does.
func (d *days) everyDay() bool {
	return d.everyDate() && d.everyWeekday() || d.either && (d.everyDate() || d.everyWeekday())
}

// moves tells whether a fire on an excluded day goes to another.
func (r calendarRule) moves() bool {
	return r.onExcluded == job.ExcludedNext || r.onExcluded == job.ExcludedPrevious
}

// clockTimes is timesOfDay as a clock shows them.
func (p *pattern) clockTimes() (times []string) {
	layout := time.TimeOnly
	if p.seconds == setOf(0) {
		layout = "15:04"
	}
	for _, clock := range p.timesOfDay() {
		times = append(times, time.Unix(int64(clock), 0).UTC().Format(layout))
	}
	return times
}

// clockTerm is what there is to say of one unit of the clock: every so many, or else its values.
type clockTerm struct {
	unit   time.Duration
	values set
	beat   int
}

// clockTerms goes from the second to the hour, and leaves out what goes without saying.
func (p *pattern) clockTerms() (terms []clockTerm) {
	steady := false // the term before is an "every", which already implies every larger unit
	for _, term := range []clockTerm{
		{time.Second, p.seconds, beatOf(p.seconds, 60)}, {time.Minute, p.minutes, beatOf(p.minutes, 60)}, {time.Hour, p.hours, beatOf(p.hours, 24)},
	} {
		if term.unit == time.Second && p.seconds == setOf(0) || term.beat == 1 && steady {
			continue
		}
		if steady {
			term.beat = 0
		}
		terms, steady = append(terms, term), term.beat > 0
	}
	return terms
}

// nameRuns names each of the runs in sorted numbers.
func nameRuns(numbers []int, to string, name func(int) string) (items []string) {
	for _, r := range runsOf(numbers) {
		if r.from == r.to {
			items = append(items, name(r.from))
		} else {
			items = append(items, name(r.from)+to+name(r.to))
		}
	}
	return items
}

// spellDuration stops at hours, because a day is not always 24 of them.
func spellDuration(d time.Duration, spell func(n int64, unit time.Duration) string) string {
	var parts []string
	for _, unit := range []time.Duration{time.Hour, time.Minute, time.Second, time.Millisecond} {
		if n := d / unit; n > 0 {
			parts = append(parts, spell(int64(n), unit))
			d %= unit
		}
	}
	if d > 0 {
		parts = append(parts, d.String())
	}
	return strings.Join(parts, " ")
}
