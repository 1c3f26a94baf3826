package core_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// closableMinutes are those of the day that the simulation's calendar may exclude. The last has the backfills.
var closableMinutes = []int{1, 3, 4, 23 * 60}

func minuteAsHours(minute int) string {
	return fmt.Sprintf("%02d:%02d-%02d:%02d", minute/60, minute%60, minute/60, minute%60+1)
}

func minuteOf(at millis) int { return at.Time().Hour()*60 + at.Time().Minute() }

const timeAsParams = `{"due":"{{scheduled | unix_ms}}"}`

// embellish gives a job what is optional: a tag, a placeholder, a calendar or bounds.
func (m *mischief) embellish(spec *job.Spec) {
	spec.Tags, spec.Params = oneOf(m.world, nil, []string{"t"}), oneOf(m.world, nil, json.RawMessage(timeAsParams))
	switch s := spec.Schedule; {
	case s == nil || m.chance(0.7):
	case s.Cron != "":
		s.Calendar = "c"
	default:
		s.End = (m.now + 20_000).Time()
	}
}

func (m *mischief) someCalendar() *job.Calendar {
	c := &job.Calendar{Name: "c", Weekend: []string{}}
	for _, minute := range closableMinutes {
		if m.chance(0.4) {
			c.ExcludeHours = append(c.ExcludeHours, minuteAsHours(minute))
		}
	}
	return c
}

// redefine changes definitions in the ways that reach several jobs at once.
func (m *mischief) redefine() {
	switch m.rand.IntN(6) {
	case 0:
		m.applyFile(core.Apply{Calendars: []*job.Calendar{m.someCalendar()}})
	case 1:
		req := core.Apply{Prune: m.chance(0.5), Calendars: []*job.Calendar{m.someCalendar()}[:m.rand.IntN(2)]}
		for _, i := range m.rand.Perm(6)[:2+m.rand.IntN(4)] {
			spec := m.someSpec(simJob(i))
			spec.Paused = oneOf(m.world, nil, nil, new(true), new(false))
			req.Jobs = append(req.Jobs, spec)
		}
		m.applyFile(req)
	case 2:
		m.declare()
	case 3:
		m.request(func(l *core.Leader, now millis) (func(), error) {
			_, err := l.DeleteCalendar(now, core.DeleteCalendar{Name: "c"})
			return nil, err
		})
	default:
		req := core.SetGroupPaused{Group: oneOf(m.world, job.Group{App: "a"}, job.Group{Tag: "t"}), Paused: m.chance(0.3), By: "operator"}
		req.Force = !req.Paused && m.chance(0.3)
		m.request(func(l *core.Leader, now millis) (func(), error) {
			_, err := l.SetGroupPaused(now, req)
			return nil, err
		})
	}
}

func (m *mischief) applyFile(req core.Apply) {
	req.By, req.Audit = "operator", &job.AuditEntry{Who: "operator", Action: "job.apply"}
	m.request(func(l *core.Leader, now millis) (func(), error) {
		_, err := l.Apply(now, req)
		return nil, err
	})
}

func (m *mischief) declare() {
	if len(m.workers) == 0 {
		return
	}
	w, d := oneOf(m.world, m.workers...), &subjects.Declaration{Version: m.rand.Int64N(3), Handlers: []string{"work"}}
	for range 2 {
		d.Jobs = append(d.Jobs, *m.someSpec(m.ref()))
	}
	if !w.dead && w.connected() && m.now >= w.frozenUntil {
		m.inbox = append(m.inbox, stored{from: w.address, data: m.encode(subjects.Report{Header: subjects.Current, Declaration: d})})
	}
}

// checkCalendar holds that a job fires only when its calendar is open, and leaves out nothing that none ever closed.
func (o *oracle) checkCalendar(j *seenJob, from millis, fired bool) {
	var seconds millis
	if _, err := fmt.Sscanf(j.schedule.Cron, "*/%d * * * * *", &seconds); err != nil || j.schedule.Calendar == "" {
		return
	}
	o.check(!fired || !slices.Contains(o.calendar.ExcludeHours, minuteAsHours(minuteOf(from))), "%s fired at %s, which its calendar excludes", j.revision.Spec.Name, from.Time())
	period := seconds * subjects.Span(time.Second)
	for due := (j.cursor/period + 1) * period; due < from; due += period {
		o.check(slices.Contains(closableMinutes, minuteOf(due)), "promise 2: %s dropped %s", j.revision.Spec.Name, due.Time())
	}
}

func (o *oracle) checkPlaceholder(e *execution) {
	var params struct{ Due string }
	if json.Unmarshal(e.params(), &params) == nil && params.Due != "" {
		o.check(params.Due == fmt.Sprint(int64(e.ScheduledAt)), "run %d is for %d, and got %s", e.Run, e.ScheduledAt, params.Due)
	}
}
