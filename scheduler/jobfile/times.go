package jobfile

import (
	"regexp"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

// writtenTime is a time field of a schedule, as it stands in the file.
type writtenTime struct {
	node  *yaml.Node
	field string
	into  *time.Time
}

var (
	// timeParts splits a date (year first, or with the month by name), a clock and an offset.
	timeParts = regexp.MustCompile(`^(\d{4}[-/.]\d\d?[-/.]\d\d?|(?:\d\d?[- ][A-Z]+|[A-Z]+ \d\d?,?)[- ]\d{4})` +
		`(?:(?:T|\s+)([\d:.]+(?: ?[AP]M)?)\s*(Z|UTC|GMT|[-+][\d:]+)?)?$`)
	yearLast = regexp.MustCompile(`^\d\d?[-/.]\d\d?[-/.]\d\d`)

	dateSeparators = strings.NewReplacer("/", "-", ".", "-", " ", "-", ",", "")
	dateLayouts    = []string{"2006-1-2", "2-Jan-2006", "2-January-2006", "Jan-2-2006", "January-2-2006"}
	clockLayouts   = []string{"", "15:04", "15:04:05", "3:04PM", "3:04:05PM"}
	offsetLayouts  = []string{"", "Z07:00", "Z0700", "Z07"}
)

func readTimes(times []writtenTime, spec job.Schedule) error {
	spec = normalSchedule(spec)
	for _, written := range times {
		t, err := written.read(spec)
		if err != nil {
			return err
		}
		*written.into = t
	}
	return nil
}

func normalSchedule(spec job.Schedule) job.Schedule {
	holder := job.Spec{Schedule: &spec}
	holder.Normalize()
	return *holder.Schedule
}

func (w writtenTime) read(spec job.Schedule) (time.Time, error) {
	text := strings.ToUpper(strings.TrimSpace(w.node.Value))
	parts := timeParts.FindStringSubmatch(text)
	if parts == nil {
		return time.Time{}, w.unreadable()
	}
	date, clock, offset := dateSeparators.Replace(parts[1]), strings.ReplaceAll(parts[2], " ", ""), parts[3]
	if offset == "UTC" || offset == "GMT" {
		offset = "Z"
	}
	t, ok := parseTime(date + " " + clock + offset)
	switch {
	case !ok:
		return time.Time{}, w.unreadable()
	case offset != "":
		return t, nil
	case clock == "" && w.field == "schedule.end":
		midnight, err := schedule.Instant(spec, t.AddDate(0, 0, 1))
		return midnight.Add(-time.Second), err
	}
	return schedule.Instant(spec, t)
}

func parseTime(text string) (time.Time, bool) {
	for _, date := range dateLayouts {
		for _, clock := range clockLayouts {
			for _, offset := range offsetLayouts {
				if t, err := time.ParseInLocation(date+" "+clock+offset, text, time.UTC); err == nil {
					return t, true
				}
			}
		}
	}
	return time.Time{}, false
}

func (w writtenTime) unreadable() error {
	const examples = "such as 2027-03-01, 2027-03-01 02:00 or 2027-03-01T02:00:00+08:00"
	if yearLast.MatchString(w.node.Value) {
		return faultAt(w.node, w.field, "%.40q is ambiguous, as countries order day and month differently: write year, month, day, %s", w.node.Value, examples)
	}
	return faultAt(w.node, w.field, "%.40q is not a time: write a real date and time, %s", w.node.Value, examples)
}
