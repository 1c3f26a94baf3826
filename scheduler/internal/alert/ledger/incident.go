package ledger

import (
	"cmp"
	"slices"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// Incident is an incident as it is stored.
type Incident struct {
	api.Incident
	UID int64 `json:"job_uid,omitempty"`
	// GapCount is how much of Count is from Run, a record of missed fires that may grow.
	GapCount int64 `json:"gap_count,omitempty"`
	// Flapping says that it has been reopened, and WellSince when the job last recovered.
	Flapping  bool      `json:"flapping,omitempty"`
	WellSince time.Time `json:"well_since,omitzero"`

	// Told holds the receivers that take it to be open, and Owed those that are due a word of it.
	Told []Receiver `json:"told,omitempty"`
	Owed []Receiver `json:"owed,omitempty"`
	// RemindedAt and RemindedOf are the time and the count of the last opening or reminder.
	RemindedAt time.Time `json:"reminded_at"`
	RemindedOf int64     `json:"reminded_of"`

	of *watched // nil once the job is gone
}

func (inc *Incident) open() bool { return inc != nil && inc.State == api.IncidentOpen }

// applies reports whether a rule is turned on.
func applies(rule api.Rule, a *job.Alerts) bool {
	on := func(flag *bool) bool { return flag == nil || *flag }
	if !on(a.Enabled) {
		return false
	}
	switch rule {
	case api.RuleFailure:
		return on(a.Failure)
	case api.RuleMissed:
		return on(a.Missed)
	case api.RuleNoWorkers:
		return on(a.NoWorkers)
	case api.RuleCalendar:
		return on(a.Calendar)
	case api.RuleSucceedBy:
		_, _, ok := a.Deadline()
		return ok
	case api.RuleNoSuccessFor:
		return a.NoSuccessFor != nil && *a.NoSuccessFor > 0
	default:
		return a.RunningLongerThan != nil && *a.RunningLongerThan > 0
	}
}

// breach counts faults against a rule, in an incident that is open afterwards. The run may be nil.
func (l *Ledger) breach(now time.Time, w *watched, rule api.Rule, count int64, run *job.Run) *Incident {
	inc := w.latest(rule)
	wasOpen := inc.open()
	switch {
	case wasOpen:
	case inc != nil && (len(inc.Owed) > 0 || now.Sub(inc.EndedAt) < flapWindow):
		inc.Flapping = inc.State == api.IncidentRecovered && now.Sub(inc.EndedAt) < flapWindow
		inc.EndedAt, inc.AcknowledgedBy = time.Time{}, ""
	default:
		inc = &Incident{Incident: api.Incident{ID: l.newID(), Rule: rule, App: w.spec.Name, OpenedAt: now}}
		if w.revision != nil {
			inc.App, inc.Job, inc.UID = w.revision.Spec.App, w.revision.Spec.Name, w.revision.UID
		}
		l.incidents[inc.ID] = inc
		w.adopt(inc)
	}
	inc.State, inc.Count, inc.LastAt, inc.WellSince = api.IncidentOpen, inc.Count+count, now, time.Time{}
	if run != nil {
		inc.Run, inc.Status, inc.Reason, inc.ScheduledAt = run.ID, run.Status, run.Reason, run.ScheduledAt
	}
	l.unsaved.incidents[inc.ID] = true
	if !wasOpen {
		inc.RemindedAt, inc.RemindedOf = now, inc.Count
		l.owe(now, inc, nil) // its recovery is no longer true
		l.reconsider(now, inc)
	}
	return inc
}

func (l *Ledger) newID() int64 {
	l.head.LastID++
	l.unsaved.head = true
	return l.head.LastID
}

// mend notes that a rule is kept again. An incident that flaps ends only once that has lasted.
func (l *Ledger) mend(now time.Time, w *watched, rule api.Rule) {
	switch inc := w.latest(rule); {
	case !inc.open():
	case !inc.Flapping:
		l.end(now, inc, api.IncidentRecovered)
	case inc.WellSince.IsZero():
		inc.WellSince = now
		l.unsaved.incidents[inc.ID] = true
	}
}

// end tells those who know of the incident. Those who were yet to hear of it still do.
func (l *Ledger) end(now time.Time, inc *Incident, state api.IncidentState) {
	if !inc.open() {
		return
	}
	inc.State, inc.EndedAt = state, now
	l.unsaved.incidents[inc.ID] = true
	l.owe(now, inc, union(inc.Told, inc.Owed))
}

// attend does for a job's or an app's open incidents what the passing of time calls for.
func (l *Ledger) attend(now time.Time, w *watched, rules *job.Alerts) {
	every := cmp.Or(rules.RemindEvery, new(job.Duration(job.DefaultRemindEvery))).Std()
	for _, inc := range w.incidents {
		// A failure or a miss is an event, so only another is worth a reminder. The other rules are about a state.
		news := inc.Count > inc.RemindedOf || inc.Rule != api.RuleFailure && inc.Rule != api.RuleMissed && inc.WellSince.IsZero()
		pause := every
		if inc.Rule == api.RuleCalendar {
			pause = max(pause, calendarReminder)
		}
		switch {
		case !inc.open():
		case !inc.WellSince.IsZero() && l.reached(now, inc.WellSince.Add(flapWindow)):
			l.end(now, inc, api.IncidentRecovered)
		case news && every > 0 && inc.AcknowledgedBy == "" && !l.silenced(inc) && l.reached(now, inc.RemindedAt.Add(pause)):
			inc.RemindedAt, inc.RemindedOf = now, inc.Count
			l.unsaved.incidents[inc.ID] = true
			l.owe(now, inc, l.receiversOf(rules))
			l.surveyBy(now.Add(pause))
		}
	}
}

// reconsider brings an incident into line with its rules, the channels and the silences.
func (l *Ledger) reconsider(now time.Time, inc *Incident) {
	if !inc.open() {
		return
	}
	var rules job.Alerts
	if inc.of != nil {
		rules = inc.of.rules()
	}
	switch {
	case inc.of == nil || !applies(inc.Rule, &rules):
		l.end(now, inc, api.IncidentClosed)
	case inc.AcknowledgedBy != "" || l.silenced(inc):
		l.owe(now, inc, nil)
	default:
		l.owe(now, inc, slices.DeleteFunc(l.receiversOf(&rules), func(to Receiver) bool {
			return slices.Contains(inc.Told, to) && !slices.Contains(inc.Owed, to)
		}))
	}
}

func (l *Ledger) reconsiderAll(now time.Time) {
	for _, inc := range l.incidents {
		l.reconsider(now, inc)
	}
}

// owe sets who is due a word of the incident.
func (l *Ledger) owe(now time.Time, inc *Incident, owed []Receiver) {
	if slices.Equal(inc.Owed, owed) {
		return
	}
	for _, to := range inc.Owed {
		if !slices.Contains(owed, to) {
			delete(l.mailbox(to).owed, inc.ID)
		}
	}
	for _, to := range owed {
		l.mailbox(to).add(now, inc)
	}
	inc.Owed = owed
	l.unsaved.incidents[inc.ID] = true
}

// union and without leave their arguments as they are.
func union(all, more []Receiver) []Receiver {
	for _, to := range more {
		if !slices.Contains(all, to) {
			all = append(slices.Clip(all), to)
		}
	}
	return all
}

func without(all []Receiver, one Receiver) []Receiver {
	return slices.DeleteFunc(slices.Clone(all), func(to Receiver) bool { return to == one })
}
