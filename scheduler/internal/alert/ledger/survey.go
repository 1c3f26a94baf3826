package ledger

import (
	"cmp"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

// Clock is what the rules about time remember of a job.
type Clock struct {
	UID int64 `json:"job_uid"`
	// Since is the later of the job's last success and the time from which it has been watched.
	Since time.Time `json:"since,omitzero"`
	// Met is the scheduled time of the last success that counts towards the next deadline.
	Met time.Time `json:"met,omitzero"`
	// Judged is the time up to which deadlines have been judged.
	Judged time.Time `json:"judged,omitzero"`
}

// SeeApps takes the apps as they are now.
func (l *Ledger) SeeApps(now time.Time, apps []job.AppInfo) {
	changed, retimed := false, false
	for _, app := range apps {
		w := l.appNamed(app.Name)
		if w.spec.Revision != app.Revision {
			changed, retimed = true, retimed || w.spec.Alerts != nil || app.Alerts != nil
		}
		w.spec = app.AppSpec
		rules := w.rules()
		switch inc := w.latest(api.RuleNoWorkers); {
		case app.LiveWorkers > 0:
			w.vacantSince = time.Time{}
			l.mend(now, w, api.RuleNoWorkers)
		case app.Jobs == 0:
			w.vacantSince = time.Time{}
			l.end(now, inc, api.IncidentClosed)
		default:
			w.vacantSince = cmp.Or(w.vacantSince, now)
			if applies(api.RuleNoWorkers, &rules) && !inc.standing() && l.reached(now, w.vacantSince.Add(l.noWorkersAfter)) {
				l.breach(now, w, api.RuleNoWorkers, 1, nil)
			}
		}
		l.attend(now, w, &rules)
	}
	if changed {
		l.reconsiderAll(now)
		l.surveyBy(now) // the jobs' rules may differ
	}
	if retimed {
		for _, revision := range l.revisions {
			l.watchIfTimed(revision)
		}
	}
}

// standing reports whether the incident's fault is known to go on.
func (inc *Incident) standing() bool { return inc.open() && inc.WellSince.IsZero() }

// SeeJobs takes sightings. The facts from before them must have been digested.
func (l *Ledger) SeeJobs(now time.Time, sightings []core.Sighting) {
	for _, s := range sightings {
		w := l.watch(s.UID)
		if w == nil {
			continue
		}
		rules := w.rules()
		if s.Gap != nil && s.Gap.ID != w.endedGap {
			l.missed(now, w, s.Gap)
		}
		l.judgeLength(now, w, &rules, s.Longest)
		l.judgeSuccess(now, w, &rules, &s)
		if len(w.incidents) > 0 {
			l.attend(now, w, &rules)
		} else if !timed(&rules) {
			delete(l.jobs, s.UID)
		}
	}
}

func (l *Ledger) judgeLength(now time.Time, w *watched, rules *job.Alerts, longest *job.Run) {
	const rule = api.RuleRunningLongerThan
	if longest == nil || !applies(rule, rules) || !l.exceeded(now, longest.StartedAt.Add(rules.RunningLongerThan.Std())) {
		l.mend(now, w, rule)
	} else if inc := w.latest(rule); !inc.standing() || inc.Run != longest.ID {
		l.breach(now, w, rule, 1, longest).Limit = rules.RunningLongerThan.String()
	}
}

func (l *Ledger) judgeSuccess(now time.Time, w *watched, rules *job.Alerts, s *core.Sighting) {
	overdue, late := applies(api.RuleNoSuccessFor, rules), applies(api.RuleSucceedBy, rules)
	if s.Paused || !overdue && !late {
		l.stopClock(w)
		l.end(now, w.latest(api.RuleNoSuccessFor), api.IncidentClosed)
		l.end(now, w.latest(api.RuleSucceedBy), api.IncidentClosed)
		return
	}
	if w.clock == nil {
		// What succeeded before now is not known, so it gets the benefit of the doubt.
		w.clock = &Clock{UID: w.revision.UID, Since: now, Met: now, Judged: now}
		l.unsaved.clocks[w.revision.UID] = true
	}
	if overdue && !w.latest(api.RuleNoSuccessFor).standing() && l.overdue(now, w, rules.NoSuccessFor.Std(), s) {
		l.breach(now, w, api.RuleNoSuccessFor, 1, nil).Limit = rules.NoSuccessFor.String()
	}
	if late {
		l.judgeDeadline(now, w, rules, s)
	}
}

// judgeDeadline looks at the last deadline, once. A job with a cron schedule must have succeeded
// since it was first due after the deadline before, if it was due at all. One with a calendar is
// not judged either unless it was due.
func (l *Ledger) judgeDeadline(now time.Time, w *watched, rules *job.Alerts, s *core.Sighting) {
	when := *cmp.Or(w.revision.Spec.Schedule, &job.Schedule{})
	zone, err := schedule.Location(when)
	if err != nil {
		return // a stored job has a valid zone
	}
	hour, minute, _ := rules.Deadline()
	year, month, day := now.In(zone).Date()
	on := func(day int) time.Time { return time.Date(year, month, day, hour, minute, 0, 0, zone) }
	if on(day).After(now) {
		day--
	}
	deadline, due := on(day), on(day-1)
	l.surveyBy(on(day + 1))
	if !deadline.After(w.clock.Judged) {
		return
	}
	w.clock.Judged = now
	l.unsaved.clocks[w.revision.UID] = true

	var run *job.Run
	if when.Cron != "" || s.Calendar != nil {
		times, err := dueTimes(when, s)
		if err != nil {
			return
		}
		first := times.Next(due.Add(-time.Second))
		if first.IsZero() || !first.Before(deadline) {
			return
		}
		if when.Cron != "" {
			due, run = first, &job.Run{ScheduledAt: first.UTC()}
		}
	}
	if w.clock.Met.Before(due) {
		l.breach(now, w, api.RuleSucceedBy, 1, run).Limit = rules.SucceedBy
	}
}

func (l *Ledger) clockSuccess(w *watched, run *job.Run) {
	if run.EndedAt.After(w.clock.Since) {
		w.clock.Since = run.EndedAt
	}
	// Without a cron, nothing else tells a run that makes up for the last deadline from one for the next.
	hasCron := w.revision.Spec.Schedule != nil && w.revision.Spec.Schedule.Cron != ""
	makesUp := !hasCron && run.Cause != job.CauseSchedule && run.Cause != job.CauseParent && w.latest(api.RuleSucceedBy).standing()
	if !makesUp && run.ScheduledAt.After(w.clock.Met) {
		w.clock.Met = run.ScheduledAt
	}
	l.unsaved.clocks[run.JobUID] = true
}

func (l *Ledger) stopClock(w *watched) {
	if w.clock != nil {
		w.clock = nil
		l.unsaved.clocks[w.revision.UID] = true
	}
}
