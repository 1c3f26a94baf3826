package calendarfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"
	"github.com/teambition/rrule-go"

	"github.com/jetjob/jetjob/subjects/job"
)

const recurringYears = 10

// restMark finds the 休 with which Chinese feeds tell days off from mere festivals.
var restMark = regexp.MustCompile(`(^|\PL)休($|\PL)`)

// eventLineEnd also takes the blanks that editors leave, which the parser would read as part of a keyword.
var eventLineEnd = regexp.MustCompile(`[ \t]*(\r\n?|\n)`)

type event struct{ *ics.VEvent }

func (e event) value(name ics.ComponentProperty) string {
	if p := e.GetProperty(name); p != nil {
		return strings.TrimSpace(p.Value)
	}
	return ""
}

func (e event) name() string    { return e.value(ics.ComponentPropertySummary) }
func (e event) special() string { return e.value("X-APPLE-SPECIAL-DAY") }
func (e event) working() bool {
	return e.special() == "ALTERNATE-WORKDAY" || workMark.MatchString(e.name())
}
func (e event) resting() bool { return e.special() == "WORK-HOLIDAY" || restMark.MatchString(e.name()) }
func (e event) marked() bool  { return e.working() || e.resting() }

func readEvents(text []byte, now time.Time) (days Days, err error) {
	text = eventLineEnd.ReplaceAll(bytes.TrimSpace(text), []byte("\r\n"))
	parsed, err := ics.ParseCalendar(bytes.NewReader(text))
	if err == nil && !bytes.Contains(bytes.ToUpper(text), []byte("END:VCALENDAR")) {
		err = errors.New("it stops before END:VCALENDAR")
	}
	if err != nil {
		return days, fmt.Errorf("the iCalendar text is damaged (%.200s): download or export it again", err.Error())
	}
	r := eventReader{replaced: map[string][]string{}, from: yearEnd(now.Year() - 2), through: yearEnd(now.Year() + recurringYears)}
	for _, vevent := range parsed.Events() {
		e := event{vevent}
		r.onlyMarked = r.onlyMarked || e.resting()
		if id := e.value(ics.ComponentPropertyRecurrenceId); id != "" {
			r.replaced[e.Id()] = append(r.replaced[e.Id()], id)
		}
	}
	for _, vevent := range parsed.Events() {
		if err := r.read(event{vevent}); err != nil {
			return days, fmt.Errorf("event %.60q: %w", event{vevent}.name(), err)
		}
	}
	// Feasts that move are listed year by year, so they are what runs out first.
	r.Until = cmp.Or(coveredUntil(r.single), coveredUntil(slices.Concat(r.Exclude, r.Working)))
	return r.Days, nil
}

type eventReader struct {
	Days
	onlyMarked    bool
	replaced      map[string][]string // by the uid of a recurring event, the starts that other events stand in for
	from, through job.Date            // for recurrences
	single        []job.Dates
}

func (r *eventReader) read(e event) error {
	if strings.EqualFold(e.value(ics.ComponentPropertyStatus), "CANCELLED") {
		return nil
	}
	first, length, err := e.days()
	if err != nil {
		return err
	}
	// Google's holiday feeds describe a day that is not a holiday as an observance.
	if length == 0 || r.onlyMarked && !e.marked() || strings.HasPrefix(e.value(ics.ComponentPropertyDescription), "Observance") {
		r.LeftOut = append(r.LeftOut, plainName(e.name()))
		return nil
	}
	starts, err := r.starts(e, first)
	for i := 0; err == nil && i < len(starts); i++ {
		dates := job.Dates{First: starts[i], Last: starts[i] + length - 1, Name: e.name()}
		if e.value(ics.ComponentPropertyRrule)+e.value(ics.ComponentPropertyRecurrenceId) == "" {
			r.single = append(r.single, dates)
		}
		err = r.add(dates, e.working())
	}
	return err
}

var wholeDays = regexp.MustCompile(`^\+?P(\d{1,4})([DW])$`)

