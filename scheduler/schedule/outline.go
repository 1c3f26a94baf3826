package schedule

import "time"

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
