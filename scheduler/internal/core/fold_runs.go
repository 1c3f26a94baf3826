package core

import (
	"cmp"
	"slices"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func newRun(at Millis, j *jobState, o *subjects.Opening) *run {
	r := &run{
		id: o.Run, job: j, cause: o.Cause, by: o.By, params: o.Params, particulars: o.Particulars,
		createdAt: at, scheduledAt: cmp.Or(o.ScheduledAt, at),
	}
	r.split(max(r.particular().Shards, 1), r.particular().Only, nil)
	return r
}

// split gives the run all of total shards, or only some of them.
func (r *run) split(total int, only []int, workers []string) {
	r.total, r.open = total, cmp.Or(len(only), total)
	r.shards = r.single[:]
	if r.open > 1 {
		r.shards = make([]shard, r.open)
	}
	for i := range r.shards {
		sh := &r.shards[i]
		sh.run, sh.index, sh.status, sh.prefers = r, i, job.Waiting, ""
		if only != nil {
			sh.index = only[i]
		}
		if workers != nil {
			sh.prefers = workers[i]
		}
	}
}

func (s *State) open(at Millis, j *jobState, o *subjects.Opening) *run {
	r := newRun(at, j, o)
	s.addRun(r)
	if b := j.backfill(r.particular().Backfill); b != nil {
		b.Cursor, b.Opened = r.scheduledAt, b.Opened+1
	}
	if o.Key != "" {
		j.app.keys.remember(rememberedKey{Job: j.uid(), Key: o.Key, Run: r.id, At: at})
	}
	return r
}

func (s *State) fire(at Millis, j *jobState, id int64, due Millis) *run {
	j.cursor = max(j.cursor, due)
	return s.open(at, j, &subjects.Opening{Run: id, Cause: job.CauseSchedule, ScheduledAt: due})
}

func (s *State) pass(at Millis, j *jobState, p *subjects.Pass) {
	j.cursor = max(j.cursor, p.Through)
	r := s.runs.get(p.Absorbs)
	if j.gap != nil {
		j.gap.gap = &job.Gap{Through: p.Through.Time(), Count: j.gap.gap.Count + p.Count}
		if r != nil {
			s.removeRun(r)
		}
		return
	}
	if r == nil {
		r = newRun(at, j, &subjects.Opening{Run: p.Run, Cause: job.CauseSchedule, ScheduledAt: p.From})
		s.addRun(r)
	}
	r.countUnstarted(-1)
	r.split(1, nil, nil)
	r.halt = &subjects.Halt{Run: p.Run, Status: p.Status, Reason: p.Reason}
	r.gap = &job.Gap{Through: p.Through.Time(), Count: p.Count}
	j.gap, s.gaps[j.uid()] = r, struct{}{}
}

func (s *State) halt(at Millis, r *run, h subjects.Halt) {
	if r.gap == nil && !r.cancelled() {
		r.halt = &h
	}
	for i := range r.shards {
		sh := &r.shards[i]
		if _, listed := slices.BinarySearch(h.Only, sh.index); sh.status != job.Waiting || h.Only != nil && !listed {
			continue
		}
		sh.status, sh.retryAt = h.Status, 0
		if len(sh.attempts) > 0 && h.Status != job.Cancelled {
			sh.status = sh.last().Status
		}
		r.open--
	}
	s.endIfDone(at, r)
}

func (s *State) endIfDone(at Millis, r *run) {
	if r.open > 0 {
		return
	}
	first, j := r.endedAt == 0, r.job
	r.endedAt = at
	s.removeRun(r)
	s.forgetIfDone(j)

	view := r.view()
	r.countInBackfill(view.Status, 1)
	if view.Status == job.Succeeded {
		j.failures = 0
	}
	if !first {
		s.facts.Amended = append(s.facts.Amended, view)
		return
	}
	s.facts.Ended = append(s.facts.Ended, view)
	if view.Status.Failure() {
		j.failures++
	}
	if r.cause == job.CauseSchedule {
		j.restartDelay(at)
	}
}

func (s *State) addRun(r *run) {
	s.sawID(r.id)
	s.activate(r.job)
	r.ended = false
	s.runs.add(r.id, r)
	s.runsByID.insertByID(r)
	r.job.runs.insertByID(r)
	r.count(1)
	if r.gap != nil {
		r.job.gap, s.gaps[r.job.uid()] = r, struct{}{}
	}
}

func (s *State) removeRun(r *run) {
	s.runs.remove(r.id)
	r.ended = true
	s.runsByID.remove(r)
	r.job.runs.remove(r)
	r.count(-1)
	if r.gap != nil {
		r.job.gap = nil
		delete(s.gaps, r.job.uid())
	}
}

// count adds a live run to its job's and its app's tallies, or takes it off.
func (r *run) count(sign int) {
	if r.cause == job.CauseSchedule {
		r.job.scheduled += sign
	} else {
		r.job.app.submitted += sign
		r.job.app.submittedBytes += int64(sign * weigh(r.params, r.particulars))
	}
	if r.attempts == 0 && r.gap == nil {
		r.countUnstarted(sign)
	}
}

func (r *run) countUnstarted(sign int) {
	j := r.job
	j.unstarted += sign
	j.app.unstarted += sign
	if r.cause != job.CauseSchedule {
		return
	}
	i, _ := slices.BinarySearchFunc(j.fires, r, func(a, b *run) int { return cmp.Compare(a.scheduledAt, b.scheduledAt) })
	if sign > 0 {
		j.fires = slices.Insert(j.fires, i, r)
	} else {
		j.fires = slices.Delete(j.fires, i, i+1)
	}
}

// weigh is at least the JSON size of what a run carries.
func weigh(params []byte, p *subjects.Particulars) int {
	size := len(params)
	if p != nil {
		size += 128 + 2*len(p.Traceparent) + len(p.Input) + len(p.Inherited) + textSize(p.RouteKey) + textSize(p.Workers...) + 6*len(p.Only) + sizeOfFields*len(p.Parents)
	}
	return size
}

// textSize is the most that texts can weigh as JSON, where one byte can become six.
func textSize(texts ...string) (size int) {
	for _, text := range texts {
		size += 6*len(text) + 3
	}
	return size
}
