package job

import (
	"cmp"
	"fmt"
	"time"
)

// FirstYear and LastYear bound the times that a schedule can name.
const (
	FirstYear = 1970
	LastYear  = 2199
)

// Validate returns a *FieldError for the first thing wrong with a schedule, other than
// its cron text and its zone.
func (s *Schedule) Validate() error { return s.check().orNil() }

func (s *Schedule) check() *FieldError {
	if s == nil {
		return nil
	}
	if fault := cmp.Or(
		s.checkKind(),
		checkInterval("schedule.every", s.Every),
		checkInterval("schedule.fixed_delay", s.FixedDelay),
		checkTime("schedule.at", s.At),
		checkTime("schedule.start", s.Start),
		checkTime("schedule.end", s.End),
		checkDuration("schedule.jitter", s.Jitter),
		s.checkCalendar(),
	); fault != nil {
		return fault
	}
	switch {
	case !s.End.IsZero() && s.End.Before(s.Start):
		return wrong("schedule.end", "is before schedule.start: make it later")
	case !s.At.IsZero() && (s.At.Before(s.Start) || !s.End.IsZero() && s.At.After(s.End)):
		return wrong("schedule.at", "is outside schedule.start and schedule.end, so the job would never run: remove those")
	}
	return nil
}

func (s *Schedule) checkKind() *FieldError {
	first := ""
	for _, kind := range []struct {
		name string
		set  bool
	}{{"cron", s.Cron != ""}, {"every", s.Every != 0}, {"fixed_delay", s.FixedDelay != 0}, {"at", !s.At.IsZero()}} {
		if kind.set && first != "" {
			return wrong("schedule."+kind.name, "cannot go with %s: keep one of cron, every, fixed_delay and at", first)
		}
		if kind.set {
			first = kind.name
		}
	}
	if first == "" {
		return wrong("schedule", "needs one of cron, every, fixed_delay and at, not empty or zero; for a job that runs only on request, leave the schedule out")
	}
	return nil
}

// CheckInterval says why d cannot be the time between a job's fires.
func (d Duration) CheckInterval() error {
	switch {
	case d.Std() < MinInterval || d.Std() > MaxDuration:
		return fmt.Errorf("the interval %s is out of range: use %s to %s", d, Duration(MinInterval), Duration(MaxDuration))
	case d.Std()%time.Millisecond != 0:
		return fmt.Errorf("the interval %s is too fine: use whole milliseconds", d)
	}
	return nil
}

func checkInterval(field string, d Duration) *FieldError {
	if d == 0 {
		return nil
	}
	if err := d.CheckInterval(); err != nil {
		return wrong(field, "%v", err)
	}
	return nil
}

func checkTime(field string, t time.Time) *FieldError {
	if year := t.UTC().Year(); !t.IsZero() && (year < FirstYear || year > LastYear) {
		return wrong(field, "the year %d is out of range: use %d to %d, or leave the field out", year, FirstYear, LastYear)
	}
	return nil
}
