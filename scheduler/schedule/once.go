package schedule

import "time"

// once is due a single time: that of "at", or the next one of a fixed delay.
type once struct {
	at    time.Time     // carries the schedule's location
	delay time.Duration // the fixed delay that led to at, if any
}

func (o *once) Next(after time.Time) time.Time {
	if o.at.After(after) {
		return o.at
	}
	return time.Time{}
}

func (o *once) Between(after, through time.Time) (count int64, last time.Time) {
	if o.at.After(after) && !o.at.After(through) {
		return 1, o.at
	}
	return 0, time.Time{}
}

func (o *once) Describe() string { return english(o.outline()) }

func (o *once) outline() outline {
	if o.delay > 0 {
		return outline{location: o.at.Location(), delay: o.delay}
	}
	return outline{location: o.at.Location(), at: o.at}
}
