package schedule

import (
	"sort"
	"time"
)

// wallClock is a pattern read in a zone. It holds the daylight-saving rule:
//
//   - A pattern with all 24 hours follows elapsed time. It is due at every real
//     instant whose reading matches.
//   - Any other pattern names times of day. Those that the clock skips are due once,
//     at the end of the gap; those that it repeats are due the first time only.
type wallClock struct {
	pattern pattern
	zone    *zone
	sieve   *sieve // stands in for the pattern, if there is a calendar
}

// readings is a set of wall-clock readings.
type readings interface {
	next(from, to int64) (int64, bool)
	count(from, to int64) int64
}

func (w *wallClock) readings() readings {
	if w.sieve != nil {
		return w.sieve
	}
	return &w.pattern
}

func (w *wallClock) Next(after time.Time) time.Time {
	t, ok := w.first(after.Unix() + 1)
	if !ok {
		return time.Time{}
	}
	return time.Unix(t, 0).In(w.zone.location)
}

func (w *wallClock) Between(after, through time.Time) (count int64, last time.Time) {
	from, to := max(after.Unix()+1, dawn), min(through.Unix()+1, horizon)
	for _, p := range w.zone.from(from) {
		if max(from, p.start) >= to {
			break
		}
		madeUp, reading := w.enter(p, from)
		if madeUp {
			count++
		}
		count += w.readings().count(reading, min(to, p.end)+p.offset)
	}
	if count == 0 {
		return 0, time.Time{}
	}
	if count == 1 {
		return 1, w.Next(after)
	}
	// The last time is the one just before the earliest second from which nothing is left.
	exhausted := sort.Search(int(to-from), func(i int) bool {
		t, ok := w.first(from + int64(i))
		return !ok || t >= to
	})
	return count, time.Unix(from+int64(exhausted)-1, 0).In(w.zone.location)
}

// first returns the first due Unix second that is not before from.
func (w *wallClock) first(from int64) (int64, bool) {
	for _, p := range w.zone.from(from) {
		madeUp, reading := w.enter(p, from)
		if madeUp {
			return p.start, true
		}
		if found, ok := w.readings().next(reading, p.end+p.offset); ok {
			return found - p.offset, true
		}
	}
	return 0, false
}

// enter applies the daylight-saving rule to the part of p that is not before from.
// It tells whether p.start is due in place of skipped readings, and the reading
// from which the pattern applies as it stands.
func (w *wallClock) enter(p period, from int64) (madeUp bool, reading int64) {
	reading = max(from, p.start) + p.offset
	if w.pattern.hours == allHours {
		return false, reading
	}
	unseen := p.start + p.before // the first reading that the previous period did not reach
	if from <= p.start && unseen < reading {
		if _, skipped := w.readings().next(unseen, reading); skipped {
			return true, reading + 1
		}
	}
	return false, max(reading, unseen)
}

func (w *wallClock) Describe() string { return english(w.outline()) }

func (w *wallClock) outline() outline {
	return outline{location: w.zone.location, pattern: &w.pattern}
}
