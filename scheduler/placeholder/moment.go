package placeholder

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

// moment is the way from a scheduled time to the time that a placeholder shows.
type moment struct {
	location *time.Location
	steps    []func(time.Time) time.Time
}

func (m *moment) from(t time.Time) time.Time {
	t = t.In(m.location)
	for _, step := range m.steps {
		t = step(t)
	}
	return t
}

var (
	zoneStep   = regexp.MustCompile(`^in +(\S+)`)
	offsetStep = regexp.MustCompile(`^([-+]) *(\d{1,4})(s|mo|m|h|d|w|y)\b`)
	edgeStep   = regexp.MustCompile(`^(start|end)[ _]of[ _](hour|day|week|month|quarter|year)\b`)
)

func parseMoment(source string, of *job.Schedule) (m *moment, err error) {
	var zone job.Schedule
	source = strings.TrimSpace(source)
	if found := zoneStep.FindStringSubmatch(source); found != nil {
		zone.Zone, source = found[1], source[len(found[0]):]
	} else if of != nil {
		zone = *of
	}
	m = &moment{}
	if m.location, err = schedule.Location(zone); err != nil {
		return nil, err
	}
	for source = strings.TrimSpace(source); source != ""; source = strings.TrimSpace(source) {
		if found := offsetStep.FindStringSubmatch(source); found != nil {
			n, _ := strconv.Atoi(found[1] + found[2])
			m.steps, source = append(m.steps, offset(n, found[3])), source[len(found[0]):]
		} else if found := edgeStep.FindStringSubmatch(source); found != nil {
			m.steps, source = append(m.steps, edge(found[2], found[1] == "end")), source[len(found[0]):]
		} else {
			return nil, fmt.Errorf("%.20q is not a step: write an offset such as -1d (in s, m, h, d, w, mo or y, up to 9999), "+
				"or start of or end of and then hour, day, week, month, quarter or year; a format goes after |", source)
		}
	}
	return m, nil
}

// offset counts hours and less in elapsed time, and days and more on the clock and the calendar.
func offset(n int, unit string) func(time.Time) time.Time {
	if elapsed, ok := map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour}[unit]; ok {
		return func(t time.Time) time.Time { return t.Add(time.Duration(n) * elapsed) }
	}
	months, days := n*map[string]int{"mo": 1, "y": 12}[unit], n*map[string]int{"d": 1, "w": 7}[unit]
	return func(t time.Time) time.Time {
		year, month, day := t.Date()
		month += time.Month(months)
		day = min(day, time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()) // a month before 31 March is in February
		return instant(t.Location(), time.Date(year, month, day+days, t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), time.UTC))
	}
}

// edge goes to the first or the last millisecond of a period. Weeks begin on Monday.
func edge(period string, end bool) func(time.Time) time.Time {
	return func(t time.Time) time.Time {
		first, next := bounds(t, period)
		if end {
			return next.Add(-time.Millisecond)
		}
		return first
	}
}

func bounds(t time.Time, period string) (first, next time.Time) {
	year, month, day := t.Date()
	months, days := 0, 0
	switch period {
	case "hour":
		first = t.Truncate(time.Minute).Add(-time.Duration(t.Minute()) * time.Minute)
		return first, first.Add(time.Hour)
	case "day":
		days = 1
	case "week":
		day, days = day-(int(t.Weekday())+6)%7, 7
	case "month":
		day, months = 1, 1
	case "quarter":
		month, day, months = month-(month-1)%3, 1, 3
	default:
		month, day, months = time.January, 1, 12
	}
	reading := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	return instant(t.Location(), reading), instant(t.Location(), reading.AddDate(0, months, days))
}

// instant reads a clock as schedules do. For a skipped midnight, time.Date may give the day before.
func instant(location *time.Location, reading time.Time) time.Time {
	t, _ := schedule.Instant(job.Schedule{Zone: location.String()}, reading) // the zone has been loaded before
	return t
}
