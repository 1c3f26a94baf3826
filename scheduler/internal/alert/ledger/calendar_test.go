package ledger

import (
	"testing"
	"time"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestSucceedByRestsOnAHoliday(t *testing.T) {
	r := newRig(t) // at noon on Monday 7 January
	r.put(job.Spec{Name: "a", Schedule: &job.Schedule{Cron: "0 2 * * *", Calendar: "c"}, Alerts: &job.Alerts{SucceedBy: "05:00"}})
	r.sightings["a"] = core.Sighting{Calendar: &job.Calendar{Name: "c", Exclude: []string{"2030-01-08"}}}
	r.expect(24 * time.Hour)
	r.expect(17*time.Hour+time.Minute, "ops: opened succeed_by a x1") // Wednesday, 05:01
}

// withTwoHolidays puts a job whose calendar excludes Tuesday and Wednesday.
func withTwoHolidays(r *rig, when job.Schedule, alerts job.Alerts) {
	when.Calendar = "c"
	r.put(job.Spec{Name: "a", Schedule: &when, Alerts: &alerts})
	r.sightings["a"] = core.Sighting{Calendar: &job.Calendar{Name: "c", Exclude: []string{"2030-01-08", "2030-01-09"}}, Anchor: r.now}
}

func TestSucceedByOfAnIntervalRestsOnAHoliday(t *testing.T) {
	r := newRig(t)
	withTwoHolidays(r, job.Schedule{Every: job.Duration(time.Hour)}, job.Alerts{SucceedBy: "23:30"})
	r.expect(71 * time.Hour)
	r.expect(12*time.Hour+31*time.Minute, "ops: opened succeed_by a x1") // Thursday, 23:31
}

func TestNoSuccessForDoesNotCountHolidays(t *testing.T) {
	for name, test := range map[string]struct {
		when  job.Schedule
		limit time.Duration
	}{
		"interval": {job.Schedule{Every: job.Duration(15 * time.Minute)}, 14*time.Hour + 5*time.Minute},
		"cron":     {job.Schedule{Cron: "0 12 * * *"}, 26 * time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			withTwoHolidays(r, test.when, job.Alerts{NoSuccessFor: duration(test.limit)})
			r.expect(test.limit + 48*time.Hour - time.Minute)
			r.expect(3*time.Minute, "ops: opened no_success_for a x1")
		})
	}
}

func TestAnAppHearsThatItsCalendarIsRunningOut(t *testing.T) {
	r := newRig(t)
	withTwoHolidays(r, job.Schedule{Cron: "0 2 * * *"}, job.Alerts{})
	ending := func(name string) []job.CalendarInfo {
		return []job.CalendarInfo{{Name: name, Jobs: 1, Until: "2030-01-31", Warning: "runs out"}}
	}
	r.SeeCalendars(r.now, ending("of-another-app"))
	r.expect(time.Minute)
	r.SeeCalendars(r.now, ending("c"))
	r.expect(time.Minute, "ops: opened calendar  x1")
	r.restart()
	r.SeeCalendars(r.now, ending("c"))
	r.expect(23 * time.Hour)
	r.expect(2*time.Hour, "ops: reminder calendar  x1")
	r.SeeCalendars(r.now, nil)
	r.expect(time.Minute, "ops: recovered calendar  x1")

	r.app.Revision, r.app.Alerts = 1, &job.Alerts{Calendar: new(false)}
	r.pass(time.Second)
	r.SeeCalendars(r.now, ending("c"))
	r.expect(time.Minute)
}
