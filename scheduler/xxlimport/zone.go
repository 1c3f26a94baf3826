package xxlimport

import (
	"fmt"
	"time"

	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

// Location loads the zone of an XXL-JOB admin.
func Location(zone string) (*time.Location, error) {
	location, err := schedule.Location(job.Schedule{Zone: zone})
	if err != nil || zone == "" {
		return nil, fmt.Errorf("%.64q is not a time zone: give the IANA name of the one that XXL-JOB's admin runs in, such as Asia/Shanghai", zone)
	}
	return location, nil
}

func firesAt(s schedule.Schedule, t time.Time) bool { return s.Next(t.Add(-time.Second)).Equal(t) }

// checkZone compares the zone with the next fire times that XXL-JOB stored, and refuses it if some
// offset from UTC explains more of them. One odd job therefore stops nothing.
func checkZone(jobs []Job, zone string) (finding string, err error) {
	const step, west, east = 15 * time.Minute, -12 * time.Hour, 14 * time.Hour
	var (
		stored, fitting int
		fitsByOffset    [(east-west)/step + 1]int
	)
	for _, row := range jobs {
		expression, _, _ := cronAsRun(row.ScheduleConf)
		inZone, err := schedule.ParseCron(expression, zone, time.Time{})
		if !row.Running || row.NextFire <= 0 || row.scheduleType() != Cron || err != nil {
			continue
		}
		at := time.UnixMilli(row.NextFire)
		if stored++; firesAt(inZone, at) {
			fitting++
		}
		inUTC, _ := schedule.ParseCron(expression, "UTC", time.Time{})
		for i := range fitsByOffset {
			if firesAt(inUTC, at.Add(west+step*time.Duration(i))) {
				fitsByOffset[i]++
			}
		}
	}
	best, asGood := 0, 0
	for i, fits := range fitsByOffset {
		if fits > fitsByOffset[best] {
			best = i
		}
		if fits == fitting {
			asGood++
		}
	}
	switch offset := time.FixedZone("", int((west+step*time.Duration(best))/time.Second)); {
	case fitsByOffset[best] > fitting:
		return "", fmt.Errorf("the zone %s fits %d of the %d next fire times that XXL-JOB stored, and UTC%s fits %d: give the zone that its admin runs in (Asia/Shanghai in the official image)",
			zone, fitting, stored, time.Unix(0, 0).In(offset).Format("-07:00"), fitsByOffset[best])
	case asGood > 1:
		return fmt.Sprintf("The zone %s is NOT confirmed: the %d stored fire times of running cron jobs fit other offsets as well. Check it against the admin's JVM.", zone, stored), nil
	}
	return fmt.Sprintf("The zone %s fits %d of the %d next fire times that XXL-JOB stored.", zone, fitting, stored), nil
}
