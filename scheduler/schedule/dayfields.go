package schedule

import (
	"errors"
	"regexp"
	"strings"
	"time"
)

var (
	// fromEndTerm matches L, L-3, LW and L-3W.
	fromEndTerm = regexp.MustCompile(`^L(?:-(\d+))?(W?)$`)
	// numericWeekday finds a number that is not a step.
	numericWeekday = regexp.MustCompile(`(^|[,-])\d`)
	// quartzMark finds L, W and #, but not the letters of WED.
	quartzMark = regexp.MustCompile(`[L#]|W($|[^E])`)
)

// parseDays reads the day-of-month and weekday fields, which only make sense together.
func parseDays(dates, weekdays string, d dialect) (days, error) {
	if d == quartz {
		return parseQuartzDays(dates, weekdays)
	}
	if quartzMark.MatchString(dates) || quartzMark.MatchString(weekdays) {
		return days{}, errors.New(`the marks L, W and # need the Quartz form, with seconds first and "?" in the other day field, as in "0 0 18 L * ?"`)
	}
	dateList, err := dateField.list(dates, d)
	if err != nil {
		return days{}, err
	}
	weekdayList, err := crontabWeekdayField.list(weekdays, d)
	if err != nil {
		return days{}, err
	}
	if d == secondsFirst {
		if err := checkUnambiguous(dates, weekdays); err != nil {
			return days{}, err
		}
	}
	chosen := setOf(weekdayList...)
	return days{
		dates:    setOf(dateList...),
		weekdays: (chosen | chosen>>7) & allWeekdays,
		either:   dates[0] != '*' && weekdays[0] != '*',
	}, nil
}

// checkUnambiguous refuses the six-field expressions on which schedulers disagree.
func checkUnambiguous(dates, weekdays string) error {
	restricted := func(text string) bool { return text != "*" && text != "*/1" }
	if numericWeekday.MatchString(weekdays) {
		return crontabWeekdayField.fault(weekdays,
			errors.New(`a number is ambiguous in six fields without "?", as 1 is Monday in crontab and Sunday in Quartz; use names, as in MON-FRI`))
	}
	if restricted(dates) && restricted(weekdays) {
		return errors.New(`a day of month beside a weekday is ambiguous in six fields, as some schedulers need both to match and others either; set one of them to "*"`)
	}
	return nil
}

func parseQuartzDays(dates, weekdays string) (days, error) {
	switch {
	case dates == "?" && weekdays == "?":
		return days{}, errors.New(`only one of day of month and weekday can be "?"; set the other to "*"`)
	case dates == "?":
		chosen := days{dates: allDates}
		err := chosen.readQuartzWeekdays(weekdays)
		return chosen, err
	}
	chosen := days{weekdays: allWeekdays}
	for term := range strings.SplitSeq(dates, ",") {
		if err := chosen.addQuartzDate(term); err != nil {
			return days{}, dateField.fault(dates, err)
		}
	}
	return chosen, nil
}

func (d *days) addQuartzDate(term string) error {
	if match := fromEndTerm.FindStringSubmatch(term); match != nil {
		distance, ok := number("0" + match[1])
		switch {
		case !ok || distance > 30:
			return errors.New("the distance from the last day is at most 30, as in L-30")
		case match[2] == "W":
			d.nearestFromEnd |= setOf(distance)
		default:
			d.fromEnd |= setOf(distance)
		}
		return nil
	}
	if text, ok := strings.CutSuffix(term, "W"); ok {
		if _, ok := number(text); !ok {
			return errors.New("the mark W follows a single day, as in 15W or LW")
		}
		date, err := dateField.value(text)
		d.nearest |= setOf(date)
		return err
	}
	dates, err := dateField.term(term, quartz)
	d.dates |= setOf(dates...)
	return err
}

func (d *days) readQuartzWeekdays(text string) error {
	f := &quartzWeekdayField
	if text == "L" {
		d.weekdays = setOf(int(time.Saturday))
		return nil
	}
	if !strings.ContainsAny(text, "L#") {
		weekdays, err := f.list(text, quartz)
		d.weekdays = setOf(weekdays...) >> 1
		return err
	}
	if strings.ContainsAny(text, ",-/") {
		return f.fault(text, errors.New("the marks L and # go with a single weekday, as in FRIL or FRI#3; use one job for each"))
	}
	name, week, numbered := strings.Cut(text, "#")
	if !numbered {
		name, d.week = strings.TrimSuffix(text, "L"), lastWeek
	} else if d.week, _ = number(week); d.week < 1 || d.week > 5 {
		return f.fault(text, errors.New("# is followed by 1 to 5, as in FRI#3 for the third Friday"))
	}
	weekday, err := f.value(name)
	if err != nil {
		return f.fault(text, err)
	}
	d.weekdays = setOf(weekday - 1)
	return nil
}
