package schedule

import "time"

// grid is due at first and then at every multiple of an interval, in elapsed time.
type grid struct {
	first time.Time // carries the schedule's location
	every time.Duration
}

// newGrid begins at start or, if that is zero, one interval after the whole second of anchor.
func newGrid(every time.Duration, anchor, start time.Time, location *time.Location) *grid {
	if start.IsZero() {
		start = anchor.Truncate(time.Second).Add(every)
	}
	return &grid{first: start.In(location), every: every}
}

func (g *grid) Next(after time.Time) time.Time { return g.nth(g.passed(after)) }

func (g *grid) Between(after, through time.Time) (count int64, last time.Time) {
	passed := g.passed(through)
	if count = passed - g.passed(after); count <= 0 {
		return 0, time.Time{}
	}
	return count, g.nth(passed - 1)
}

// passed counts the times that are not after t. The grid works in milliseconds,
// because a time.Duration overflows between times 292 years apart.
func (g *grid) passed(t time.Time) int64 {
	elapsed := t.Add(-g.fraction()).UnixMilli() - g.first.UnixMilli()
	if elapsed < 0 {
		return 0
	}
	return elapsed/g.every.Milliseconds() + 1
}

func (g *grid) nth(n int64) time.Time {
	return time.UnixMilli(g.first.UnixMilli() + n*g.every.Milliseconds()).Add(g.fraction()).In(g.first.Location())
}

// fraction is the part of the first time that milliseconds leave out.
func (g *grid) fraction() time.Duration {
	return time.Duration(g.first.Nanosecond()) % time.Millisecond
}

func (g *grid) Describe() string { return english(g.outline()) }

func (g *grid) outline() outline {
	return outline{location: g.first.Location(), every: g.every}
}
