package schedule_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/schedule"
)

func parse(t require.TestingT, expr, zone string) schedule.Schedule {
	s, err := schedule.ParseCron(expr, zone, at("2027-01-01T00:00:00Z"))
	require.NoError(t, err, expr)
	return s
}

func TestClockChanges(t *testing.T) {
	const newYork = "America/New_York"
	spring, autumn := at("2027-03-13T12:00:00Z"), at("2027-11-06T12:00:00Z")

	assert.Equal(t, []string{"2027-03-14T03:00:00-04:00", "2027-03-15T02:30:00-04:00"}, upcoming(parse(t, "30 2 * * *", newYork), spring, 2))
	assert.Equal(t, []string{"2027-11-07T01:30:00-04:00", "2027-11-08T01:30:00-05:00"}, upcoming(parse(t, "30 1 * * *", newYork), autumn, 2))

	frequent := parse(t, "*/15 * * * *", newYork)
	for _, now := range []time.Time{spring, autumn} {
		for range 2 * 24 * 4 {
			next := frequent.Next(now)
			require.Equal(t, 15*time.Minute, next.Sub(now))
			now = next
		}
	}
}

func TestTheZoneOfTheArgumentChangesNothing(t *testing.T) {
	after := at("2027-03-13T12:00:00Z").In(time.FixedZone("host", 8*3600))
	assert.Equal(t, []string{"2027-03-14T09:00:00Z"}, upcoming(parse(t, "0 9 * * *", ""), after, 1))
	assert.Equal(t, []string{"2027-03-14T00:00:00Z"}, upcoming(parse(t, "@daily", ""), after, 1))
}

func TestDays(t *testing.T) {
	for _, c := range []struct{ expr, zone, after, want string }{
		{"0 0 18 L * ?", "", "2027-09-01", "2027-09-30 2027-10-31 2027-11-30 2027-12-31 2028-01-31 2028-02-29"},
		{"0 0 9 1W * ?", "", "2027-05-02", "2027-05-03"},
		{"0 0 9 LW * ?", "", "2027-10-01", "2027-10-29"},
		{"0 0 9 ? * 6#3", "", "2027-06-01", "2027-06-18"},
		{"0 0 9 31W * ?", "", "2027-04-01", "2027-05-31"},
		{"0 0 9 1,L * ?", "", "2027-02-01", "2027-02-01 2027-02-28 2027-03-01"},
		{"0 0 9 2W,16 * ?", "", "2027-05-01", "2027-05-03 2027-05-16 2027-06-02"},
		{"0 0 9 ? * MON-FRI/2", "", "2027-03-01", "2027-03-01 2027-03-03 2027-03-05 2027-03-08"},
		{"0 9 */2 * 1", "", "2027-03-01", "2027-03-01 2027-03-15 2027-03-29 2027-04-05"},
		{"0 9 * * FRI-SUN", "", "2027-03-01", "2027-03-05 2027-03-06 2027-03-07 2027-03-12"},
		{"0 9 * * 1/2", "", "2027-03-01", "2027-03-01 2027-03-03 2027-03-05 2027-03-08"},
		{"CRON_TZ=UTC\t@Monthly", "", "2027-03-01", "2027-04-01"},
		{"0 0 29 2 *", "", "2096-03-01", "2104-02-29"},
		{"0 0 31 * *", "Pacific/Apia", "2011-12-01", "2011-12-31 2012-01-31"},
		{"0 9 * * FRI", "Africa/Cairo", "2027-04-24", "2027-04-30"},
		{"0 9 * * *", "America/New_York", "2040-12-30", "2040-12-30 2040-12-31 2041-01-01"},
	} {
		want := strings.Fields(c.want)
		got := upcoming(parse(t, c.expr, c.zone), at(c.after+"T00:00:00Z"), len(want))
		for i := range got {
			got[i] = got[i][:len(time.DateOnly)]
		}
		assert.Equal(t, want, got, c.expr)
	}
}

func TestTheEndsOfTime(t *testing.T) {
	assert.Zero(t, parse(t, "0 0 0 30 2 ?", "Europe/Berlin").Next(time.Time{}))
	daily := parse(t, "@daily", "Asia/Tokyo")
	assert.Equal(t, []string{"1970-01-01T00:00:00+09:00"}, upcoming(daily, time.Time{}, 1))
	assert.Equal(t, []string{"2199-12-31T00:00:00+09:00"}, upcoming(daily, at("2199-12-30T00:00:00Z"), 5))
	assert.Zero(t, daily.Next(at("9999-01-01T00:00:00Z")))
}

