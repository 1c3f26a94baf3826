package schedule_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

const minute = job.Duration(time.Minute)

func TestCompile(t *testing.T) {
	clock := func(text string) time.Time { return at("2027-03-01T" + text + "Z") }
	anchor := clock("10:00:00.7")
	for name, c := range map[string]struct {
		spec job.Schedule
		want []string
	}{
		"every":              {job.Schedule{Every: minute}, []string{"10:01:00", "10:02:00", "10:03:00"}},
		"every, fast":        {job.Schedule{Every: job.Duration(500 * time.Millisecond)}, []string{"10:00:00.5", "10:00:01", "10:00:01.5"}},
		"every from start":   {job.Schedule{Every: minute, Start: clock("09:00:30.0000001")}, []string{"09:00:30.0000001", "09:01:30.0000001", "09:02:30.0000001"}},
		"@every from start":  {job.Schedule{Cron: "@every 1m", Start: clock("11:00:30"), End: clock("11:01:30")}, []string{"11:00:30", "11:01:30"}},
		"cron within bounds": {job.Schedule{Cron: "@hourly", Start: clock("11:00:00"), End: clock("12:00:00")}, []string{"11:00:00", "12:00:00"}},
		"at":                 {job.Schedule{At: clock("09:00:00"), Jitter: minute}, []string{"09:00:00"}},
		"delay":              {job.Schedule{FixedDelay: minute, Start: clock("09:00:00")}, []string{"10:01:00.7"}},
		"delay from start":   {job.Schedule{FixedDelay: minute, Start: clock("11:00:00")}, []string{"11:00:00"}},
		"delay past the end": {job.Schedule{FixedDelay: minute, End: clock("10:01:00")}, nil},
	} {
		s, err := schedule.Compile(c.spec, anchor)
		require.NoError(t, err, name)
		var want []string
		for _, text := range c.want {
			want = append(want, "2027-03-01T"+text+"Z")
		}
		assert.Equal(t, want, upcoming(s, time.Time{}, 3), name)
	}
}

func TestCompileNamesTheField(t *testing.T) {
	for field, spec := range map[string]job.Schedule{
		"schedule":       {},
		"schedule.cron":  {Cron: "TZ=Mars/Base @daily"},
		"schedule.zone":  {Every: minute, Zone: "Local"},
		"schedule.every": {Every: 1},
	} {
		_, err := schedule.Compile(spec, time.Time{})
		var fault *job.FieldError
		require.ErrorAs(t, err, &fault)
		assert.Equal(t, field, fault.Field)
	}
}

func TestDescribeMentionsBoundsAndJitter(t *testing.T) {
	noon := at("2027-03-01T11:00:00Z")
	for want, spec := range map[string]job.Schedule{
		"Once, on Monday 1 March 2027 12:00:00":                            {At: noon},
		"2 minutes after the previous run ends, delayed by up to 1 minute": {FixedDelay: 2 * minute, Jitter: minute},
		"At 00:00, every day, from Monday 1 March 2027 12:00:00":           {Cron: "@daily", Start: noon},
		"Every minute, until Monday 1 March 2027 12:00:00":                 {Every: minute, End: noon},
	} {
		spec.Zone = "Europe/Berlin"
		s, err := schedule.Compile(spec, noon)
		require.NoError(t, err)
		assert.Equal(t, want+" (Europe/Berlin)", s.Describe())
	}
}

func BenchmarkCompile(b *testing.B) {
	for b.Loop() {
		if _, err := schedule.Compile(job.Schedule{Cron: "0 0 2 * * ?", Zone: "Asia/Shanghai"}, time.Time{}); err != nil {
			b.Fatal(err)
		}
	}
}
