package core

import (
	"cmp"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func (s *State) saveApp(spec *job.AppSpec) {
	a := s.appNamed(spec.Name)
	a.spec, a.declared = *spec, true
}

func (s *State) saveJob(at Millis, revision *job.Revision) *jobState {
	definition := s.define(revision)
	s.facts.Revisions, s.facts.Definitions = append(s.facts.Revisions, revision), append(s.facts.Definitions, definition)
	j := s.jobs[revision.UID]
	if j == nil {
		return s.addJob(&jobState{definition: definition, anchor: at, cursor: at, rarities: &noRarities})
	}
	was, now := j.when(), scheduleOf(revision.Spec)
	if !sameSchedule(was, now) {
		j.cursor = max(j.cursor, at)
	}
	if !sameOccasions(was, now) {
		j.changeRarities(func(r *rarities) { r.pins = nil })
	}
	// A fixed delay that ran out while its bounds kept it from firing has no run whose end would restart it.
	lapsed := now.FixedDelay != 0 && !sameSchedule(was, now) && j.anchor+span(now.FixedDelay) <= j.cursor
	if lapsed || was.Cron != now.Cron || was.Every != now.Every || was.FixedDelay != now.FixedDelay {
		j.anchor = j.cursor
	}
	j.definition, j.searchable = definition, ""
	return j
}

func (s *State) addJob(j *jobState) *jobState {
	j.app, j.activity = s.appNamed(j.pattern().App), &noActivity
	s.jobs[j.uid()] = j
	s.sawID(j.uid())
	if !j.deleted() {
		j.app.jobs[j.definition.Name] = j
		j.app.byName.add(j)
		if j.lineage != nil {
			j.app.declaredJobs++
		}
	}
	return j
}

func (s *State) foldPause(at Millis, change *subjects.PauseChange) error {
	return each(append([]int64{change.Job}, change.Also...), among(s.jobs), itself, func(j *jobState, _ *int64) { s.setPause(at, j, change.Pause) })
}

func (s *State) setPause(at Millis, j *jobState, pause *job.Pause) {
	j.pause = pause
	if pause == nil {
		j.cursor, j.failures = max(j.cursor, at), 0
		j.restartDelay(at)
	}
}

// restartDelay makes a fixed delay count from now.
func (j *jobState) restartDelay(at Millis) {
	if j.when().FixedDelay != 0 {
		j.anchor = max(at, j.cursor)
	}
}

func (s *State) deleteJob(j *jobState, by string) {
	j.changeRarities(func(r *rarities) { r.deletedBy = cmp.Or(by, "someone") })
	delete(j.app.jobs, j.definition.Name)
	if j.lineage != nil {
		j.app.declaredJobs--
	}
	j.app.byName.noteDeletion()
	s.facts.Deleted = append(s.facts.Deleted, j.uid())
	s.forgetIfDone(j)
}

func (s *State) forgetIfDone(j *jobState) {
	if j.deleted() && j.runs.len == 0 {
		delete(s.jobs, j.uid())
	}
}

func (s *State) noteWorker(note *subjects.WorkerStateNote) {
	a := s.appNamed(note.App)
	if note.Drain {
		a.workerWithID(note.ID).told = true
	}
	if note.Gone {
		delete(a.workers, note.ID)
	}
	if note.Left {
		for _, lost := range s.lost.of(a, note.ID) {
			s.lost.remove(lost)
		}
	}
}

var noSchedule job.Schedule

func scheduleOf(spec *job.Spec) *job.Schedule { return cmp.Or(spec.Schedule, &noSchedule) }

// sameSchedule reports whether two schedules have the same due times, which jitter does not move.
func sameSchedule(a, b *job.Schedule) bool {
	return sameOccasions(a, b) && a.FixedDelay == b.FixedDelay &&
		a.At.Equal(b.At) && a.Start.Equal(b.Start) && a.End.Equal(b.End)
}
