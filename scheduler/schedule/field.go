package schedule

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jetjob/jetjob/subjects/job"
)

// dialect is the family that a cron expression belongs to.
type dialect int

const (
	crontab      dialect = iota // five fields
	secondsFirst                // six fields, no "?"
	quartz                      // six or seven fields, with "?"
)

// field is one position of a cron expression.
type field struct {
	name     string
	min, max int
	names    []string // of min, min+1 and so on
}

var (
	weekdayNames = strings.Fields("SUN MON TUE WED THU FRI SAT")

	secondField = field{name: "second", max: 59}
	minuteField = field{name: "minute", max: 59}
	hourField   = field{name: "hour", max: 23}
	dateField   = field{name: "day of month", min: 1, max: 31}
	monthField  = field{name: "month", min: 1, max: 12, names: strings.Fields("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC")}
	yearField   = field{name: "year", min: job.FirstYear, max: job.LastYear}

	quartzWeekdayField  = field{name: "weekday", min: 1, max: 7, names: weekdayNames}
	crontabWeekdayField = field{name: "weekday", max: 7, names: weekdayNames} // 7 is Sunday again
)

// fault names the field and its text in front of a cause.
func (f *field) fault(text string, cause error) error {
	return fmt.Errorf("%s %.40q: %w", f.name, text, cause)
}

// list reads terms separated by commas.
func (f *field) list(text string, d dialect) ([]int, error) {
	var values []int
	for term := range strings.SplitSeq(text, ",") {
		more, err := f.term(term, d)
		if err != nil {
			return nil, f.fault(text, err)
		}
		values = append(values, more...)
	}
	slices.Sort(values)
	return slices.Clip(slices.Compact(values)), nil
}

// term reads "*", "a" or "a-b", each with an optional "/step".
func (f *field) term(term string, d dialect) ([]int, error) {
	span, stepText, stepped := strings.Cut(term, "/")
	if span == "" && stepped && d == quartz {
		span = "*"
	}
	from, to, err := f.span(span, d)
	if err != nil {
		return nil, err
	}
	step := 1
	if stepped {
		isRange := strings.Contains(span, "-")
		if step, err = f.step(stepText, d, isRange); err != nil {
			return nil, err
		}
		if step > 0 && !isRange {
			to = max(from, f.last())
		}
	}
	size := f.max - f.min + 1
	if to < from {
		to += size
	}
	var values []int
	for n := from; n <= to; n += max(step, 1) {
		values = append(values, f.min+(n-f.min)%size)
	}
	return values, nil
}

// last is where "*" and an open step end: a crontab week stops short of its second Sunday.
func (f *field) last() int {
	if f == &crontabWeekdayField {
		return f.max - 1
	}
	return f.max
}

func (f *field) span(text string, d dialect) (from, to int, err error) {
	if text == "*" {
		return f.min, f.last(), nil
	}
	fromText, toText, isRange := strings.Cut(text, "-")
	if from, err = f.value(fromText); err != nil || !isRange {
		return from, from, err
	}
	if to, err = f.value(toText); err != nil {
		return 0, 0, err
	}
	if f == &crontabWeekdayField && to == 0 && from > 0 {
		to = f.max // FRI-SUN
	}
	switch {
	case to >= from:
	case f == &yearField:
		return 0, 0, errors.New("the range runs backwards; put the earlier year first")
	case d != quartz:
		return 0, 0, fmt.Errorf(`only Quartz expressions (with "?") have ranges that wrap around; write %d-%d,%d-%d`, from, f.max, f.min, to)
	}
	return from, to, nil
}

// step reads what follows "/". Quartz takes a step of zero to mean no step.
func (f *field) step(text string, d dialect, ofRange bool) (int, error) {
	step, ok := number(text)
	switch {
	case !ok:
		return 0, errors.New(`"/" must be followed by a whole number, as in */5`)
	case step == 0 && (d != quartz || ofRange):
		return 0, errors.New("the step must be 1 or more")
	case step > f.max && d == quartz:
		return 0, fmt.Errorf("the step is at most %d, because it starts again with each larger unit; for a longer interval use @every, as in @every 90m", f.max)
	}
	return step, nil
}

func (f *field) value(text string) (int, error) {
	if i := slices.Index(f.names, text); i >= 0 {
		return f.min + i, nil
	}
	if n, ok := number(text); ok && f.min <= n && n <= f.max {
		return n, nil
	}
	want := fmt.Sprintf("use %d to %d", f.min, f.max)
	if f.names != nil {
		want += fmt.Sprintf(" or %s to %s", f.names[0], f.names[len(f.names)-1])
	}
	if text == "" {
		return 0, fmt.Errorf("a value is missing; %s", want)
	}
	return 0, fmt.Errorf("%.40s is not valid here; %s", strconv.Quote(text), want)
}

// number reads digits alone, with no sign.
func number(text string) (int, bool) {
	n, err := strconv.ParseUint(text, 10, 16)
	return int(n), err == nil
}
