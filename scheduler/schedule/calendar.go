package schedule

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

// Calendar is a job.Calendar laid out for quick search. It is immutable, so jobs share one.
type Calendar struct {
	weekend         set
	excluded, extra dateSet
	open            []job.Hours // the parts of a day that are not excluded, in order
}

// everyDay stands in for a calendar that is not at hand.
var everyDay = &Calendar{open: []job.Hours{{To: job.MinutesPerDay}}}

// NewCalendar reads a calendar. Errors are *job.FieldError.
func NewCalendar(spec job.Calendar) (*Calendar, error) {
	spec.Normalize()
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	c := &Calendar{excluded: dateSetOf(spec.Exclude), extra: dateSetOf(spec.Working), open: openHours(spec.ExcludeHours)}
	for _, name := range spec.Weekend {
		weekday, _ := job.ParseWeekday(name)
		c.weekend |= setOf(int(weekday))
	}
	if len(c.open) == 0 {
		return nil, &job.FieldError{Field: "exclude_hours", Message: "covers the whole day: leave some time open"}
	}
	return c, nil
}

// Working tells whether a date is a working day.
func (c *Calendar) Working(d job.Date) bool {
	weekday := (int(d)%7 + 7 + int(time.Thursday)) % 7 // the first Date was a Thursday
	return !c.weekend.has(weekday) && !c.excluded.has(d) || c.extra.has(d)
}

// dateSet is ranges in order, none of which overlap.
type dateSet []job.Dates

func dateSetOf(entries []string) (merged dateSet) {
	all := make([]job.Dates, len(entries))
	for i, entry := range entries {
		all[i], _ = job.ParseDates(entry)
	}
	slices.SortFunc(all, func(a, b job.Dates) int { return cmp.Compare(a.First, b.First) })
	for _, dates := range all {
		if last := len(merged) - 1; last >= 0 && dates.First <= merged[last].Last {
			merged[last].Last = max(merged[last].Last, dates.Last)
		} else {
			merged = append(merged, dates)
		}
	}
	return merged
}

func (s dateSet) has(d job.Date) bool {
	i := sort.Search(len(s), func(i int) bool { return s[i].Last >= d })
	return i < len(s) && s[i].First <= d
}

func openHours(excluded []string) (open []job.Hours) {
	var closed [job.MinutesPerDay]bool
	for _, text := range excluded {
		hours, _ := job.ParseHours(text)
		if hours.To < hours.From {
			hours.To += job.MinutesPerDay
		}
		for minute := hours.From; minute < hours.To; minute++ {
			closed[minute%job.MinutesPerDay] = true
		}
	}
	for minute, isClosed := range closed {
		if isClosed {
			continue
		}
		if minute == 0 || closed[minute-1] {
			open = append(open, job.Hours{From: minute})
		}
		open[len(open)-1].To = minute + 1
	}
	return open
}
