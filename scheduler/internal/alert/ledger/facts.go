package ledger

import (
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Reached is how far the ledger has digested history.
func (l *Ledger) Reached() subjects.Bookmark { return l.head.Reached }

// Digest takes facts, in the order of the journal and each once. Their Position may be zero, if
// later ones will have it.
func (l *Ledger) Digest(now time.Time, facts *subjects.Facts) {
	for _, definition := range facts.Definitions {
		l.revise(now, definition)
	}
	for _, replayed := range facts.Revisions[len(facts.Definitions):] {
		l.revise(now, replayed.Definition())
	}
	for _, run := range facts.Ended {
		if run.Status.Failure() || run.Status == job.Missed {
			l.watch(run.JobUID)
		}
		if w := l.jobs[run.JobUID]; w != nil {
			l.ended(now, w, run)
		}
	}
	for _, run := range facts.Amended {
		// It was counted when it was lost. Its success mends nothing that has gone wrong since.
		if w := l.jobs[run.JobUID]; w != nil && run.Status == job.Succeeded {
			if inc := w.latest(api.RuleFailure); !inc.open() || inc.Run == run.ID {
				l.ended(now, w, run)
			}
		}
	}
	for _, uid := range facts.Deleted {
		l.drop(now, uid)
	}
	if facts.Position != 0 {
		l.head.Reached.Position = facts.Position
	}
	if n := len(facts.Ended); n > 0 {
		l.head.Reached.Run, l.unsaved.head = facts.Ended[n-1].ID, true
	}
}

func (l *Ledger) revise(now time.Time, revision *job.Definition) {
	if known := l.revisions[revision.UID]; known != nil && known.Number >= revision.Number {
		return
	}
	l.revisions[revision.UID] = revision
	if w := l.jobs[revision.UID]; w != nil {
		w.revision = revision.Revision()
		for _, inc := range w.incidents {
			l.reconsider(now, inc)
		}
	}
	l.watchIfTimed(revision)
}

func (l *Ledger) drop(now time.Time, uid int64) {
	delete(l.revisions, uid)
	w := l.jobs[uid]
	if w == nil {
		return
	}
	l.stopClock(w)
	delete(l.jobs, uid)
	for _, inc := range w.incidents {
		l.end(now, inc, api.IncidentClosed)
		inc.of = nil
	}
}

func (l *Ledger) ended(now time.Time, w *watched, run *job.Run) {
	switch {
	case run.Status == job.Succeeded:
		if w.clock != nil {
			l.clockSuccess(w, run)
		}
		if len(w.incidents) > 0 {
			for _, rule := range []api.Rule{api.RuleFailure, api.RuleMissed, api.RuleSucceedBy, api.RuleNoSuccessFor} {
				l.mend(now, w, rule)
			}
		}
	case run.Status.Failure():
		l.mend(now, w, api.RuleMissed) // it ran
		if rules := w.rules(); applies(api.RuleFailure, &rules) {
			l.breach(now, w, api.RuleFailure, 1, run)
		}
	case run.Status == job.Missed:
		l.missed(now, w, run)
		w.endedGap = run.ID
	}
}

// missed counts the due times of a record that have not been counted while it was growing.
func (l *Ledger) missed(now time.Time, w *watched, run *job.Run) {
	total := int64(1)
	if run.Gap != nil {
		total = run.Gap.Count
	}
	fresh := total
	if inc := w.latest(api.RuleMissed); inc != nil && inc.Run == run.ID {
		fresh -= inc.GapCount
	}
	if rules := w.rules(); fresh > 0 && applies(api.RuleMissed, &rules) {
		l.breach(now, w, api.RuleMissed, fresh, run).GapCount = total
	}
}
