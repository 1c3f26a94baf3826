package core

import (
	"encoding/json"
	"slices"

	"github.com/jetjob/jetjob/subjects/job"
)

// Sight lists the apps whose jobs a refusal may name. Nil is every app.
type Sight []string

func (s Sight) name(ref job.Ref) string {
	if s != nil && !slices.Contains(s, ref.App) {
		return "a job of another app"
	}
	return ref.String()
}

// Audit records an action that took place outside the journal.
func (l *Leader) Audit(now Millis, entry job.AuditEntry) (struct{}, error) {
	l.now = now
	changes := entry.Changes
	entry.Changes = nil
	l.audit(&entry, changes...)
	return struct{}{}, nil
}

// audit records a request's entry, if it has one, in the same commit as its effects.
func (l *Leader) audit(request *job.AuditEntry, changes ...job.AuditChange) {
	if request == nil {
		return
	}
	d := draft{entry: *request}
	for _, change := range changes {
		d.add(change)
	}
	l.file(&d)
}

// draft is an audit entry that stays within its limits.
type draft struct {
	entry   job.AuditEntry
	details int
}

func (d *draft) hasRoom() bool {
	return len(d.entry.Changes) < job.MaxAuditChanges && d.details < job.MaxAuditDetailBytes
}

func (d *draft) add(c job.AuditChange) {
	e := &d.entry
	if len(e.Changes) == job.MaxAuditChanges {
		e.Omitted++
		switch {
		case len(e.OmittedApps) > job.MaxListLength, slices.Contains(e.OmittedApps, c.App):
		case len(e.OmittedApps) == job.MaxListLength:
			e.OmittedApps = append(e.OmittedApps, "*")
		default:
			e.OmittedApps = append(e.OmittedApps, c.App)
		}
		return
	}
	if size := len(c.Before) + len(c.After); d.details+size <= job.MaxAuditDetailBytes {
		d.details += size
	} else {
		c.Before, c.After = nil, nil
	}
	e.Changes = append(e.Changes, c)
}

func (l *Leader) file(d *draft) {
	e := &d.entry
	e.ID, e.At = l.newID(), l.now.Time()
	size := sizeOfFields + d.details + textSize(e.Who, e.Credential, e.From, e.Action, e.Note) + len(e.OmittedApps)*(job.MaxNameLength+3)
	for i := range e.Changes {
		c := &e.Changes[i]
		size += sizeOfFields + len(c.App) + len(c.Job) + textSize(c.Target)
	}
	l.record(size).Audit = e
	l.state.audit(e)
}

func (s *State) audit(e *job.AuditEntry) {
	s.sawID(e.ID)
	s.facts.Audit = append(s.facts.Audit, e)
}

// auditApply comes before the edits, while the old definitions are still there.
func (l *Leader) auditApply(req Apply, edits []edit, dropped []*jobState) {
	if req.Audit == nil || req.DryRun {
		return
	}
	d := draft{entry: *req.Audit}
	for i := range edits {
		e := &edits[i]
		if e.change.Kind == job.Unchanged {
			continue
		}
		c := job.AuditChange{App: e.change.App, Job: e.change.Name, Kind: e.change.Kind, FromRevision: e.job.revisionNumber(), ToRevision: e.change.Revision}
		if d.hasRoom() {
			paused := e.job != nil && e.job.pause != nil
			if e.job != nil {
				c.Before = stateOf(e.job.definition.Spec(), paused)
			}
			if e.paused != nil {
				paused = *e.paused
			}
			c.After = stateOf(e.spec, paused)
		}
		d.add(c)
	}
	d.addPruned(dropped)
	if len(d.entry.Changes) > 0 {
		l.file(&d)
	}
}

// stateOf is a job as a file would have it.
func stateOf(spec *job.Spec, paused bool) json.RawMessage {
	shown := *spec
	if paused {
		shown.Paused = &paused
	}
	return encoded(&shown)
}

func appChange(before, after job.AppSpec) job.AuditChange {
	c := job.AuditChange{App: after.Name, FromRevision: before.Revision, ToRevision: after.Revision, After: encoded(after)}
	if before.Revision != 0 {
		c.Before = encoded(before)
	}
	return c
}

func pauseChange(j *jobState, paused bool) job.AuditChange {
	type state struct {
		Paused bool `json:"paused"`
	}
	return job.AuditChange{App: j.pattern().App, Job: j.definition.Name, Before: encoded(state{j.pause != nil}), After: encoded(state{paused})}
}

func deletionChange(j *jobState) job.AuditChange {
	return job.AuditChange{App: j.pattern().App, Job: j.definition.Name, FromRevision: j.definition.Number, Before: stateOf(j.definition.Spec(), j.pause != nil)}
}

func runChange(r *run) job.AuditChange {
	return job.AuditChange{App: r.job.pattern().App, Job: r.job.definition.Name, Run: r.id}
}

// auditSubmit counts the new runs of each job. The runs themselves hold their parameters.
func (l *Leader) auditSubmit(request *job.AuditEntry, jobs []*jobState, receipts []job.Receipt) {
	if request == nil {
		return
	}
	var (
		changes []job.AuditChange
		places  = map[*jobState]int{}
		last    *jobState
		at      int
	)
	for i, j := range jobs {
		if receipts[i].Repeat {
			continue
		}
		if j != last {
			var known bool
			if at, known = places[j]; !known {
				at, places[j] = len(changes), len(changes)
				changes = append(changes, job.AuditChange{App: j.pattern().App, Job: j.definition.Name, Run: receipts[i].Run})
			}
			last = j
		}
		changes[at].Count++
	}
	if len(changes) > 0 {
		l.audit(request, changes...)
	}
}
