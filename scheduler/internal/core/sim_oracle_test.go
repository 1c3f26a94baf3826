package core_test

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// oracle checks the promises against every message of the journal and every start of a handler.
// It keeps books of its own, and shares no logic with the core. Only history comes from a real fold.
type oracle struct {
	*world
	state   *core.State
	history map[int64]*job.Run

	staged   []subjects.Record
	epoch    int64
	jobs     map[int64]*seenJob
	runs     map[int64]*seenRun
	attempts map[int64]*seenAttempt
	fence    int64
	calendar *job.Calendar

	witness    []*execution
	backfilled map[[2]int64]bool  // by backfill and due time
	fires      map[[2]int64]int64 // the run that handlers saw, by job and due time
}

type seenJob struct {
	revision        *job.Revision
	schedule        job.Schedule
	paused, deleted bool
	period          millis // 0 unless its schedule is "*/N * * * * *"
	cursor          millis
	due             int64 // how many due times it has accounted for
}

type seenRun struct {
	job                            *seenJob
	automatic, cancelled, absorbed bool
}

type seenAttempt struct {
	run                    int64
	worker                 core.Address
	alone                  bool // the overlap policy forbade company when it was handed out
	returned, lost, marked bool
	execution              *execution
}

func newOracle(w *world) *oracle {
	return &oracle{
		world: w, state: core.NewState(), history: map[int64]*job.Run{}, jobs: map[int64]*seenJob{},
		runs: map[int64]*seenRun{}, attempts: map[int64]*seenAttempt{}, fires: map[[2]int64]int64{},
		backfilled: map[[2]int64]bool{},
	}
}

func (o *oracle) read(message stored) {
	entry := decode[subjects.Entry](o.world, message.data)
	o.check(entry.Epoch >= o.epoch, "a replaced leader wrote to the journal")
	if entry.Epoch != o.epoch {
		o.epoch, o.staged = entry.Epoch, nil
	}
	if o.staged = append(o.staged, entry.Records...); !entry.More {
		for i := range o.staged {
			o.readRecord(&o.staged[i])
		}
		o.staged = nil
	}
	for _, t := range entry.Triggers {
		o.readTrigger(core.Address{App: t.App, Worker: t.Worker}, t)
	}
	o.fold(o.state, message)
	facts := o.state.TakeFacts()
	for _, run := range facts.Ended {
		o.check(o.history[run.ID] == nil, "run %d ended twice", run.ID)
	}
	for _, run := range slices.Concat(facts.Ended, facts.Amended) {
		o.check(run.Status.Ended() && (run.Status == job.Succeeded || run.Reason.String() != ""), "run %d is %s and does not say why", run.ID, run.Status)
		o.history[run.ID] = run
	}
}

func (o *oracle) readRecord(rec *subjects.Record) {
	for _, revision := range rec.Saved {
		o.readRevision(rec.At, revision)
	}
	for _, replan := range rec.Replanned {
		j := o.jobs[replan.Job]
		if !j.paused {
			o.checkCalendar(j, replan.Cursor+1, false)
		}
		j.cursor = max(j.cursor, replan.Cursor)
	}
	if c := rec.Calendar; c != nil && c.Saved != nil {
		o.calendar = c.Saved.Spec
	}
	if p := rec.Paused; p != nil {
		for _, uid := range append([]int64{p.Job}, p.Also...) {
			j := o.jobs[uid]
			o.checkCaughtUp(j, rec.At)
			if j.paused = p.Pause != nil; !j.paused {
				j.cursor = max(j.cursor, rec.At)
			}
		}
	}
	if d := rec.Deleted; d != nil {
		o.checkCaughtUp(o.jobs[d.Job], rec.At)
		o.jobs[d.Job].deleted = true
	}
	for i := 0; rec.Fired != nil && i < len(rec.Fired.Jobs); i++ {
		j := o.jobs[rec.Fired.Jobs[i]]
		o.checkCalendar(j, rec.Fired.Due, true)
		o.account(j, rec.At, rec.Fired.Due, rec.Fired.Due, 1)
		o.open(rec.Fired.Run+int64(i), j, true)
	}
	for _, p := range rec.Passed {
		if p.Absorbs == 0 {
			o.checkCalendar(o.jobs[p.Job], p.From, false)
			o.account(o.jobs[p.Job], rec.At, p.From, p.Through, p.Count)
		} else if p.Absorbs != p.Run {
			o.runs[p.Absorbs].absorbed = true
		}
	}
	for _, opening := range rec.Opened {
		o.readStep(&opening)
		o.open(opening.Run, o.jobs[opening.Job], opening.Cause == job.CauseParent)
	}
	for _, h := range rec.Halted {
		if h.Status == job.Cancelled {
			o.runs[h.Run].cancelled = true
		}
	}
	for _, attempt := range rec.MarkedAttempts {
		o.attempts[attempt.ID].marked = true
	}
	o.readAttemptNews(rec)
}