// days gives the event's first day and how many it lasts: none, for an appointment within a day.
func (e event) days() (first, length job.Date, err error) {
	start, err := e.clock(e.value(ics.ComponentPropertyDtStart))
	if err != nil {
		return 0, 0, err
	}
	first = job.DateOf(start)
	if !start.Equal(first.Time()) && !e.marked() {
		return first, 0, nil
	}
	end := start
	if text := e.value(ics.ComponentPropertyDtEnd); text != "" {
		end, err = e.clock(text)
	} else if parts := wholeDays.FindStringSubmatch(e.value(ics.ComponentPropertyDuration)); parts != nil {
		n, _ := strconv.Atoi(parts[1])
		end = start.AddDate(0, 0, n*map[string]int{"D": 1, "W": 7}[parts[2]])
	}
	timed := strings.Contains(e.value(ics.ComponentPropertyDtStart), "T")
	switch {
	case err != nil:
		return 0, 0, err
	case end.Before(start):
		return 0, 0, errors.New("it ends before it starts: correct its DTEND")
	case timed && end.Sub(start) < 24*time.Hour-time.Minute && !e.marked():
		return first, 0, nil
	}
	// The end is not part of the event, though some feeds give a single day the same start and end.
	return first, max(job.DateOf(end.Add(-time.Second))-first+1, 1), nil
}

// clock reads a date, or a date and time, as the event's own clock shows it.
func (e event) clock(text string) (time.Time, error) {
	for _, layout := range []string{"20060102", "20060102T150405", "20060102T150405Z"} {
		if t, err := time.Parse(layout, text); err == nil {
			if strings.HasSuffix(text, "Z") && e.marked() {
				t = t.Add(8 * time.Hour) // the marks are Chinese, and so is the day that is meant
			}
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%.40q is not an iCalendar date: write one such as 20270101", text)
}

// starts lists the first day of each time that the event takes place.
func (r *eventReader) starts(e event, first job.Date) ([]job.Date, error) {
	starts := []job.Date{first}
	if text := e.value(ics.ComponentPropertyRrule); text != "" {
		rule, err := recurrence(text, first, r.through)
		if err != nil {
			return nil, fmt.Errorf("its RRULE cannot be used (%.100s): correct it, or list the dates", err.Error())
		}
		starts = nil
		for _, t := range rule.Between((r.from + 1).Time(), r.through.Time(), true) {
			starts = append(starts, job.DateOf(t))
		}
	}
	var replaced []string
	if e.value(ics.ComponentPropertyRecurrenceId) == "" {
		replaced = r.replaced[e.Id()]
	}
	added, errAdded := e.dates(ics.ComponentPropertyRdate)
	removed, errRemoved := e.dates(ics.ComponentPropertyExdate, replaced...)
	starts = slices.DeleteFunc(append(starts, added...), func(day job.Date) bool { return slices.Contains(removed, day) })
	return starts, cmp.Or(errAdded, errRemoved)
}

func recurrence(text string, first, through job.Date) (*rrule.RRule, error) {
	option, err := rrule.StrToROption(strings.TrimSuffix(text, ";"))
	if err != nil {
		return nil, err
	}
	if option.Freq > rrule.DAILY {
		return nil, errors.New("it repeats within a day")
	}
	option.Dtstart, option.Byhour, option.Byminute, option.Bysecond = first.Time(), nil, nil, nil
	if option.Until.IsZero() || option.Until.After(through.Time()) {
		option.Until = through.Time()
	}
	return rrule.NewRRule(*option)
}

// dates reads the lists in every property of a name, and any more.
func (e event) dates(name ics.ComponentProperty, more ...string) (dates []job.Date, err error) {
	texts := slices.Clone(more)
	for _, p := range e.GetProperties(name) {
		texts = append(texts, strings.Split(p.Value, ",")...)
	}
	for _, text := range texts {
		t, err := e.clock(strings.TrimSpace(text))
		if err != nil {
			return nil, err
		}
		dates = append(dates, job.DateOf(t))
	}
	return dates, nil
}
