package schedule

import (
	"cmp"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

// Compile turns a job's schedule into its due times. Errors are *job.FieldError.
//
// An interval is due at each multiple of itself after the whole second of anchor or,
// if spec.Start is set, at Start and each multiple after it. A fixed delay is due just
// once, that long after anchor or at Start if that is later; compile it again with a
// new anchor when the run ends. Start and End are inclusive. Jitter is described but
// not applied.
//
// A calendar is described, but every day counts as a working day. For the true times of
// a schedule that has one, use CompileOn.
func Compile(spec job.Schedule, anchor time.Time) (Schedule, error) {
	return CompileOn(spec, anchor, nil, nil)
}

// CompileOn is Compile with the calendar that spec names, and the pins that Repin last gave, if any.
// Start and End apply to where a fire is after any move.
func CompileOn(spec job.Schedule, anchor time.Time, calendar *Calendar, pins []job.Pin) (Schedule, error) {
	compiled, err := compileUnbounded(spec, anchor, cmp.Or(calendar, everyDay), pins)
	if err != nil {
		return nil, err
	}
	if spec.Start.IsZero() && spec.End.IsZero() && spec.Jitter == 0 {
		return compiled, nil
	}
	return &bounded{inner: compiled, start: spec.Start, end: spec.End, jitter: spec.Jitter.Std()}, nil
}

func compileUnbounded(spec job.Schedule, anchor time.Time, calendar *Calendar, pins []job.Pin) (outlined, error) {
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	parsed, err := resolve(spec)
	if err != nil {
		return nil, err
	}
	location := parsed.zone.location

	var compiled outlined
	switch {
	case spec.Cron != "":
		compiled = parsed.schedule(anchor, spec.Start)
	case spec.Every != 0:
		compiled = newGrid(spec.Every.Std(), anchor, spec.Start, location)
	case spec.FixedDelay != 0:
		due := anchor.Add(spec.FixedDelay.Std())
		if spec.Start.After(due) {
			due = spec.Start
		}
		compiled = &once{at: due.In(location), delay: spec.FixedDelay.Std()}
	default:
		compiled = &once{at: spec.At.In(location)}
	}
	if spec.Calendar == "" {
		return compiled, nil
	}
	wrapped := newRostered(compiled, parsed.zone, calendarRule{spec.Calendar, spec.OnExcluded, spec.WorkingDay}, calendar, pins)
	if g, ok := compiled.(*grid); ok && wrapped.roster.step != 0 && g.every < 24*time.Hour {
		return nil, &job.FieldError{Field: "schedule.on_excluded", Message: "an interval under 24h fires on every working day anyway, so there is nothing to move: remove on_excluded"}
	}
	return wrapped, nil
}

// Location returns the zone that a schedule is read in: that of its cron prefix, or
// else spec.Zone, or else UTC. Errors are *job.FieldError.
func Location(spec job.Schedule) (*time.Location, error) {
	parsed, err := resolve(spec)
	if err != nil {
		return nil, err
	}
	return parsed.zone.location, nil
}

// Interval is the step of a schedule's grid, by every or by "@every", or 0 if it has none.
func Interval(spec job.Schedule) time.Duration {
	if parsed, err := resolve(spec); err == nil && parsed.every > 0 {
		return parsed.every
	}
	return spec.Every.Std()
}

// Instant returns the first instant at which the clocks of a schedule's zone show the
// date and time of reading, whose own zone is ignored. If they skip it, that is the end
// of the gap, as for a cron expression. Errors are *job.FieldError.
func Instant(spec job.Schedule, reading time.Time) (time.Time, error) {
	parsed, err := resolve(spec)
	if err != nil {
		return time.Time{}, err
	}
	_, offset := reading.Zone()
	t := parsed.zone.instant(reading.Unix() + int64(offset))
	return time.Unix(t, int64(reading.Nanosecond())).In(parsed.zone.location), nil
}

// resolve reads the two texts of a schedule. Without a cron text, the result has only its zone.
func resolve(spec job.Schedule) (*expression, error) {
	z, err := loadZone(spec.Zone)
	if err != nil {
		return nil, &job.FieldError{Field: "schedule.zone", Message: err.Error()}
	}
	if spec.Cron == "" {
		return &expression{wallClock: wallClock{zone: z}}, nil
	}
	parsed, err := loadExpression(spec.Cron, z)
	if err != nil {
		return nil, &job.FieldError{Field: "schedule.cron", Message: err.Error()}
	}
	return parsed, nil
}