func (o *oracle) readAttemptNews(rec *subjects.Record) {
	for _, id := range rec.Returned {
		o.attempts[id].returned = true
		o.check(o.attempts[id].execution == nil, "promise 3: attempt %d ran, and was offered again for free", id)
	}
	for _, outcome := range rec.Outcomes {
		if a := o.attempts[outcome.Attempt]; outcome.Status == job.Lost {
			a.lost = true
			w := o.workers[slices.IndexFunc(o.workers, func(w *simWorker) bool { return w.address == a.worker })]
			o.check(w.troubledAt > min(o.now, rec.At)-60_000, "promise 5: attempt %d was called lost, and its worker was there", outcome.Attempt)
		}
	}
}

func (o *oracle) readRevision(at millis, revision *job.Revision) {
	j := o.jobs[revision.UID]
	if j == nil {
		j = &seenJob{cursor: at}
		o.jobs[revision.UID] = j
	} else {
		o.check(revision.Number == j.revision.Number+1, "revision %d follows %d", revision.Number, j.revision.Number)
	}
	var schedule job.Schedule
	if revision.Spec.Schedule != nil {
		schedule = *revision.Spec.Schedule
	}
	if schedule.Jitter = 0; schedule != j.schedule {
		o.checkCaughtUp(j, at)
		j.cursor = max(j.cursor, at)
		if _, err := fmt.Sscanf(schedule.Cron, "*/%d * * * * *", &j.period); err == nil && schedule.Calendar == "" && schedule.Start.IsZero() && schedule.End.IsZero() {
			j.period *= 1000
		} else {
			j.period = 0
		}
	}
	j.revision, j.schedule = revision, schedule
}

func (j *seenJob) next() millis { return (j.cursor/j.period + 1) * j.period }

func (o *oracle) checkCaughtUp(j *seenJob, at millis) {
	o.check(j.period == 0 || j.paused || j.next() > at, "promise 2: a due time of %v was dropped", j.revision)
}

func (o *oracle) account(j *seenJob, at, from, through millis, count int64) {
	o.check(!j.paused && !j.deleted, "promise 7: %s came due while paused or deleted", j.revision.Spec.Name)
	o.check(from > j.cursor, "promise 1: %s came due twice at %s", j.revision.Spec.Name, from.Time())
	o.check(through <= at, "%s fired early", j.revision.Spec.Name)
	if j.period != 0 {
		o.check(from == j.next() && count == int64((through-from)/j.period)+1, "promise 2: %s went from %d to %d due times from %d", j.revision.Spec.Name, j.cursor, count, from)
	}
	j.cursor = through
	j.due += count
}

func (o *oracle) open(id int64, j *seenJob, automatic bool) {
	o.check(o.runs[id] == nil, "run id %d was used twice", id)
	o.runs[id] = &seenRun{job: j, automatic: automatic}
}

