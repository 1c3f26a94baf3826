package job

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Calendar says which days and hours are for work. It has no zone: each job reads it in its own.
// Like a Spec, it is never changed once the scheduler has it.
type Calendar struct {
	Name  string `json:"calendar" doc:"Letters, digits, - and _."`
	Title string `json:"title,omitempty" doc:"Free text."`

	Weekend      []string `json:"weekend,omitzero" doc:"Weekdays that are excluded. Left out, SAT and SUN; an empty list means none."`
	Exclude      []string `json:"exclude,omitempty" doc:"Dates such as 2027-01-01 and ranges such as 2027-02-06..2027-02-12. A name may follow each."`
	Working      []string `json:"working,omitempty" doc:"Dates and ranges that are working days, whatever weekend and exclude say."`
	ExcludeHours []string `json:"exclude_hours,omitempty" doc:"Parts of every day, such as 22:00-06:00. The end is not included."`
	Until        string   `json:"until,omitempty" doc:"The last date that the lists cover. The scheduler warns as it comes near."`
}

// Limits on calendars.
const (
	MaxCalendars     = 1000
	MaxCalendarBytes = 256 << 10 // as JSON
	// CalendarNotice is how many days before its last date a calendar is reported as running out.
	CalendarNotice = 30
)

// OnExcluded says what becomes of a fire on a day that the job's calendar excludes.
type OnExcluded string

// The choices. Skipping is the default.
const (
	ExcludedSkip     OnExcluded = "skip"
	ExcludedNext     OnExcluded = "next"
	ExcludedPrevious OnExcluded = "previous"
)

// Pin fixes the day of a fire that an edit of its calendar would have repeated or moved into the past.
type Pin struct {
	// For is the day that the schedule names or, with Schedule.WorkingDay, the first of the month.
	For Date `json:"for"`
	On  Date `json:"on"`
}

// CalendarRevision is one version of a calendar.
type CalendarRevision struct {
	Number int       `json:"revision"`
	Spec   *Calendar `json:"spec,omitempty" doc:"Left out of lists."`
	Author string    `json:"author,omitempty"`
	Note   string    `json:"note,omitempty"`
	At     time.Time `json:"saved_at"`
}

// CalendarInfo is a calendar as it stands.
type CalendarInfo struct {
	Name  string `json:"name"`
	Title string `json:"title,omitempty"`
	CalendarRevision
	Jobs    int    `json:"jobs" doc:"How many jobs use it."`
	Until   string `json:"until,omitempty" doc:"The last date that it covers."`
	Warning string `json:"warning,omitempty" doc:"Set from 30 days before that date."`
}

// Fires is a preview of a job's schedule.
type Fires struct {
	When    string      `json:"when,omitempty" doc:"The schedule in words."`
	Times   []time.Time `json:"times" doc:"With the offset of the job's zone. A paused job would fire at these if it were resumed."`
	Warning string      `json:"warning,omitempty" doc:"Set if the job's calendar is about to run out, or ends before the last of these times."`
}

// Warning says that the calendar has run out or is about to, and is otherwise empty.
func (c *Calendar) Warning(today Date) string {
	until, err := ParseDate(c.Until)
	switch {
	case err != nil || until-today > CalendarNotice:
		return ""
	case until < today:
		return fmt.Sprintf("calendar %s ran out on %s, so it may lack holidays: add the coming dates and move its until", c.Name, until)
	}
	return fmt.Sprintf("calendar %s runs out on %s: add the coming dates and move its until", c.Name, until)
}

// WarningThrough is Warning for a preview that reaches a day.
func (c *Calendar) WarningThrough(today, last Date) string {
	if until, err := ParseDate(c.Until); err == nil && today <= until && until < last {
		return fmt.Sprintf("calendar %s covers only up to %s, so later times may fall on holidays", c.Name, until)
	}
	return c.Warning(today)
}

