package core

import (
	"fmt"
	"maps"
	"slices"

	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// DeleteCalendar removes a calendar that no job uses.
type DeleteCalendar struct {
	Name  string          `json:"name"`
	Audit *job.AuditEntry `json:"audit,omitempty"`
}

// FiresQuery asks for a job's next due times.
type FiresQuery struct {
	Job   job.Ref `json:"job"`
	Count int     `json:"count"`
}

// compile gives a schedule's due times from an anchor, by the calendar that it names.
func (s *State) compile(spec job.Schedule, anchor Millis, pins ...job.Pin) (schedule.Schedule, error) {
	if spec.Calendar == "" {
		return schedule.Compile(spec, anchor.Time())
	}
	c := s.calendars[spec.Calendar]
	if c == nil {
		return nil, &job.FieldError{Field: "schedule.calendar", Message: fmt.Sprintf("there is no calendar %s: create it first, or in the same apply", spec.Calendar)}
	}
	days, err := c.days()
	if err != nil {
		return nil, err
	}
	return schedule.CompileOn(spec, anchor.Time(), days, pins)
}

func (c *calendarState) days() (_ *schedule.Calendar, err error) {
	if c.compiled == nil {
		c.compiled, err = schedule.NewCalendar(*c.revision.Spec)
	}
	return c.compiled, err
}

// linkToCalendar keeps each calendar's list of the jobs that use it.
func (l *Leader) linkToCalendar(j *jobState) {
	if j.calendar != nil {
		delete(j.calendar.users, j.uid())
	}
	if j.calendar = l.state.calendars[j.when().Calendar]; j.calendar != nil && !j.deleted() {
		j.calendar.users[j.uid()] = j
	}
}

func (c *calendarState) sortedUsers() []*jobState {
	users := make([]*jobState, 0, len(c.users))
	for _, uid := range slices.Sorted(maps.Keys(c.users)) {
		users = append(users, c.users[uid])
	}
	return users
}

func (s *State) needCalendar(name string) (*calendarState, error) {
	if c := s.calendars[name]; c != nil {
		return c, nil
	}
	return nil, job.Refuse(job.ErrNotFound, "there is no calendar %s", name)
}

// DeleteCalendar refuses a calendar that is in use, and names its jobs.
func (l *Leader) DeleteCalendar(now Millis, req DeleteCalendar) (struct{}, error) {
	l.now = now
	c, err := l.state.needCalendar(req.Name)
	if err != nil {
		return struct{}{}, err
	}
	if len(c.users) > 0 {
		return struct{}{}, job.Refuse(job.ErrConflict, "calendar %s is used by %s: change their schedules or delete them first", req.Name, nameSome(c.sortedUsers(), nil))
	}
	if jobs := l.state.backfillingBy(req.Name); len(jobs) > 0 {
		return struct{}{}, job.Refuse(job.ErrConflict, "calendar %s is used by a backfill of %s: wait for it, or cancel it", req.Name, nameSome(jobs, nil))
	}
	l.audit(req.Audit, job.AuditChange{Target: "calendar " + req.Name, FromRevision: c.revision.Number, Before: encoded(c.revision.Spec)})
	l.recordCalendar(&subjects.CalendarChange{Name: req.Name})
	return struct{}{}, nil
}

func (l *Leader) recordCalendar(change *subjects.CalendarChange) {
	l.record(len(encoded(change))).Calendar = change
	l.state.changeCalendar(change)
}

// Calendars lists the calendars by name, without their definitions.
func (l *Leader) Calendars(now Millis, _ struct{}) ([]job.CalendarInfo, error) {
	l.now = now
	infos := []job.CalendarInfo{}
	for _, name := range slices.Sorted(maps.Keys(l.state.calendars)) {
		info := l.state.calendars[name].info(now)
		info.Spec = nil
		infos = append(infos, info)
	}
	return infos, nil
}

// Calendar describes one calendar.
func (l *Leader) Calendar(now Millis, name string) (job.CalendarInfo, error) {
	l.now = now
	c, err := l.state.needCalendar(name)
	if err != nil {
		return job.CalendarInfo{}, err
	}
	return c.info(now), nil
}

func (c *calendarState) info(now Millis) job.CalendarInfo {
	spec := c.revision.Spec
	return job.CalendarInfo{Name: spec.Name, Title: spec.Title, CalendarRevision: *c.revision, Jobs: len(c.users), Until: spec.Until, Warning: c.warning(now)}
}

func (c *calendarState) warning(now Millis) string {
	if c == nil {
		return ""
	}
	return c.revision.Spec.Warning(job.DateOf(now.Time()))
}

// jobInfo is a job's info with what depends on the time.
func (l *Leader) jobInfo(j *jobState) job.Info {
	info := j.info()
	info.Warning = j.calendar.warning(l.now)
	return info
}

// Fires previews a job's schedule.
func (l *Leader) Fires(now Millis, q FiresQuery) (job.Fires, error) {
	l.look(now)
	j, err := l.state.needJob(q.Job)
	if err != nil {
		return job.Fires{}, err
	}
	if j.schedule == nil {
		return job.Fires{}, job.Refuse(job.ErrConflict, "job %s has no schedule: it runs by hand or after another", q.Job)
	}
	last := max(now, j.cursor).Time()
	fires := job.Fires{When: j.schedule.Describe(), Times: schedule.Upcoming(j.schedule, last, q.Count)}
	if j.calendar != nil {
		if n := len(fires.Times); n > 0 {
			last = fires.Times[n-1]
		}
		fires.Warning = j.calendar.revision.Spec.WarningThrough(job.DateOf(now.Time()), job.DateOf(last))
	}
	return fires, nil
}
