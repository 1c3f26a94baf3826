package core

import (
	"errors"
	"fmt"

	"github.com/jetjob/jetjob/subjects"
)

// ErrForeign marks a message that no leader wrote. The state is untouched, and the fold may go on.
// After any other error the journal contradicts itself, and the state is of no use.
var ErrForeign = errors.New("not written by the leader of its epoch")

// FoldEntry applies the journal's next message.
func (s *State) FoldEntry(e *subjects.Entry) error {
	if e.Epoch > s.epoch && len(e.Records) > 0 && e.Records[0].Elected != nil {
		s.beginEpoch(e.Epoch)
	}
	if e.Epoch != s.epoch || e.Epoch == 0 {
		return ErrForeign
	}
	s.staged = append(s.staged, e.Records...)
	if e.More {
		return nil
	}
	records := s.staged
	s.staged = nil
	for i := range records {
		if err := s.foldRecord(&records[i]); err != nil {
			return err
		}
	}
	s.restIdleJobs()
	for _, t := range e.Triggers {
		if err := s.foldTrigger(t); err != nil {
			return err
		}
	}
	return nil
}

func (s *State) foldTrigger(t *subjects.Trigger) error {
	w := s.appNamed(t.App).workerWithID(t.Worker)
	s.trigger(w, t)
	for i := range t.Work {
		work := &t.Work[i]
		err := each(work.Starts, s.runs.get, func(st *subjects.Start) int64 { return st.Run }, func(r *run, st *subjects.Start) {
			s.start(w, t, work, r.shardAt(st.Shard), st.ID)
			r.noteParams(st)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *State) beginEpoch(epoch int64) {
	s.epoch, s.staged = epoch, nil
	s.sawID(epoch)
}

func (s *State) foldRecord(rec *subjects.Record) error {
	at := rec.At
	s.lastAt = at
	if rec.Elected != nil {
		s.restored = rec.Elected.Restored
	}
	switch {
	case rec.Elected != nil && rec.Elected.NewInbox:
		s.inbox = 0
	case rec.Inbox != 0:
		s.inbox = rec.Inbox
	case rec.App != nil:
		s.saveApp(rec.App)
	case rec.Saved != nil:
		for _, revision := range rec.Saved {
			s.saveJob(at, revision)
		}
	case rec.Paused != nil:
		return s.foldPause(at, rec.Paused)
	case rec.Declared != nil:
		return each(rec.Declared, among(s.jobs), func(d *subjects.Declared) int64 { return d.Job }, s.declare)
	case rec.Deleted != nil:
		return with(among(s.jobs), rec.Deleted.Job, func(j *jobState) { s.deleteJob(j, rec.Deleted.By) })
	case rec.Fired != nil:
		id := rec.Fired.Run
		return each(rec.Fired.Jobs, among(s.jobs), itself, func(j *jobState, _ *int64) {
			s.fire(at, j, id, rec.Fired.Due)
			id++
		})
	case rec.Passed != nil:
		return each(rec.Passed, among(s.jobs), func(p *subjects.Pass) int64 { return p.Job }, func(j *jobState, p *subjects.Pass) { s.pass(at, j, p) })
	case rec.Opened != nil:
		return each(rec.Opened, among(s.jobs), func(o *subjects.Opening) int64 { return o.Job }, func(j *jobState, o *subjects.Opening) { s.open(at, j, o) })
	case rec.Split != nil:
		return with(s.runs.get, rec.Split.Run, func(r *run) { r.split(rec.Split.Shards, nil, rec.Split.Workers) })
	case rec.Halted != nil:
		return each(rec.Halted, s.runs.get, func(h *subjects.Halt) int64 { return h.Run }, func(r *run, h *subjects.Halt) { s.halt(at, r, *h) })
	case rec.Audit != nil:
		s.audit(rec.Audit)
	case rec.Worker != nil:
		s.noteWorker(rec.Worker)
	default:
		return s.foldAttemptNews(rec)
	}
	return nil
}

func (s *State) foldAttemptNews(rec *subjects.Record) error {
	for i := range rec.Outcomes {
		o := &rec.Outcomes[i]
		if lost := s.lost.byID[o.Attempt]; lost != nil {
			s.showLate(lost, &o.Result)
		} else if err := with(among(s.running), o.Attempt, func(sh *shard) { s.finish(rec.At, sh, o) }); err != nil {
			return err
		}
	}
	return errors.Join(
		s.foldFlows(rec),
		s.foldCalendars(rec),
		each(rec.Progress, among(s.running), func(p *subjects.Progress) int64 { return p.Attempt }, setProgress),
		each(rec.Returned, among(s.running), itself, func(sh *shard, _ *int64) { s.unstart(sh) }),
		each(rec.Found, among(s.lost.byID), itself, func(lost *lostAttempt, _ *int64) { s.find(lost) }),
	)
}

func itself(id *int64) int64 { return *id }

func among[T any](things map[int64]*T) func(int64) *T {
	return func(id int64) *T { return things[id] }
}

// with applies a record to the thing that it names.
func with[T any](find func(int64) *T, id int64, apply func(*T)) error {
	thing := find(id)
	if thing == nil {
		return fmt.Errorf("the journal refers to %T %d, which does not exist at that point", thing, id)
	}
	apply(thing)
	return nil
}

func each[R, T any](records []R, find func(int64) *T, id func(*R) int64, apply func(*T, *R)) error {
	for i := range records {
		if err := with(find, id(&records[i]), func(thing *T) { apply(thing, &records[i]) }); err != nil {
			return err
		}
	}
	return nil
}
