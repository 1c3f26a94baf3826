package core

import (
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func (l *Leader) markToSettle(sc *scope) {
	if !sc.toSettle {
		sc.toSettle = true
		l.toSettle = append(l.toSettle, sc)
	}
}

func (sc *scope) ring(l *Leader) { l.markToSettle(sc) }

// settle skips the steps that wait for a parent which will not come, and then forgets the scope.
func (l *Leader) settle(sc *scope) {
	sc.toSettle = false
	l.alarms.clear(&sc.alarm)
	switch note := sc.note; {
	case note.Forget, note.Scope.Flow != 0 && sc.live > 0:
	case note.Deadline > l.now:
		l.alarms.set(sc, note.Deadline)
	case l.skipUndecided(sc):
		l.markToSettle(sc)
	case note.KeepUntil > l.now:
		l.alarms.set(sc, note.KeepUntil)
	default:
		l.noteScope(subjects.ScopeNote{Scope: note.Scope, Forget: true})
	}
}

// skipUndecided reports whether there was any such step.
func (l *Leader) skipUndecided(sc *scope) (skipped bool) {
	for _, step := range sc.sortedSteps() {
		parent := l.state.jobs[step.Job]
		if parent == nil {
			continue
		}
		for _, child := range l.childrenOf(parent) {
			belongs := sc.note.Scope.Job == child.uid() || sc.note.Scope.Flow != 0 && !child.pattern().After.ByPeriod()
			if _, decided := sc.steps[child.uid()]; decided || !belongs {
				continue
			}
			if p := l.parentage(sc, child); p.missing != nil {
				r := l.openStep(sc, child, &subjects.Particulars{Origin: step.Run, Parents: p.ended})
				l.skipStep(sc, r, &job.Reason{Code: job.ReasonParentAbsent, Names: p.missing[:min(len(p.missing), maxReasonNames)]})
				skipped = true
			}
		}
	}
	return skipped
}
