package job

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// Date is a day in no particular zone, counted from 1 January 1970.
type Date int

const secondsPerDay = 24 * 60 * 60

// DateOf is the day that t's own zone shows.
func DateOf(t time.Time) Date {
	year, month, day := t.Date()
	return Date(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

// Time is the midnight that begins the day in UTC.
func (d Date) Time() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

func (d Date) String() string { return d.Time().Format(time.DateOnly) }

var yearLastDate = regexp.MustCompile(`^\d\d?[-/.]\d\d?[-/.]\d\d`)

// ParseDate reads a date that has its year first.
func ParseDate(text string) (Date, error) {
	t, err := time.Parse("2006-1-2", strings.NewReplacer("/", "-", ".", "-").Replace(text))
	switch {
	case yearLastDate.MatchString(text):
		return 0, fmt.Errorf("%.40q is ambiguous, as countries order day and month differently: write year, month, day, such as 2027-03-01", text)
	case err != nil:
		return 0, fmt.Errorf("%.40q is not a date: write a real one, such as 2027-03-01", text)
	case t.Year() < FirstYear || t.Year() > LastYear:
		return 0, fmt.Errorf("the year %d is out of range: use %d to %d", t.Year(), FirstYear, LastYear)
	}
	return DateOf(t), nil
}

// Dates is an entry of a calendar: the days from First to Last, both included.
type Dates struct {
	First, Last Date
	Name        string
}

var (
	datesParts = regexp.MustCompile(`^(\S+?)(?:\s*\.\.\s*(\S+))?(?:\s+(.*))?$`)
	otherDate  = regexp.MustCompile(`\d+[-/.]\d+[-/.]\d+`)
)

// ParseDates reads "2027-01-01" or "2027-02-06..2027-02-12", either of which a name may follow.
func ParseDates(text string) (d Dates, err error) {
	parts := datesParts.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil || otherDate.MatchString(parts[3]) {
		return d, fmt.Errorf("%.60q is not one date or range: write 2027-01-01 or 2027-02-06..2027-02-12, and then any name", text)
	}
	if d.First, err = ParseDate(parts[1]); err != nil {
		return d, err
	}
	if d.Last, d.Name = d.First, parts[3]; parts[2] != "" {
		if d.Last, err = ParseDate(parts[2]); err == nil && d.Last < d.First {
			err = fmt.Errorf("%s is before %s: put the first day first", d.Last, d.First)
		}
	}
	return d, err
}

func (d Dates) String() string {
	text := d.First.String()
	if d.Last != d.First {
		text += ".." + d.Last.String()
	}
	return strings.TrimSpace(text + " " + d.Name)
}

// Hours is a part of each day, in minutes from midnight: from From up to, but not including, To.
// It runs past midnight if To is the smaller.
type Hours struct{ From, To int }

// MinutesPerDay is the latest end of Hours.
const MinutesPerDay = 24 * 60

// ParseHours reads a text such as "22:00-06:00".
func ParseHours(text string) (Hours, error) {
	from, to, _ := strings.Cut(strings.Replace(text, "..", "-", 1), "-")
	h := Hours{minuteOfDay(from), minuteOfDay(to)}
	if h.From < 0 || h.To < 0 || h.From == h.To || h.From == MinutesPerDay {
		return h, fmt.Errorf("%.40q is not a range of hours: write two different times, such as 12:00-13:00 or 22:00-06:00", text)
	}
	return h, nil
}

// minuteOfDay is negative for what is not a time.
func minuteOfDay(text string) int {
	if text = strings.TrimSpace(text); text == "24:00" {
		return MinutesPerDay
	}
	t, err := time.Parse("15:04", text)
	if err != nil {
		return -1
	}
	return t.Hour()*60 + t.Minute()
}

func (h Hours) String() string {
	return fmt.Sprintf("%02d:%02d-%02d:%02d", h.From/60, h.From%60, h.To/60, h.To%60)
}

// ParseWeekday reads a weekday's English name, or its first three letters.
func ParseWeekday(text string) (time.Weekday, error) {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if name := day.String(); strings.EqualFold(text, name) || strings.EqualFold(text, name[:3]) {
			return day, nil
		}
	}
	return 0, fmt.Errorf("%.40q is not a weekday: write MON, TUE, WED, THU, FRI, SAT or SUN; for no weekend, give an empty list", text)
}