func (o *oracle) readTrigger(to core.Address, t *subjects.Trigger) {
	highest := o.fence
	for _, work := range t.Work {
		for _, start := range work.Starts {
			r := o.runs[start.Run]
			o.check(r != nil, "run %d was never opened", start.Run)
			spec := r.job.revision.Spec
			o.check(start.ID > o.fence && o.attempts[start.ID] == nil, "promise 6: fencing number %d does not rise", start.ID)
			o.check(!r.cancelled && !r.job.deleted && (!r.job.paused || !r.automatic), "promise 7: run %d was handed out against a cancel, a delete or a pause", start.Run)
			o.check(work.Revision == r.job.revision.Number, "promise 7: run %d was handed out against an edit", start.Run)
			o.check(spec.App == to.App, "promise 8: run %d went to another app", start.Run)
			o.check(start.Retries == 0 || spec.Retry != nil, "promise 3: run %d is repeated without a retry policy", start.Run)
			o.attempts[start.ID] = &seenAttempt{run: start.Run, worker: to, alone: spec.Overlap != job.OverlapAllow}
			highest = max(highest, start.ID)
		}
	}
	o.fence = highest
}

func (o *oracle) began(e *execution) {
	a := o.attempts[e.ID]
	o.check(a != nil, "attempt %d started, and is not in the journal", e.ID)
	o.check(a.execution == nil && !a.returned, "promise 3: attempt %d started twice, or after it was taken back", e.ID)
	a.execution = e
	o.checkPlaceholder(e)
	if fire := [2]int64{e.work.UID, int64(e.ScheduledAt)}; e.Fire {
		o.fires[fire] = cmp.Or(o.fires[fire], e.Run)
		o.check(o.fires[fire] == e.Run, "promise 1: %s ran twice for %s", e.work.Job, e.ScheduledAt.Time())
	}
	for _, w := range o.workers {
		for _, other := range w.running {
			if other.end != 0 || other.work.UID != e.work.UID || other.ID > e.ID || a.lost || o.attempts[other.ID].lost {
				continue
			}
			o.check(other.Run != e.Run || other.Shard != e.Shard, "promise 3: a shard of run %d runs twice at once", e.Run)
			o.check(other.Run == e.Run || !a.alone, "promise 6: runs %d and %d of %s overlap", other.Run, e.Run, e.work.Job)
		}
	}
	o.witness = append(o.witness, e)
}

// checkAtRest compares history with the witness, once every run has had time to end.
func (o *oracle) checkAtRest() {
	accounted := map[int64]int64{}
	o.checkSteps()
	for _, run := range o.history {
		switch {
		case run.Gap != nil:
			accounted[run.JobUID] += run.Gap.Count
		case run.Cause == job.CauseSchedule:
			accounted[run.JobUID]++
		}
		for _, attempt := range run.Attempts {
			o.check(attempt.Status == job.Lost || o.attempts[attempt.ID].execution != nil, "attempt %d is %s and never ran", attempt.ID, attempt.Status)
		}
	}
	for id, r := range o.runs {
		o.check(r.absorbed || o.history[id] != nil, "run %d never ended", id)
	}
	for uid, j := range o.jobs {
		o.check(accounted[uid] == j.due, "promise 2: history accounts for %d of the %d due times of %s", accounted[uid], j.due, j.revision.Spec.Name)
	}
	for _, e := range o.witness {
		attempts := o.history[e.Run].Attempts
		i := slices.IndexFunc(attempts, func(a job.Attempt) bool { return a.ID == e.ID })
		o.check(i >= 0, "attempt %d ran, and is not in history", e.ID)
		if a := attempts[i]; e.reported && (a.Status != job.Lost || !o.attempts[e.ID].marked) {
			o.check(cmp.Or(a.LateStatus, a.Status) == cmp.Or(e.result.Status, job.Succeeded) && subjects.At(a.StartedAt) == e.began && subjects.At(a.EndedAt) == e.end,
				"promise 5: attempt %d reported %+v, and history has %+v", e.ID, e.result, a)
		} else {
			o.check(a.Status == job.Lost, "promise 3: attempt %d never reported, and is %s", e.ID, a.Status)
		}
	}
}
