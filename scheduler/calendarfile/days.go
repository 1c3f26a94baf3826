// Package calendarfile reads a calendar's days from an iCalendar file or from a list of dates.
package calendarfile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/jetjob/jetjob/subjects/job"
)

// Order says how to read a date whose year comes last, such as 01/02/2027.
type Order string

// The orders. Without one, such dates are read only if the file itself settles which it is.
const (
	DayFirst   Order = "dmy"
	MonthFirst Order = "mdy"
)

// Options say how to read a file.
type Options struct {
	Order Order
	// Now is the present. Recurring events are followed from the year before it for ten years.
	Now time.Time
}

// Days is what a file says.
type Days struct {
	Exclude, Working []job.Dates
	// Until is the last date that the file seems to cover.
	Until job.Date
	// LeftOut names the events that are not whole days off or at work.
	LeftOut []string
}

// maxEntries is more than a calendar has room for.
const maxEntries = job.MaxCalendarBytes / len(`"2027-01-01",`)

// Read reads UTF-8 text. The filename is only used in messages. Errors are job.ErrInvalid.
func Read(filename string, text []byte, options Options) (days Days, err error) {
	switch {
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		err = errors.New("the text is not UTF-8: save the file as UTF-8 (in a spreadsheet, as CSV UTF-8)")
	case bytes.Contains(bytes.ToUpper(text), []byte("BEGIN:VCALENDAR")):
		days, err = readEvents(text, options.Now)
	default:
		days, err = readList(string(text), options.Order)
	}
	if err == nil && len(days.Exclude)+len(days.Working) == 0 {
		err = errors.New("there are no days in it: give an iCalendar file with all-day events, or dates such as 2027-01-01, one to a line")
	}
	if err != nil {
		return Days{}, job.Refuse(job.ErrInvalid, "%s: %v", filename, err)
	}
	return days, nil
}

// addTo adds the days to a calendar, in place of any entries for the same dates, and normalizes it.
func (d *Days) addTo(c *job.Calendar) {
	known := map[[2]job.Date]bool{}
	for _, dates := range slices.Concat(d.Exclude, d.Working) {
		known[[2]job.Date{dates.First, dates.Last}] = true
	}
	merge := func(entries []string, added []job.Dates) []string {
		entries = slices.DeleteFunc(slices.Clone(entries), func(entry string) bool {
			dates, _ := job.ParseDates(entry)
			return known[[2]job.Date{dates.First, dates.Last}]
		})
		for _, dates := range added {
			entries = append(entries, dates.String())
		}
		return entries
	}
	c.Exclude, c.Working = merge(c.Exclude, d.Exclude), merge(c.Working, d.Working)
	c.Normalize()
}

func (d *Days) add(dates job.Dates, working bool) error {
	if len(d.Exclude)+len(d.Working) >= maxEntries {
		return fmt.Errorf("the file has more than %d entries, which no calendar can hold: remove past years", maxEntries)
	}
	if dates.Name = plainName(dates.Name); working {
		d.Working = append(d.Working, dates)
	} else {
		d.Exclude = append(d.Exclude, dates)
	}
	return nil
}

// coveredUntil is the end of the last year that has an entry. A list often ends with the next New
// Year's holiday, which does not vouch for that year.
func coveredUntil(entries []job.Dates) (until job.Date) {
	for _, dates := range entries {
		t := dates.First.Time()
		if until = max(until, dates.Last); t.YearDay() > 7 {
			until = max(until, yearEnd(t.Year()))
		}
	}
	return until
}

func yearEnd(year int) job.Date {
	return job.DateOf(time.Date(year, time.December, 31, 0, 0, 0, 0, time.UTC))
}

// workMark finds the Chinese words for a make-up working day, or 班 standing alone.
var workMark = regexp.MustCompile(`[补補调調]班|(^|[^不])上班|(^|\PL)班($|\PL)`)

var datesInName = regexp.MustCompile(`\d+[-/.]\d+[-/.]\d+`)

// plainName makes any text fit to follow a date in a calendar.
func plainName(name string) string {
	const width = 40 // of any script, within the limit in bytes
	name = strings.Join(strings.FieldsFunc(datesInName.ReplaceAllString(name, ""), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	name = fmt.Sprintf("%.*s", width, strings.TrimLeft(name, ". "))
	return strings.TrimSpace(strings.ToValidUTF8(name[:min(len(name), job.MaxLabelLength)], ""))
}
