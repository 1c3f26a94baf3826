package schedule_test

import (
	"flag"
	"strings"
	"testing"
	"time"

	"github.com/robfig/cron/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestMain(m *testing.M) {
	// A fixed seed and count keep runs alike. The command line can still choose others.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// drawFields picks one of each field's choices, which are separated by "|".
func drawFields(t *rapid.T, choices ...string) string {
	fields := make([]string, len(choices))
	for i, choice := range choices {
		fields[i] = rapid.SampledFrom(strings.Split(choice, "|")).Draw(t, "field")
	}
	return strings.Join(fields, " ")
}

// drawNearChange returns a zone and a time within a day and a half before one of its clock changes.
func drawNearChange(t *rapid.T) (*time.Location, time.Time) {
	location, err := time.LoadLocation(rapid.SampledFrom([]string{
		"America/New_York", "America/Santiago", "Australia/Lord_Howe", "Pacific/Apia", "Africa/Cairo", "Antarctica/Troll",
	}).Draw(t, "zone"))
	require.NoError(t, err)
	month := time.Date(rapid.SampledFrom([]int{2011, 2027, 2044}).Draw(t, "year"), time.Month(rapid.IntRange(1, 12).Draw(t, "month")), 1, 0, 0, 0, 0, location)
	_, change := month.ZoneBounds()
	if change.IsZero() {
		change = month
	}
	return location, change.Add(-drawDuration(t, -2*time.Hour, 36*time.Hour))
}

// drawDuration favours round values, which land on due times and on clock changes.
func drawDuration(t *rapid.T, least, most time.Duration) time.Duration {
	unit := rapid.SampledFrom([]time.Duration{time.Millisecond, time.Second, 30 * time.Minute}).Draw(t, "unit")
	return unit * time.Duration(rapid.Int64Range(int64(least/unit), int64(most/unit)).Draw(t, "count"))
}

func TestBetweenAgreesWithNext(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		location, after := drawNearChange(t)
		through := after.Add(drawDuration(t, -time.Hour, 60*time.Hour))
		spec := job.Schedule{Zone: location.String()}
		switch rapid.SampledFrom([]string{"cron", "cron", "cron", "every", "at"}).Draw(t, "kind") {
		case "cron":
			spec.Cron = drawFields(t, "0|*/20|59", "*|0|30|*/15", "*|0|1|2|3|23-2|*/2", "* * ?|? * SUN|L,1 * ?|? * SAT-MON|30 * ?")
		case "every":
			spec.Every = minute + job.Duration(drawDuration(t, 0, time.Hour))
		default:
			spec.At = after.Add(drawDuration(t, 0, time.Hour))
		}
		if spec.At.IsZero() && rapid.Bool().Draw(t, "bounded") {
			spec.Start = after.Add(drawDuration(t, -time.Hour, 9*time.Hour))
			spec.End = spec.Start.Add(drawDuration(t, 0, 40*time.Hour))
		}
		s, err := schedule.Compile(spec, after)
		require.NoError(t, err)

		var want int64
		var wantLast time.Time
		for next := s.Next(after); !next.IsZero() && !next.After(through); next = s.Next(next) {
			want, wantLast = want+1, next
		}
		count, last := s.Between(after, through)
		require.Equal(t, want, count)
		require.Equal(t, wantLast.UTC(), last.UTC())
	})
}

func TestBetweenCountsLongGaps(t *testing.T) {
	from, through := at("2027-01-01T00:00:00Z"), at("2127-01-01T00:00:00Z")
	count, last := parse(t, "* * * * * ?", "Europe/Berlin").Between(from, through)
	assert.Equal(t, through.Unix()-from.Unix(), count)
	assert.Equal(t, through, last.UTC())

	count, _ = parse(t, "30 2 * * *", "Europe/Berlin").Between(from, through)
	assert.Equal(t, (through.Unix()-from.Unix())/86400, count)
}

// The reference walks real time minute by minute and keeps the highest reading that the clock has shown.
func TestNextFollowsTheDaylightSavingRule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		location, after := drawNearChange(t)
		after = after.Truncate(time.Minute)
		expr := drawFields(t, "*|0|30|*/20", "*|0|1|2|3|0-2,23|*/2", "* * *|* * SUN|30 * *")
		inUTC, err := cron.ParseStandard("TZ=UTC " + expr)
		require.NoError(t, err)
		reading := func(t time.Time) time.Time {
			_, offset := t.In(location).Zone()
			return t.UTC().Add(time.Duration(offset) * time.Second)
		}
		elapsed := strings.Fields(expr)[1] == "*"

		s, previous := parse(t, expr, location.String()), after
		now := after.Add(-3 * time.Hour)
		for highest := reading(now); now.Sub(after) < 40*time.Hour; now = now.Add(time.Minute) {
			shown := reading(now)
			if elapsed {
				highest = shown.Add(-time.Minute)
			}
			if !shown.After(highest) {
				continue
			}
			if now.After(after) && !inUTC.Next(highest).After(shown) {
				require.Equal(t, now.UTC(), s.Next(previous).UTC())
				previous = now
			}
			highest = shown
		}
		require.False(t, s.Next(previous).Before(now))
	})
}

func TestPlainFieldsAgreeWithRobfig(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		expr := drawFields(t, "*|7|*/7|10/4|5-50/9,3|*/90", "*|0|9-17|*/5|22,1/11",
			"* * *|1,15 * 5|29-31 */3 *|* feb-Jun/2 Mon-fri|2/9 11,12 1/2|* 2/5 */3")
		want, err := cron.ParseStandard("TZ=UTC " + expr)
		require.NoError(t, err)
		after := time.Unix(rapid.Int64Range(1.7e9, 3e9).Draw(t, "after"), 0).UTC()
		require.Equal(t, want.Next(after), parse(t, expr, "").Next(after))
	})
}

func TestAnyTextIsRefusedOrUsable(t *testing.T) {
	terms := rapid.OneOf(
		rapid.SampledFrom([]string{"*", "1", "*", "2"}),
		rapid.StringMatching(`([0-9]{1,2}|[*?,/LW#@-]|MON|TZ=|99999999999999999999){1,4}`),
	)
	rapid.Check(t, func(t *rapid.T) {
		fields := rapid.SliceOfN(terms, 5, 7).Draw(t, "fields")
		if i := rapid.SampledFrom([]int{3, 5, 7}).Draw(t, "mark"); i < len(fields) {
			fields[i] = "?"
		}
		after := at("2027-01-01T00:00:00Z")
		if s, err := schedule.ParseCron(strings.Join(fields, " "), "", after); err == nil {
			next := s.Next(after)
			require.True(t, next.IsZero() || next.After(after))
			require.NotEmpty(t, s.Describe())
		}
	})
}
