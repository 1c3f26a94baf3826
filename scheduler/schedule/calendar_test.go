package schedule_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

func calendarOf(t *testing.T, spec job.Calendar) *schedule.Calendar {
	t.Helper()
	spec.Name = "c"
	calendar, err := schedule.NewCalendar(spec)
	require.NoError(t, err)
	return calendar
}

func TestCalendarRules(t *testing.T) {
	calendar := calendarOf(t, job.Calendar{
		Exclude: []string{"2027-02-05..2027-02-12 Spring Festival", "2027-03-12"}, Working: []string{"2027-02-14", "2027-03-14"}, ExcludeHours: []string{"22:00-02:00"},
	})
	from := time.Date(2027, 2, 4, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		spec  job.Schedule
		words string
		times []string
	}{
		{job.Schedule{Cron: "0 9 * * *"}, "At 09:00, only when calendar c is working (UTC)", []string{"02-04 09:00", "02-14 09:00", "02-15 09:00"}},
		{job.Schedule{Cron: "0 9 6,7 * *", OnExcluded: job.ExcludedNext}, "or on the next working day if calendar c excludes that day", []string{"02-14 09:00", "03-08 09:00", "04-06 09:00"}},
		{job.Schedule{Cron: "0 9 12 * *", OnExcluded: job.ExcludedPrevious}, "previous working day", []string{"02-04 09:00", "03-11 09:00", "04-12 09:00"}},
		{job.Schedule{Cron: "0 9 * * *", WorkingDay: 5}, "At 09:00, on the 5th working day of the month in calendar c", []string{"02-14 09:00", "03-05 09:00"}},
		{job.Schedule{Cron: "0 9 * 2,7 *", WorkingDay: -1}, "on the last working day", []string{"02-26 09:00", "07-30 09:00"}},
		{job.Schedule{Every: job.Duration(11 * time.Hour)}, "only when calendar c is working", []string{"02-04 11:00", "02-14 02:00", "02-14 13:00"}},
		// The clocks skip 02:30 on the day that it moves to.
		{job.Schedule{Cron: "30 2 13 3 *", Zone: "America/New_York", OnExcluded: job.ExcludedNext}, "next", []string{"03-14 03:00"}},
	} {
		c.spec.Calendar = "c"
		s, err := schedule.CompileOn(c.spec, from, calendar, nil)
		require.NoError(t, err)
		require.Contains(t, s.Describe(), c.words)
		var times []string
		for _, at := range schedule.Upcoming(s, from, len(c.times)) {
			times = append(times, at.Format("01-02 15:04"))
		}
		require.Equal(t, c.times, times, s.Describe())
	}
}

func TestCalendarRefusals(t *testing.T) {
	for want, spec := range map[string]job.Calendar{
		"exclude[1]: \"01/02/2027\" is ambiguous": {Exclude: []string{"2027-01-01", "01/02/2027"}},
		"is not one date or range":                {Exclude: []string{"2027-01-01 - 2027-01-03"}},
		"put the first day first":                 {Working: []string{"2027-01-03..2027-01-01"}},
		"is not a date":                           {Until: "2027-02-30"},
		"is not a weekday":                        {Weekend: []string{"6"}},
		"leaves no working day":                   {Weekend: []string{"mon", "tue", "wed", "thu", "fri", "Saturday", "SUN"}},
		"covers the whole day":                    {ExcludeHours: []string{"06:00-22:00", "22:00-06:00"}},
	} {
		spec.Name = "c"
		_, err := schedule.NewCalendar(spec)
		require.ErrorContains(t, err, want)
	}
	for want, spec := range map[string]job.Schedule{
		"schedule.calendar: is required": {Cron: "@daily", WorkingDay: 1},
		"only with cron and every":       {FixedDelay: job.Duration(time.Hour), Calendar: "c"},
		"nothing to move":                {Cron: "@every 1h", Calendar: "c", OnExcluded: job.ExcludedNext},
		"cannot go with working_day":     {Cron: "@daily", Calendar: "c", OnExcluded: job.ExcludedNext, WorkingDay: 1},
	} {
		_, err := schedule.Compile(spec, time.Time{})
		require.ErrorContains(t, err, want)
	}
}

