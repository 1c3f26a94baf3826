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
