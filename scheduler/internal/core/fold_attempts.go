package core

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func (s *State) trigger(w *worker, t *subjects.Trigger) {
	s.lastAt, w.lastClaim, w.name = t.At, t.Claim, t.Name
}

func (s *State) start(w *worker, t *subjects.Trigger, work *subjects.Work, sh *shard, id int64) {
	r := sh.run
	if r.attempts == 0 {
		r.countUnstarted(-1)
	}
	r.attempts++
	r.jobParams = r.job.definition.Params
	r.job.starts++
	r.job.lastStarted = r.id
	s.sawID(id)
	sh.attempts = append(sh.attempts, job.Attempt{
		ID: id, Shard: sh.index, Number: len(sh.attempts) + 1, Revision: work.Revision,
		Worker: w.name, Status: job.Running, StartedAt: t.At.Time(),
	})
	sh.expires = 0
	if work.Timeout > 0 {
		sh.expires = t.At + work.Timeout
	}
	s.occupy(sh, w, t.Claim)
}

// occupy and vacate keep the books of a shard's last attempt while it runs.
func (s *State) occupy(sh *shard, w *worker, claim int64) {
	sh.status, sh.on, sh.claim, sh.retryAt = job.Running, w, claim, 0
	s.running[sh.last().ID] = sh
	sh.run.running++
	sh.slot, w.shards = len(w.shards), append(w.shards, sh)
	w.app.running++
}

func (s *State) vacate(sh *shard) {
	delete(s.running, sh.last().ID)
	sh.run.running--
	last := len(sh.on.shards) - 1
	moved := sh.on.shards[last]
	sh.on.shards[sh.slot], moved.slot = moved, sh.slot
	sh.on.shards = slices.Delete(sh.on.shards, last, last+1)
	sh.on.app.running--
	sh.status, sh.on, sh.claim = job.Waiting, nil, 0
}

// unstart takes back an attempt that never reached its handler, as if it had not been handed out.
func (s *State) unstart(sh *shard) {
	s.vacate(sh)
	sh.attempts, sh.expires = sh.attempts[:len(sh.attempts)-1], 0
	if sh.run.attempts--; sh.run.attempts == 0 {
		sh.run.countUnstarted(1)
	}
}

func (s *State) finish(at Millis, sh *shard, o *subjects.Outcome) {
	r, attempt := sh.run, sh.last()
	attempt.Status = cmp.Or(o.Status, job.Succeeded)
	takeResult(attempt, &o.Result)
	if attempt.Status == job.Lost {
		s.lost.add(&lostAttempt{id: attempt.ID, shard: sh, worker: sh.on.id, claim: sh.claim, at: at})
	} else {
		r.job.learnDuration(o.EndedAt - o.StartedAt)
	}
	s.vacate(sh)
	if sh.cutOff = o.Shutdown; sh.cutOff {
		sh.spared++
	}
	if sh.retryAt = o.RetryAt; sh.retryAt == 0 {
		sh.status = attempt.Status
		r.open--
		s.endIfDone(at, r)
	}
}

func takeResult(attempt *job.Attempt, result *subjects.Result) {
	attempt.StartedAt, attempt.EndedAt = result.StartedAt.Time(), result.EndedAt.Time()
	attempt.Error, attempt.Output, attempt.LogChunks = strings.Clone(result.Error), result.Output, result.LogChunks
}

func (j *jobState) learnDuration(took Millis) {
	if j.usual == 0 {
		j.usual = max(took, 1)
	} else {
		j.usual = max((3*j.usual+took)/4, 1)
	}
}

func setProgress(sh *shard, p *subjects.Progress) {
	progress := p.Progress
	progress.Message = strings.Clone(progress.Message)
	sh.last().Progress = &progress
}

// find undoes the loss of an attempt that is still its shard's last.
func (s *State) find(lost *lostAttempt) {
	s.lost.remove(lost)
	sh := lost.shard
	r := sh.run
	if r.ended {
		s.jobs[r.job.uid()] = r.job
		s.addRun(r)
		r.countInBackfill(job.Lost, -1)
	}
	if sh.status != job.Waiting {
		r.open++
	}
	sh.attempts = slices.Clone(sh.attempts) // history may share them
	sh.last().Status, sh.last().EndedAt = job.Running, Millis(0).Time()
	w := r.job.app.workerWithID(lost.worker)
	w.name, w.lastClaim = sh.last().Worker, max(w.lastClaim, lost.claim)
	s.occupy(sh, w, lost.claim)
}

// showLate keeps a result beside the loss that it came too late to replace.
func (s *State) showLate(lost *lostAttempt, result *subjects.Result) {
	s.lost.remove(lost)
	sh := lost.shard
	sh.attempts = slices.Clone(sh.attempts) // history may share them
	attempt := lost.attempt()
	attempt.LateStatus = cmp.Or(result.Status, job.Succeeded)
	takeResult(attempt, result)
	if sh.run.ended {
		s.facts.Amended = append(s.facts.Amended, sh.run.view())
	}
}
