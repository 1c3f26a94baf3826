package schedule

import "time"

// bounded keeps a schedule's times from start to end, both included. A zero bound is open.
type bounded struct {
	inner      outlined
	start, end time.Time
	jitter     time.Duration // only described; the scheduler applies it
}

func (b *bounded) Next(after time.Time) time.Time {
	next := b.inner.Next(b.skipToStart(after))
	if b.pastEnd(next) {
		return time.Time{}
	}
	return next
}

func (b *bounded) Between(after, through time.Time) (count int64, last time.Time) {
	if b.pastEnd(through) {
		through = b.end
	}
	return b.inner.Between(b.skipToStart(after), through)
}

func (b *bounded) skipToStart(after time.Time) time.Time {
	if after.Before(b.start) {
		return b.start.Add(-time.Nanosecond)
	}
	return after
}

func (b *bounded) pastEnd(t time.Time) bool { return !b.end.IsZero() && t.After(b.end) }

func (b *bounded) Describe() string { return english(b.outline()) }

func (b *bounded) outline() outline {
	o := b.inner.outline()
	o.start, o.end, o.jitter = b.start, b.end, b.jitter
	return o
}