// drawnCalendar is a random calendar, with its working days told apart by other means.
type drawnCalendar struct {
	spec    job.Calendar
	special map[job.Date]bool
}

func drawCalendar(r *rand.Rand, around job.Date) drawnCalendar {
	c := drawnCalendar{special: map[job.Date]bool{}}
	for range r.IntN(12) {
		first := around + job.Date(r.IntN(100)-30)
		last := first + job.Date(r.IntN(2)*r.IntN(7))
		for day := first; day <= last; day++ {
			c.special[day] = false
		}
		c.spec.Exclude = append(c.spec.Exclude, job.Dates{First: first, Last: last}.String())
	}
	for range r.IntN(12) {
		day := around + job.Date(r.IntN(100)-30)
		c.special[day], c.spec.Working = true, append(c.spec.Working, day.String())
	}
	return c
}

func (c drawnCalendar) working(day job.Date) bool {
	if working, ok := c.special[day]; ok {
		return working
	}
	return day.Time().Weekday()%6 != 0
}

// walk lists a schedule's times with a calendar by going through each of its times without.
func (c drawnCalendar) walk(t *testing.T, spec job.Schedule, anchor, through time.Time, closed job.Hours) (times []time.Time) {
	bare := job.Schedule{Cron: spec.Cron, Every: spec.Every, Zone: spec.Zone}
	plain, err := schedule.Compile(bare, anchor)
	require.NoError(t, err)
	step := map[job.OnExcluded]job.Date{job.ExcludedNext: 1, job.ExcludedPrevious: -1}[spec.OnExcluded]
	var all []time.Time
	for at := plain.Next(anchor); at.Before(through); at = plain.Next(at) {
		all = append(all, at)
	}
	if step == 1 { // the nearest day that moves to a working day gives it its times
		slices.Reverse(all)
	}
	source := map[job.Date]job.Date{}
	for _, at := range all {
		day := job.DateOf(at)
		to := day
		for step != 0 && !c.working(to) {
			to += step
		}
		if from, taken := source[to]; !c.working(to) || taken && from != day || spec.WorkingDay != 0 && !c.isNth(to, spec.WorkingDay) {
			continue
		}
		if source[to] = day; to != day {
			at, err = schedule.Instant(bare, to.Time().Add(time.Duration(at.Hour()*60+at.Minute())*time.Minute))
			require.NoError(t, err)
		}
		if minute := at.Hour()*60 + at.Minute(); minute < closed.From || minute >= closed.To {
			times = append(times, at)
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	return times
}

func (c drawnCalendar) isNth(day job.Date, n int) bool {
	var month []job.Date
	for other := day - 31; other <= day+31; other++ {
		if other.Time().Month() == day.Time().Month() && c.working(other) {
			month = append(month, other)
		}
	}
	i := slices.Index(month, day)
	return n == i+1 || n == i-len(month)
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func TestCalendarAgreesWithAWalk(t *testing.T) {
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 1))
		from := time.Date(2027, oneOf[time.Month](r, 3, 10), 1, 0, r.IntN(5000), 0, 0, time.UTC) // the clocks change soon after
		through, anchor := from.AddDate(0, 0, 45), from.AddDate(0, 0, -60)
		spec := job.Schedule{Calendar: "c", Zone: oneOf(r, "", "America/New_York", "Europe/Berlin", "Australia/Lord_Howe", "America/Havana", "Asia/Shanghai")}
		drawn, closed := drawCalendar(r, job.DateOf(from)), job.Hours{}
		if r.IntN(2) == 0 {
			closed = job.Hours{From: 4*60 + r.IntN(300), To: 10*60 + r.IntN(840)}
			drawn.spec.ExcludeHours = []string{closed.String()}
		}
		spec.OnExcluded = oneOf(r, "", job.ExcludedNext, job.ExcludedPrevious)
		switch moves := spec.OnExcluded != ""; {
		case r.IntN(3) == 0 && moves:
			spec.Every = job.Duration(time.Duration(26+r.IntN(150)) * time.Hour)
		case r.IntN(3) == 0 && !moves:
			spec.Every = job.Duration(time.Duration(50+r.IntN(2000)) * time.Minute)
		case moves:
			spec.Cron = oneOf(r, "0 9,17 ", "30 1 ", "45 23 ", "0 5 ") + oneOf(r, "* * *", "1,14,15,28 * *", "* * SUN", "* * FRI,SAT", "*/5 * *")
		default:
			spec.Cron = oneOf(r, "30 * ", "30 2 ", "30 0,1,12 ") + oneOf(r, "* * *", "1-20 * *", "* * SUN,MON")
		}
		if spec.OnExcluded == "" {
			spec.WorkingDay = oneOf(r, 0, 0, 1, 10, -1, -3)
		}
		s, err := schedule.CompileOn(spec, anchor, calendarOf(t, drawn.spec), nil)
		require.NoError(t, err)
		about := fmt.Sprintf("seed %d: %s", seed, s.Describe())

		want := slices.DeleteFunc(drawn.walk(t, spec, anchor, through.AddDate(0, 0, 60), closed), func(at time.Time) bool { return !at.After(from) || at.After(through) })
		got := []time.Time{}
		for at := s.Next(from); !at.IsZero() && !at.After(through); at = s.Next(at) {
			got = append(got, at)
		}
		require.Equal(t, fmt.Sprint(want), fmt.Sprint(got), about)

		for i := 0; i < 8 && len(want) > 0; i++ {
			a, b := r.IntN(len(want)), r.IntN(len(want))
			a, b = min(a, b), max(a, b)
			count, last := s.Between(want[a].Add(-time.Nanosecond), want[b])
			require.Equal(t, int64(b-a+1), count, about)
			require.True(t, last.Equal(want[b]), about)
			count, _ = s.Between(want[a], want[b].Add(-time.Nanosecond))
			require.Equal(t, int64(max(b-a-1, 0)), count, about)
		}
	}
}