// Normalize gives the calendar its canonical form. Like Spec.Normalize, it writes only to the Calendar itself.
// A list with a fault keeps its order, so that Validate points at the right entry.
func (c *Calendar) Normalize() {
	if c.Weekend == nil {
		c.Weekend = []string{"SAT", "SUN"}
	}
	c.Weekend = append([]string{}, canonical(c.Weekend, ParseWeekday, func(d time.Weekday) string { return strings.ToUpper(d.String()[:3]) })...)
	c.Exclude, c.Working = canonical(c.Exclude, parseEntry, Dates.String), canonical(c.Working, parseEntry, Dates.String)
	c.ExcludeHours = canonical(c.ExcludeHours, ParseHours, Hours.String)
	if until, err := ParseDate(strings.TrimSpace(c.Until)); err == nil {
		c.Until = until.String()
	}
}

func canonical[T any](texts []string, parse func(string) (T, error), format func(T) string) (sorted []string) {
	for _, text := range texts {
		value, err := parse(text)
		if err != nil {
			return texts
		}
		sorted = append(sorted, format(value))
	}
	slices.Sort(sorted)
	return slices.Compact(sorted)
}

func parseEntry(text string) (Dates, error) {
	dates, err := ParseDates(text)
	if fault := checkLine("its name", dates.Name, MaxLabelLength); err == nil && fault != nil {
		err = fmt.Errorf("its name %s", fault.Message)
	}
	return dates, err
}

// Validate returns a *FieldError for the first thing wrong with a normalized calendar.
func (c *Calendar) Validate() error {
	if encoded, _ := json.Marshal(c); len(encoded) > MaxCalendarBytes {
		return wrong("exclude", "the calendar is %d bytes of JSON, and the limit is %d KiB: remove past years, or write ranges", len(encoded), MaxCalendarBytes>>10)
	}
	if len(c.ExcludeHours) > MaxListLength {
		return tooMany("exclude_hours", len(c.ExcludeHours))
	}
	if _, err := ParseDate(c.Until); c.Until != "" && err != nil {
		return wrong("until", "%v", err)
	}
	fault := cmp.Or(
		checkName("calendar", c.Name),
		checkLine("title", c.Title, MaxTextBytes),
		checkEach("weekend", c.Weekend, ParseWeekday),
		checkEach("exclude", c.Exclude, parseEntry),
		checkEach("working", c.Working, parseEntry),
		checkEach("exclude_hours", c.ExcludeHours, ParseHours),
	)
	if fault == nil && len(c.Weekend) == 7 && len(c.Working) == 0 {
		fault = wrong("weekend", "leaves no working day: remove a weekday, or list dates under working")
	}
	return fault.orNil()
}

func checkEach[T any](field string, texts []string, parse func(string) (T, error)) *FieldError {
	for i, text := range texts {
		if _, err := parse(text); err != nil {
			return wrong(fmt.Sprintf("%s[%d]", field, i), "%v", err)
		}
	}
	return nil
}

func (s *Schedule) checkCalendar() *FieldError {
	moves := s.OnExcluded != "" && s.OnExcluded != ExcludedSkip
	switch {
	case s.Calendar == "" && (moves || s.WorkingDay != 0):
		return wrong("schedule.calendar", "is required with on_excluded or working_day: name the calendar that says which days are working days")
	case s.Calendar == "":
		return nil
	case s.Cron == "" && s.Every == 0:
		return wrong("schedule.calendar", "works only with cron and every: remove it, or use one of those")
	case moves && s.WorkingDay != 0:
		return wrong("schedule.on_excluded", "cannot go with working_day, which is never an excluded day: remove one of them")
	}
	return cmp.Or(
		checkName("schedule.calendar", s.Calendar),
		checkChoice("schedule.on_excluded", s.OnExcluded, []OnExcluded{ExcludedSkip, ExcludedNext, ExcludedPrevious}),
		checkRange("schedule.working_day", s.WorkingDay, -31, 31),
	)
}