func TestRefusalsNameTheCause(t *testing.T) {
	for expr, cause := range map[string]string{
		"0 0/5 * * ?":      "lost a field",
		"0 12 * * ? *":     "AWS",
		"0 0 9 ? * ?":      "only one",
		"0 0 9 * * 1":      "use names",
		"0 0 9:30 * * ?":   `hour "9:30"`,
		"0 0 9 1-5W * ?":   "single day",
		"0 0 9 0W * ?":     "1 to 31",
		"0 0 9 5C * ?":     "1 to 31",
		"0 0 9 ? * 2#1,6":  "single weekday",
		"0 0 9 ? * 8#1":    "1 to 7",
		"0 0 9 ? * MONDAY": "SUN to SAT",
		"0 0 9-17/0 * * ?": "1 or more",
		"0 0/90 * * * ?":   "@every 90m",
		"0 18 L * *":       "Quartz form",
		"0 22-2 * * *":     "22-23,0-2",
		"*-5 * * * *":      "0 to 59",
		", * * * * *":      "missing",
		"@every 0s":        "100ms",
		"@every -5m":       "100ms",
		"@daily 9":         "@hourly",
		"TZ=UTC":           "then a schedule",
		"TZ= @daily":       "needs a zone",
		"TZ=Local @daily":  "server to server",

		"0 0 9 1 1 ? 2030-2027":                  "earlier year first",
		strings.Repeat("1,", 1<<20) + " * * * *": "limit is 1024",
	} {
		_, err := schedule.ParseCron(expr, "", time.Time{})
		require.ErrorContains(t, err, cause, "%.40s", expr)
	}
	for _, zone := range []string{"Local", "localtime", "posixrules", "right/UTC", "Mars/Base", "Asia", "Asia//Tokyo", "+08:00"} {
		_, err := schedule.ParseCron("@daily", zone, time.Time{})
		require.ErrorContains(t, err, "time zone", zone)
	}
}

func TestDescribe(t *testing.T) {
	for expr, want := range map[string]string{
		"* * * * * ?":             "Every second",
		"* * * * *":               "Every minute",
		"*/10 * * * * *":          "Every 10 seconds",
		"@hourly":                 "At minute 0, every hour",
		"15 * * * * ?":            "At second 15, every minute",
		"30 */6 * * *":            "At 00:30, 06:30, 12:30 and 18:30, every day",
		"30 */2 * * *":            "At minute 30, every 2 hours",
		"* */12 * * *":            "Every minute, during hours 0 and 12",
		"*/25 * * * *":            "At minutes 0, 25 and 50, every hour",
		"*/15 9-17 * * 1-5":       "Every 15 minutes, during hours 9 to 17, on Monday to Friday",
		"0 0 9 ? * 2":             "At 09:00, on Monday",
		"0 9 * * 2":               "At 09:00, on Tuesday",
		"5 0 9 ? * FRI-SUN":       "At 09:00:05, on Friday to Sunday",
		"0 0 9 ? * 6#3":           "At 09:00, on the third Friday of the month",
		"0 0 9 ? NOV-FEB 6L":      "At 09:00, on the last Friday of the month, in January, February, November and December",
		"0 0 9 1,15W,L * ? 2027":  "At 09:00, on day 1, the weekday nearest day 15 and the last day of the month, in 2027",
		"0 0 9 LW * ? 2028/4":     "At 09:00, on the last weekday of the month, every 4 years from 2028 to 2196",
		"0 9 13 * 5":              "At 09:00, on day 13 of the month and also on Friday",
		"0 9 */10 * 1":            "At 09:00, on days 1, 11, 21 and 31 of the month but only on Monday",
		"0 9 1-31 * 1":            "At 09:00, every day",
		"@every 90s":              "Every 1 minute 30 seconds",
		"TZ=Asia/Tokyo @every 1h": "Every hour",
	} {
		assert.Equal(t, want+" (Asia/Tokyo)", parse(t, expr, "Asia/Tokyo").Describe(), expr)
	}
}

func BenchmarkNext(b *testing.B) {
	for _, expr := range []string{"* * * * * ?", "*/5 * * * *", "0 0 2 * * ?", "0 0 9 LW * ?"} {
		b.Run(expr, func(b *testing.B) {
			s, after := parse(b, expr, "America/New_York"), at("2027-06-15T10:15:00Z")
			for b.Loop() {
				s.Next(after)
			}
		})
	}
}