func TestBetweenCountsAYearOfWorkWithoutWalkingIt(t *testing.T) {
	calendar := calendarOf(t, job.Calendar{ExcludeHours: []string{"17:00-09:00"}})
	from := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	for perSecond, spec := range map[int64]job.Schedule{1: {Cron: "* * * * * *"}, 10: {Every: job.Duration(100 * time.Millisecond)}} {
		spec.Calendar, spec.Zone = "c", "Europe/Berlin"
		s, err := schedule.CompileOn(spec, from, calendar, nil)
		require.NoError(t, err)
		count, last := s.Between(from, from.AddDate(1, 0, 0))
		require.Equal(t, 261*8*3600*perSecond, count)
		require.Equal(t, "2027-12-31 16:59:59", last.Format(time.DateTime))
	}
}

func TestAMonthlyJobFiresOnceAMonthHoweverItsCalendarIsEdited(t *testing.T) {
	anchor := time.Date(2027, 1, 25, 0, 0, 0, 0, time.UTC)
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 2))
		spec := oneOf(r,
			job.Schedule{Cron: "0 9 10 * *", OnExcluded: job.ExcludedNext},
			job.Schedule{Cron: "0 9 10 * *", OnExcluded: job.ExcludedPrevious},
			job.Schedule{Every: job.Duration(30 * 24 * time.Hour), Start: anchor.AddDate(0, 0, -14), OnExcluded: job.ExcludedPrevious},
			job.Schedule{Cron: "0 9 * * *", WorkingDay: 6},
		)
		spec.Calendar, spec.Zone = "c", "America/New_York"
		calendar, fired := calendarOf(t, job.Calendar{}), 0
		var pins []job.Pin
		for now := anchor; now.Month() < time.May; {
			s, err := schedule.CompileOn(spec, anchor, calendar, pins)
			require.NoError(t, err)
			edit := now.Add(time.Duration(r.IntN(50*60)) * time.Minute)
			count, _ := s.Between(now, edit)
			fired, now = fired+int(count), edit

			var edited job.Calendar
			for day := job.DateOf(now) - 4; day < job.DateOf(now)+5; day++ {
				if n := r.IntN(6); n < 2 {
					edited.Exclude = append(edited.Exclude, day.String())
				} else if n == 2 {
					edited.Working = append(edited.Working, day.String())
				}
			}
			next := calendarOf(t, edited)
			pins, err = schedule.Repin(spec, anchor, calendar, pins, next, now)
			require.NoError(t, err)
			require.LessOrEqual(t, len(pins), 1)
			calendar = next
		}
		require.Equal(t, 3, fired, "seed %d: %+v", seed, spec)
	}
}
