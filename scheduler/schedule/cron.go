package schedule

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/robfig/cron/v3"
	"golang.org/x/text/unicode/norm"

	"github.com/jetjob/jetjob/subjects/job"
)

// maxCronBytes leaves room to list every second, minute, hour and day.
const maxCronBytes = 1024

// ParseCron reads a cron expression in the given IANA zone, or in UTC if that is empty.
//
// Five fields are crontab; six or seven with a "?" are Quartz; six without are
// crontab with seconds first. Descriptors such as "@daily" are accepted too, and a
// "CRON_TZ=" or "TZ=" prefix overrides zone. "@every" counts from anchor, which
// nothing else uses.
//
// An expression can be valid and never due, as 30 February is.
func ParseCron(expr, zone string, anchor time.Time) (Schedule, error) {
	z, err := loadZone(zone)
	if err != nil {
		return nil, err
	}
	parsed, err := loadExpression(expr, z)
	if err != nil {
		return nil, err
	}
	return parsed.schedule(anchor, time.Time{}), nil
}

// expression is a parsed cron text: the interval of "@every", or else a pattern.
type expression struct {
	wallClock
	every time.Duration
}

func (e *expression) schedule(anchor, start time.Time) outlined {
	if e.every > 0 {
		return newGrid(e.every, anchor, start, e.zone.location)
	}
	return &e.wallClock
}

type expressionKey struct {
	text string
	zone *zone
}

// expressions lets the many jobs that have the same expression share one parse of it.
var expressions, _ = lru.New[expressionKey, *expression](8192)

func loadExpression(text string, z *zone) (*expression, error) {
	if len(text) > maxCronBytes {
		return nil, fmt.Errorf("the expression has %d bytes and the limit is %d; use ranges and steps in place of lists", len(text), maxCronBytes)
	}
	key := expressionKey{text, z}
	if known, ok := expressions.Get(key); ok {
		return known, nil
	}
	parsed, err := parseExpression(text, z)
	if err != nil {
		return nil, err
	}
	expressions.Add(key, parsed)
	return parsed, nil
}

func parseExpression(text string, z *zone) (*expression, error) {
	// NFKC turns the full-width characters of Chinese input methods into ASCII.
	fields := strings.Fields(norm.NFKC.String(text))
	var err error
	if name, ok := zonePrefix(fields); ok {
		if fields = fields[1:]; name == "" || len(fields) == 0 {
			return nil, errors.New(`a zone prefix needs a zone and then a schedule, as in "CRON_TZ=Asia/Tokyo 0 9 * * *"`)
		}
		if z, err = loadZone(name); err != nil {
			return nil, err
		}
	}

	parsed := &expression{wallClock: wallClock{zone: z}}
	switch rest := strings.Join(fields, " "); {
	case len(fields) > 0 && strings.EqualFold(fields[0], "@every"):
		parsed.every, err = parseInterval(strings.ToLower(strings.Join(fields[1:], " ")))
	case strings.HasPrefix(rest, "@"):
		parsed.pattern, err = parseDescriptor(strings.ToLower(rest))
	default:
		parsed.pattern, err = parseFields(strings.Fields(strings.ToUpper(rest)))
	}
	return parsed, err
}

func zonePrefix(fields []string) (name string, ok bool) {
	if len(fields) == 0 {
		return "", false
	}
	key, name, ok := strings.Cut(fields[0], "=")
	return name, ok && (strings.EqualFold(key, "CRON_TZ") || strings.EqualFold(key, "TZ"))
}

// parseInterval does not ask robfig/cron, which silently rounds what it cannot keep.
func parseInterval(text string) (time.Duration, error) {
	every, err := time.ParseDuration(text)
	if err != nil {
		return 0, fmt.Errorf("@every needs a duration in h, m or s, as in @every 90s or @every 1h30m, not %.40q", text)
	}
	return every, job.Duration(every).CheckInterval()
}

func parseDescriptor(text string) (pattern, error) {
	parsed, _ := cron.NewParser(cron.Descriptor).Parse(text)
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return pattern{}, fmt.Errorf("unknown descriptor %.40q; use @hourly, @daily, @weekly, @monthly, @yearly or @every with a duration", text)
	}
	const starBit = 1 << 63 // robfig/cron's note that a field was "*"
	bits := func(field uint64) set { return set(field &^ starBit) }
	return pattern{
		seconds: bits(spec.Second), minutes: bits(spec.Minute), hours: bits(spec.Hour), months: bits(spec.Month),
		days: days{dates: bits(spec.Dom), weekdays: bits(spec.Dow)},
	}, nil
}

// The positions of the fields, once a crontab expression has been given its seconds.
const (
	secondAt = iota
	minuteAt
	hourAt
	dateAt
	monthAt
	weekdayAt
	yearAt
)

func parseFields(fields []string) (p pattern, err error) {
	d, err := dialectOf(fields)
	if err != nil {
		return p, err
	}
	if d == crontab {
		fields = slices.Insert(fields, secondAt, "0")
	}
	for _, part := range []struct {
		field *field
		at    int
		into  *set
	}{
		{&secondField, secondAt, &p.seconds},
		{&minuteField, minuteAt, &p.minutes},
		{&hourField, hourAt, &p.hours},
		{&monthField, monthAt, &p.months},
	} {
		values, err := part.field.list(fields[part.at], d)
		if err != nil {
			return p, err
		}
		*part.into = setOf(values...)
	}
	if p.days, err = parseDays(fields[dateAt], fields[weekdayAt], d); err != nil {
		return p, err
	}
	if len(fields) > yearAt && fields[yearAt] != "*" {
		p.years, err = yearField.list(fields[yearAt], d)
	}
	return p, err
}

func dialectOf(fields []string) (dialect, error) {
	n := len(fields)
	marked := strings.Contains(strings.Join(fields, ""), "?")
	switch {
	case n < 5 || n > 7:
		return 0, fmt.Errorf(`expected 5 fields (minute, hour, day of month, month, weekday), or 6 or 7 with seconds first, but found %d; "0 9 * * *" is daily at 09:00`, n)
	case n == 5 && marked:
		return 0, errors.New(`five fields with "?" may be a Quartz expression that has lost a field; add the missing one (Quartz starts with seconds), or write "*" for "?" if the first field is the minute`)
	case n == 5:
		return crontab, nil
	case n == 6 && !marked:
		return secondsFirst, nil
	case !marked:
		return 0, errors.New(`seven fields are Quartz, which needs "?" as either the day of month or the weekday`)
	case fields[dateAt] != "?" && fields[weekdayAt] != "?":
		return 0, errors.New(`"?" can only be the whole day of month (field 4) or weekday (field 6); if the expression starts with the minute, as on AWS, put "0 " in front`)
	}
	return quartz, nil
}
