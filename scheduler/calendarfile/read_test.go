package calendarfile_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/calendarfile"
	"github.com/jetjob/jetjob/subjects/job"
)

func read(text string) (calendarfile.Days, error) {
	return calendarfile.Read("days", []byte(text), calendarfile.Options{Now: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)})
}

func calendar(t *testing.T, text string) job.Calendar {
	t.Helper()
	days, err := read(text)
	require.NoError(t, err, text)
	c, _ := calendarfile.Import{Name: "c"}.Merge(nil, days)
	require.NoError(t, c.Validate())
	return c
}

// feed makes an iCalendar file of events whose properties have | between them.
func feed(events ...string) string {
	text := "BEGIN:VCALENDAR|VERSION:2.0|"
	for _, event := range events {
		text += "BEGIN:VEVENT|" + event + "|END:VEVENT|"
	}
	return strings.ReplaceAll(text+"END:VCALENDAR|", "|", "\r\n")
}

func TestEvents(t *testing.T) {
	text := feed(
		`SUMMARY:Audit\, part 1|DTSTART;VALUE=DATE:20270301|DTEND;VALUE=DATE:20270304`,
		"SUMMARY:Move|DTSTART;VALUE=DATE:20270405|DURATION:P1W",
		"SUMMARY:Outing|DTSTART;TZID=W. Europe Standard Time:20270507T000000|DTEND;TZID=W. Europe Standard Time:20270508T000000",
		"SUMMARY:Lunch|DTSTART:20270601T120000Z|DTEND:20270601T130000Z",
		"SUMMARY:Off|STATUS:CANCELLED|DTSTART;VALUE=DATE:20270701",
		"UID:t|SUMMARY:Thanks|DTSTART;VALUE=DATE:19991125|RRULE:FREQ=YEARLY;BYMONTH=11;BYDAY=4TH;UNTIL=20291231|EXDATE;VALUE=DATE:20261126",
		"UID:t|SUMMARY:Thanks|RECURRENCE-ID;VALUE=DATE:20281123|DTSTART;VALUE=DATE:20281124",
	)
	c := calendar(t, text)
	require.Equal(t, []string{
		"2027-03-01..2027-03-03 Audit, part 1", "2027-04-05..2027-04-11 Move", "2027-05-07 Outing", "2027-11-25 Thanks", "2028-11-24 Thanks", "2029-11-22 Thanks",
	}, c.Exclude)
	require.Equal(t, "2027-12-31", c.Until)
	days, _ := read(text)
	require.Equal(t, []string{"Lunch"}, days.LeftOut)

	require.Equal(t, "2037-12-31", calendar(t, feed("SUMMARY:Christmas|DTSTART;VALUE=DATE:20001225|RRULE:FREQ=YEARLY")).Until)
}

func TestChineseFeeds(t *testing.T) {
	c := calendar(t, feed(
		"SUMMARY:春节（休）|DTSTART;VALUE=DATE:20270205|DTEND;VALUE=DATE:20270213",
		"SUMMARY:春节（班）|DTSTART;VALUE=DATE:20270214",
		"SUMMARY:雨水|DTSTART;VALUE=DATE:20270219",
	))
	require.Equal(t, []string{"2027-02-05..2027-02-12 春节（休）"}, c.Exclude)
	require.Equal(t, []string{"2027-02-14 春节（班）"}, c.Working)

	c = calendar(t, feed(
		"SUMMARY:春节 假期 第1天/共8天|DTSTART;VALUE=DATE:20270205|DTEND;VALUE=DATE:20270205",
		"SUMMARY:春节 补班 第1天/共1天|DTSTART:20270214T090000|DTEND:20270214T180000",
	))
	require.Equal(t, []string{"2027-02-05 春节 假期 第1天/共8天"}, c.Exclude)
	require.Equal(t, []string{"2027-02-14 春节 补班 第1天/共1天"}, c.Working)
}

func TestLists(t *testing.T) {
	for text, want := range map[string]string{
		"2027-03-01": "2027-03-01",
		"Holidays 2027-2028\n\nName;Date\r\nA;2027/3/1\r\n;\r\n":              "2027-03-01 A",
		"# note\n２０２７年3月1日　春节":                                                "2027-03-01 春节",
		`"March 1, 2027","A, B"`:                                              "2027-03-01 A B",
		"1-Mar-2027\tA":                                                       "2027-03-01 A",
		"2027-03-01 00:00:00,\"A\nB\"":                                        "2027-03-01 A B",
		"Name,End,Start\nA,2027-03-25,2027-03-01":                             "2027-03-01..2027-03-25 A",
		strings.ReplaceAll(feed("SUMMARY:A|DTSTART:20270301"), "\r\n", " \r"): "2027-03-01 A",
		"20270301":                                "2027-03-01",
		"01.03.2027 to 25.03.2027":                "2027-03-01..2027-03-25",
		"3/1/2027 - 3/25/2027":                    "2027-03-01..2027-03-25",
		"Start,End,Name\n2027-03-01,2027-03-25,A": "2027-03-01..2027-03-25 A",
	} {
		require.Equal(t, []string{want}, calendar(t, text).Exclude, text)
	}
	c := calendar(t, "2027-02-05,春节,休\n2027-02-14,春节,班\n2027-02-20,Working day\n2028-01-01")
	require.Equal(t, []string{"2027-02-14 春节 班", "2027-02-20 Working day"}, c.Working)
	require.Equal(t, "2028-01-01", c.Until, "one New Year's Day does not cover its year")
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"Date\n01/02/2027":                   "days: line 2: \"01/02/2027\" is ambiguous",
		"25/12/2027\n12/26/2027":             "is ambiguous",
		"1/2/27\n2027-01-01":                 "line 1",
		"46388\n2027-01-01":                  "give the column that format",
		"2027-01-01\nEaster":                 "line 2",
		"2027-02-30":                         "is not a date",
		"2027-01-01T16:00:00Z":               "is not a whole day",
		"2027-01-01,2027-05-01":              "a range or separate days",
		"24-26 December 2027":                "only one end",
		"2027年2月6日至12日":                      "only one end",
		"2027-02-14,false":                   "yes-or-no",
		"2027-01-01 \xb4\xba":                "not UTF-8",
		"":                                   "no days",
		"BEGIN:VCALENDAR\r\nVERSION:2.0\r\n": "damaged",
		feed("SUMMARY:A|DTSTART;VALUE=DATE:20270301|RRULE:FREQ=SECONDLY"): "RRULE",
		feed("SUMMARY:A|DTSTART;VALUE=DATE:2027"):                         `event "A"`,
	} {
		_, err := read(text)
		require.ErrorIs(t, err, job.ErrInvalid, text)
		require.ErrorContains(t, err, want, text)
	}
}
