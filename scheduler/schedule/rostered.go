package schedule

import (
	"iter"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

// rostered is a schedule seen through a calendar.
type rostered struct {
	Schedule
	plain  outlined
	zone   *zone
	roster *roster
	rule   calendarRule
}

// calendarRule is what a schedule says about its calendar.
type calendarRule struct {
	name       string
	onExcluded job.OnExcluded
	workingDay int
}

func newRostered(plain outlined, z *zone, rule calendarRule, calendar *Calendar, pins []job.Pin) *rostered {
	r := &roster{calendar: calendar, nth: rule.workingDay, pins: pins}
	switch rule.onExcluded {
	case job.ExcludedNext:
		r.step = 1
	case job.ExcludedPrevious:
		r.step = -1
	}
	wrapped := &rostered{plain: plain, zone: z, roster: r, rule: rule}
	switch plain := plain.(type) {
	case *wallClock:
		wrapped.Schedule = &wallClock{pattern: plain.pattern, zone: z, sieve: newSieve(&plain.pattern, r)}
	case *grid:
		g := &rosteredGrid{grid: plain, zone: z, roster: r}
		r.named = func(day job.Date) bool { return !g.firstOn(day).IsZero() }
		wrapped.Schedule = g
	}
	return wrapped
}

func (r *rostered) Describe() string { return english(r.outline()) }

func (r *rostered) outline() outline {
	o := r.plain.outline()
	o.calendar = r.rule
	return o
}

// sieve is a pattern's readings on the days and in the hours of a roster. It works on readings,
// below the daylight-saving rule, so that rule holds for a moved fire as for any other.
type sieve struct {
	times  pattern
	roster *roster
}

func newSieve(p *pattern, r *roster) *sieve {
	r.named = func(day job.Date) bool {
		_, ok := p.next(midnight(day), midnight(day+1))
		return ok
	}
	s := &sieve{times: *p, roster: r}
	if !r.onlySkips() { // the roster picks the days
		s.times.days, s.times.months, s.times.years = days{dates: allDates, weekdays: allWeekdays}, through(1, 12), nil
	}
	return s
}

func (s *sieve) next(from, to int64) (int64, bool) {
	for w := range s.roster.windows(from, to) {
		if reading, ok := s.times.next(w.from, w.to); ok {
			return reading, true
		}
	}
	return 0, false
}

func (s *sieve) count(from, to int64) (n int64) {
	for w := range s.roster.windows(from, to) {
		n += s.times.count(w.from, w.to)
	}
	return n
}

// rosteredGrid is a grid on the days and in the hours of a roster. Leaving times out never shifts the rest.
type rosteredGrid struct {
	*grid
	zone   *zone
	roster *roster
}

// stretch is the times that apply in (after, through].
type stretch struct {
	times          Schedule
	after, through time.Time
}

func (g *rosteredGrid) Next(after time.Time) time.Time {
	for s := range g.stretches(after, time.Unix(horizon, 0)) {
		if next := s.times.Next(s.after); !next.IsZero() && !next.After(s.through) {
			return next
		}
	}
	return time.Time{}
}

func (g *rosteredGrid) Between(after, through time.Time) (count int64, last time.Time) {
	for s := range g.stretches(after, through) {
		if n, t := s.times.Between(s.after, s.through); n > 0 {
			count, last = count+n, t
		}
	}
	return count, last
}

func (g *rosteredGrid) stretches(after, through time.Time) iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		from, to := after.Unix(), through.Unix()+1
		for _, p := range g.zone.from(from) {
			if p.start >= to {
				return
			}
			for w := range g.roster.windows(max(from, p.start)+p.offset, min(to, p.end)+p.offset) {
				s := stretch{g.timesIn(w), time.Unix(w.from-p.offset, -1), time.Unix(w.to-p.offset, -1)}
				if s.after.Before(after) {
					s.after = after
				}
				if s.through.After(through) {
					s.through = through
				}
				if !yield(s) {
					return
				}
			}
		}
	}
}

// timesIn gives a moved fire the time of day that it had.
func (g *rosteredGrid) timesIn(w window) Schedule {
	if w.source == w.day {
		return g.grid
	}
	was := g.firstOn(w.source)
	_, offset := was.Zone()
	at := g.zone.instant(was.Unix() + int64(offset) + midnight(w.day-w.source))
	return &once{at: time.Unix(at, int64(was.Nanosecond())).In(g.zone.location)}
}

// firstOn is the grid's first time on a day, or the zero time.
func (g *rosteredGrid) firstOn(day job.Date) time.Time { return g.zone.firstOn(g.grid, day) }

// firstOn is a schedule's first time on a day, or the zero time.
func (z *zone) firstOn(s Schedule, day job.Date) time.Time {
	if t := s.Next(time.Unix(z.instant(midnight(day)), -1)); t.Unix() < z.instant(midnight(day+1)) {
		return t
	}
	return time.Time{}
}
