package core

import (
	"cmp"
	"time"

	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// periodLife is how long a period remembers its parents, so that one mended after a weekend still joins.
const periodLife = 35 * 24 * time.Hour

func (l *Leader) openPeriod(child *jobState, scheduledAt time.Time) *scope {
	start, end := periodOf(child.pattern().After, scheduledAt)
	key := subjects.Scope{Job: child.uid(), Period: start}
	if sc := l.state.scopes[key]; sc != nil {
		return sc
	}
	deadline := max(end, l.now) + cmp.Or(span(child.pattern().After.Within), end-start)
	sc := l.noteScope(subjects.ScopeNote{Scope: key, ScheduledAt: start, Deadline: deadline, KeepUntil: deadline + subjects.Span(periodLife)})
	l.markToSettle(sc)
	return sc
}

func periodOf(after *job.After, t time.Time) (start, end Millis) {
	t = t.In(must(zoneOf(after)))
	if after.Match == job.MatchHour {
		start = subjects.At(t.Truncate(time.Minute).Add(-time.Duration(t.Minute()) * time.Minute))
		return start, start + subjects.Span(time.Hour)
	}
	year, month, day := t.Date()
	midnight := func(day int) Millis {
		return subjects.At(must(schedule.Instant(job.Schedule{Zone: after.Zone}, time.Date(year, month, day, 0, 0, 0, 0, time.UTC))))
	}
	return midnight(day), midnight(day + 1)
}

func zoneOf(after *job.After) (*time.Location, error) {
	return schedule.Location(job.Schedule{Zone: after.Zone})
}
