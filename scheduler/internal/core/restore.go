package core

import (
	"errors"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Restorer builds a State from the chunks of a checkpoint, in their order.
type Restorer struct {
	state *State
	runs  map[int64]*run
	order []*run
}

// NewRestorer starts from nothing.
func NewRestorer() *Restorer { return &Restorer{state: NewState(), runs: map[int64]*run{}} }

// Add takes the next chunk.
func (b *Restorer) Add(chunk *Snapshot) error {
	s := b.state
	for _, saved := range chunk.Journal {
		s.epoch, s.nextID, s.lastAt, s.inbox = saved.Epoch, saved.NextID, saved.LastAt, saved.Inbox
	}
	for i := range chunk.Apps {
		s.saveApp(&chunk.Apps[i])
	}
	for _, saved := range chunk.Workers {
		w := s.appNamed(saved.App).workerWithID(saved.ID)
		w.name, w.lastClaim, w.told = saved.Name, saved.LastClaim, saved.Told
	}
	for i := range chunk.Calendars {
		s.changeCalendar(&chunk.Calendars[i])
	}
	for _, saved := range chunk.Jobs {
		s.addJob(saved.restored(s.define(saved.Revision)))
	}
	for _, saved := range chunk.Keys {
		for _, key := range saved.Keys {
			s.appNamed(saved.App).keys.remember(key)
		}
	}
	return errors.Join(
		s.foldFlows(&subjects.Record{Scopes: chunk.Scopes, Steps: chunk.Steps}),
		each(chunk.Backfills, among(s.jobs), func(b *subjects.Backfill) int64 { return b.Job }, func(j *jobState, b *subjects.Backfill) {
			s.saveBackfill(j, *b)
		}),
		each(chunk.Runs, among(s.jobs), func(saved *savedRun) int64 { return saved.Opening.Job }, b.addRun),
		each(chunk.Attempts, among(b.runs), func(saved *savedAttempt) int64 { return saved.Run }, addAttempt),
		each(chunk.Shards, among(b.runs), func(saved *savedShard) int64 { return saved.Run }, b.setShard),
		each(chunk.Lost, among(b.runs), func(saved *savedLost) int64 { return saved.Run }, func(r *run, saved *savedLost) {
			s.lost.add(&lostAttempt{saved.ID, r.shardAt(saved.Shard), saved.Worker, saved.Claim, saved.At})
		}),
	)
}

func (b *Restorer) addRun(j *jobState, saved *savedRun) {
	r := newRun(saved.CreatedAt, j, &saved.Opening)
	r.jobParams, r.halt, r.gap, r.endedAt, r.ended = saved.JobParams, saved.Halt, saved.Gap, saved.EndedAt, saved.Ended
	if saved.Total != r.total {
		r.split(saved.Total, nil, nil)
	}
	b.runs[r.id] = r
	b.order = append(b.order, r)
}

func addAttempt(r *run, saved *savedAttempt) {
	sh := r.shardAt(saved.Attempt.Shard)
	sh.attempts = append(sh.attempts, saved.Attempt)
	r.attempts++
}

func (b *Restorer) setShard(r *run, saved *savedShard) {
	sh := r.shardAt(saved.Index)
	sh.status, sh.prefers, sh.retryAt = saved.Status, saved.Prefers, saved.RetryAt
	sh.spared, sh.cutOff, sh.expires = saved.Spared, saved.CutOff, saved.Expires
	if sh.status == job.Running {
		b.state.occupy(sh, r.job.app.workerWithID(saved.On), saved.Claim)
	} else if sh.status.Ended() {
		r.open--
	}
}

// State finishes, after the last chunk.
func (b *Restorer) State() *State {
	for _, r := range b.order {
		if !r.ended {
			b.state.addRun(r)
		}
	}
	for _, j := range b.state.jobs {
		b.state.forgetIfDone(j)
	}
	return b.state
}
