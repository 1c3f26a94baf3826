package console

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"reflect"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/jetjob/jetjob/scheduler/internal/words"
	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

const day = 24 * time.Hour

// exact is a time on the visitor's clock.
func (v *visit) exact(t time.Time) string { return t.In(v.zone).Format(time.DateTime) }

// withOffset is a time on its own clock, which for a due time is its job's.
func withOffset(t time.Time) string { return t.Format("2006-01-02 15:04:05 -07:00") }

// zoneOf is UTC for a job with no schedule, or with a zone that is refused elsewhere.
func zoneOf(spec *job.Spec) *time.Location {
	if zone, err := schedule.Location(*cmp.Or(spec.Schedule, &job.Schedule{})); err == nil {
		return zone
	}
	return time.UTC
}

func moveTo(zone *time.Location, times []time.Time) {
	for i, t := range times {
		times[i] = t.In(zone)
	}
}

// ago is a time relative to now, with the exact one at hand.
func (v *visit) ago(t time.Time) template.HTML {
	if t.IsZero() {
		return ""
	}
	text := v.say("ui.just_now")
	if d := t.Sub(v.now); d > 0 {
		text = v.say("ui.in_span", "Span", v.roughly(max(d, time.Second)))
	} else if d <= -time.Second {
		text = v.say("ui.span_ago", "Span", v.roughly(d.Abs()))
	}
	return template.HTML(fmt.Sprintf(`<time datetime="%s" title="%s">%s</time>`, t.UTC().Format(time.RFC3339Nano),
		template.HTMLEscapeString(t.In(v.zone).Format("2006-01-02 15:04:05.000 -07:00 ")+v.zone.String()), template.HTMLEscapeString(text)))
}

func (v *visit) roughly(d time.Duration) string {
	unit, size := "ui.unit.days", day
	switch {
	case d.Round(time.Second) < time.Minute:
		unit, size = "ui.unit.seconds", time.Second
	case d.Round(time.Minute) < time.Hour:
		unit, size = "ui.unit.minutes", time.Minute
	case d.Round(time.Hour) < 2*day:
		unit, size = "ui.unit.hours", time.Hour
	}
	return v.say(unit, "N", int(d.Round(size)/size))
}

// duration has two or three digits of precision.
func (v *visit) duration(d time.Duration) string {
	unit, size := "ui.unit.hours", time.Hour
	switch {
	case d < time.Second:
		unit, size = "ui.unit.milliseconds", time.Millisecond
	case d < 2*time.Minute:
		unit, size = "ui.unit.seconds", time.Second
	case d < 2*time.Hour:
		unit, size = "ui.unit.minutes", time.Minute
	}
	switch n := float64(d) / float64(size); {
	case n < 1:
		return v.say(unit, "N", "<1")
	case n < 100:
		return v.say(unit, "N", humanize.FtoaWithDigits(n, 1))
	default:
		return v.say(unit, "N", int64(n))
	}
}

// took is the time from a start to an end, or to now if there is no end yet.
func (v *visit) took(start, end time.Time) string {
	if start.IsZero() {
		return ""
	}
	if end.IsZero() {
		end = v.now
	}
	return v.duration(end.Sub(start).Truncate(time.Millisecond))
}

// describe says in words what starts a job.
func (v *visit) describe(spec *job.Spec) string {
	var parts []string
	if spec.Schedule != nil {
		if compiled, err := schedule.Compile(*spec.Schedule, v.now); err == nil && v.lang == words.Chinese {
			parts = append(parts, schedule.DescribeInChinese(compiled))
		} else if err == nil {
			parts = append(parts, compiled.Describe())
		}
	}
	if spec.After != nil {
		parts = append(parts, v.say("ui.after_jobs", "Jobs", strings.Join(spec.After.Jobs, ", ")))
	}
	if parts == nil {
		return v.say("ui.by_hand")
	}
	return strings.Join(parts, " · ")
}

func (v *visit) status(s job.Status) string { return capital(v.lang.Status(s)) }

// reason gives its time on the visitor's clock. An error's text stays as it was written.
func (v *visit) reason(r *job.Reason) string {
	if r == nil {
		return ""
	}
	text := v.lang.Reason(r)
	if r.Code == job.ReasonError {
		return text
	}
	return capital(strings.Replace(text, r.Until.Format(time.RFC3339), v.exact(r.Until), 1))
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// count takes any signed integer.
func count(n any) string { return humanize.Comma(reflect.ValueOf(n).Int()) }

// prettyJSON leaves a value as it is if indenting would blow it up, as it does deep nesting.
func prettyJSON(value json.RawMessage) string {
	var pretty bytes.Buffer
	if json.Indent(&pretty, value, "", "  ") != nil || pretty.Len() > 4*job.MaxParamsBytes {
		return string(value)
	}
	return pretty.String()
}
