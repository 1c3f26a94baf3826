package xxlimport

import (
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

// setTimes reports whether XXL-JOB would fire the row at the job's times.
func (j *Job) setTimes(info *job.Info, line *Line, zone string, now time.Time) bool {
	j.ScheduleType = NoSchedule
	s := info.Spec.Schedule
	if s == nil {
		return false
	}
	every, lacking := schedule.Interval(*s), ""
	switch {
	case s.FixedDelay != 0:
		lacking = "fixed delay"
	case every%time.Second != 0:
		lacking = "rate finer than seconds"
	case every != 0:
		j.ScheduleType, j.ScheduleConf = FixedRate, strconv.FormatInt(int64(every/time.Second), 10)
	case !s.At.IsZero():
		location, _ := Location(zone)
		j.ScheduleType, j.ScheduleConf = Cron, s.At.In(location).Format("5 4 15 2 1 ? 2006")
	default:
		if j.ScheduleType, j.ScheduleConf = Cron, quartzOf(s.Cron); !sameFires(s, j.ScheduleConf, zone, now) {
			j.ScheduleType, j.ScheduleConf, lacking = NoSchedule, "", "cron expression in "+zone+" with the times of "+strconv.Quote(s.Cron)
		}
	}
	switch {
	case lacking != "":
	case s.Calendar != "":
		lacking = "calendars"
	case !s.End.IsZero():
		lacking = "end of a schedule"
	default:
		return true // a start is kept by the next fire time
	}
	line.refuse("XXL-JOB has no %s, so it is stopped", lacking)
	return false
}

var descriptors = map[string]string{
	"@HOURLY": "0 * * * *", "@DAILY": "0 0 * * *", "@MIDNIGHT": "0 0 * * *", "@WEEKLY": "0 0 * * 0",
	"@MONTHLY": "0 0 1 * *", "@YEARLY": "0 0 1 1 *", "@ANNUALLY": "0 0 1 1 *",
}

// quartzOf proposes a Quartz form of a valid cron text. It is for sameFires to say whether that is right.
func quartzOf(text string) string {
	fields := strings.Fields(strings.ToUpper(norm.NFKC.String(text)))
	if strings.Contains(fields[0], "=") {
		fields = fields[1:]
	}
	if plain, ok := descriptors[fields[0]]; ok {
		fields = strings.Fields(plain)
	}
	if len(fields) == quartzFields-2 {
		fields = append([]string{"0"}, fields...)
	}
	switch {
	case len(fields) <= weekdayField, fields[dateField] == "?", fields[weekdayField] == "?":
	case fields[weekdayField] == "*":
		fields[weekdayField] = "?"
	default:
		fields[dateField], fields[weekdayField] = "?", weekdayNames(fields[weekdayField])
	}
	return strings.Join(fields, " ")
}

// weekdayNames spells out a crontab's weekdays, which Quartz numbers differently.
func weekdayNames(field string) string {
	days, err := schedule.ParseCron("0 0 * * "+field, "UTC", time.Time{})
	if err != nil {
		return field
	}
	var names []string
	monday := time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)
	for i := range 7 {
		if day := monday.AddDate(0, 0, i); firesAt(days, day) {
			names = append(names, strings.ToUpper(day.Format("Mon")))
		}
	}
	return strings.Join(names, ",")
}

// sameFires compares the two over the coming years, at a few days' distance.
func sameFires(ours *job.Schedule, quartz, zone string, now time.Time) bool {
	asRun, ignored, err := cronAsRun(quartz)
	if err != nil || ignored {
		return false
	}
	if quartz == ours.Cron && ours.Zone == zone {
		return true
	}
	a, errA := schedule.ParseCron(ours.Cron, ours.Zone, now)
	b, errB := schedule.ParseCron(asRun, zone, now)
	if errA != nil || errB != nil {
		return false
	}
	const stride, strides = 101 * time.Hour, 200
	for i := range strides {
		from := now.Add(time.Duration(i) * stride)
		countA, _ := a.Between(from, from.Add(stride))
		if countB, _ := b.Between(from, from.Add(stride)); countA != countB || !a.Next(from).Equal(b.Next(from)) {
			return false
		}
	}
	return true
}
