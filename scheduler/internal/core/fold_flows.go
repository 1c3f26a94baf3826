package core

import (
	"cmp"
	"maps"
	"slices"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// scope holds how the jobs of a flow, or the parents of a period, have ended so far.
type scope struct {
	note  subjects.ScopeNote
	steps map[int64]subjects.Step // by the job's uid
	live  int

	alarm
	toSettle bool
}

func (s *State) foldFlows(rec *subjects.Record) error {
	for i := range rec.Scopes {
		s.noteScope(rec.Scopes[i])
	}
	for _, step := range rec.Steps {
		s.setStep(step)
	}
	if rec.Marked != nil {
		s.mark(rec.Marked)
	}
	s.addToMarked(rec.MarkedAttempts...)
	if b := rec.Backfill; b != nil {
		return with(among(s.jobs), b.Job, func(j *jobState) { s.saveBackfill(j, *b) })
	}
	return nil
}

func (s *State) scopeFor(key subjects.Scope) *scope {
	sc := s.scopes[key]
	if sc == nil {
		sc = &scope{note: subjects.ScopeNote{Scope: key}, steps: map[int64]subjects.Step{}}
		s.scopes[key] = sc
	}
	return sc
}

func (s *State) noteScope(note subjects.ScopeNote) *scope {
	sc := s.scopeFor(note.Scope)
	if sc.note = note; note.Forget {
		delete(s.scopes, note.Scope)
	}
	return sc
}

func (s *State) setStep(step subjects.Step) {
	sc := s.scopeFor(step.Scope)
	if old, ok := sc.steps[step.Job]; ok && !old.Status.Ended() {
		sc.live--
	}
	if sc.steps[step.Job] = step; !step.Status.Ended() {
		sc.live++
	}
}

func (s *State) sortedScopes() []*scope {
	return slices.SortedFunc(maps.Values(s.scopes), func(a, b *scope) int {
		x, y := a.note.Scope, b.note.Scope
		return cmp.Or(cmp.Compare(x.Flow, y.Flow), cmp.Compare(x.Job, y.Job), cmp.Compare(x.Period, y.Period))
	})
}

func (sc *scope) sortedSteps() []subjects.Step {
	return slices.SortedFunc(maps.Values(sc.steps), func(a, b subjects.Step) int { return cmp.Compare(a.Run, b.Run) })
}

// mark hands history a run that was declared to have succeeded. Its attempts follow, since together
// they can be larger than a message.
func (s *State) mark(run *job.Run) {
	marked := *run
	marked.Attempts = []job.Attempt{}
	s.facts.Amended = append(s.facts.Amended, &marked)
	if j := s.jobs[run.JobUID]; j != nil {
		j.failures = 0
		if b := j.backfill(run.Backfill); b != nil {
			b.Succeeded, b.Unsuccessful = b.Succeeded+1, b.Unsuccessful-1
		}
	}
}

func (s *State) addToMarked(attempts ...job.Attempt) {
	for _, attempt := range attempts {
		marked := s.facts.Amended[len(s.facts.Amended)-1]
		marked.Attempts = append(marked.Attempts, attempt)
		if lost := s.lost.byID[attempt.ID]; lost != nil {
			s.lost.remove(lost) // no late result undoes a mark
		}
	}
}

// keptBackfills is how many a job remembers, those that have ended included.
const keptBackfills = 3 * job.MaxBackfills

func (s *State) saveBackfill(j *jobState, saved subjects.Backfill) *backfill {
	s.sawID(saved.ID)
	if b := j.backfill(saved.ID); b != nil {
		b.Backfill = saved
		return b
	}
	if oldest := slices.IndexFunc(j.backfills, (*backfill).over); len(j.backfills) >= keptBackfills && oldest >= 0 {
		j.backfills = slices.Delete(j.backfills, oldest, oldest+1)
	}
	s.activate(j)
	j.backfills = append(j.backfills, &backfill{Backfill: saved})
	return j.backfills[len(j.backfills)-1]
}

func (j *jobState) backfill(id int64) *backfill {
	for _, b := range j.backfills {
		if b.ID == id {
			return b
		}
	}
	return nil
}

// countInBackfill adds a run's end to its backfill's progress, or takes it back.
func (r *run) countInBackfill(status job.Status, sign int64) {
	switch b := r.job.backfill(r.particular().Backfill); {
	case b == nil:
	case status == job.Succeeded:
		b.Succeeded += sign
	default:
		b.Unsuccessful += sign
	}
}
