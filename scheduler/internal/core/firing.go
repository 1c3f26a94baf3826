package core

import (
	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

type jobDispatch struct {
	alarm
	behind bool // it is catching up, and its cursor waits for room in the queue
	// crowded says that an edit has left more runs running than the policy allows. None of them
	// starts another attempt until that is over.
	crowded bool
	toAdmit bool
	slow    bool

	schedule schedule.Schedule // nil if it has none
	next     Millis            // the first due time after the cursor; 0 if there is none, or the job is paused

	crew     *crew
	routing  *routing
	calendar *calendarState // nil if its schedule names none
}

// plan compiles the job's schedule and sets its alarm.
func (l *Leader) plan(j *jobState) (err error) {
	j.schedule = nil
	l.linkToCalendar(j)
	if spec := j.definition.Schedule; spec != nil && !j.deleted() {
		j.schedule, err = l.state.compile(*spec, j.anchor, j.pins...)
	}
	l.aim(j)
	return err
}

// replan is plan for a schedule that is known to compile.
func (l *Leader) replan(j *jobState) {
	if err := l.plan(j); err != nil {
		panic(err)
	}
}

func (l *Leader) aim(j *jobState) {
	if j.next = 0; j.later.len > 0 {
		l.markToAdmit(j) // a backfill may have been waiting for this fire
	}
	if j.schedule != nil && j.pause == nil && (j.scheduled == 0 || j.when().FixedDelay == 0) {
		j.next = subjects.At(j.schedule.Next(j.cursor.Time()))
	}
	if j.next == 0 {
		l.alarms.clear(&j.alarm)
	} else {
		l.alarms.set(j, j.next)
	}
}

func (j *jobState) due(now Millis) bool { return j.next != 0 && j.next <= now }

func (j *jobState) ring(l *Leader) {
	if j.due(l.now) {
		l.fireNext(j)
		return
	}
	l.closeGapIfOver(j)
	l.aim(j)
}

// fireDue brings a job up to now, as far as it can be.
func (l *Leader) fireDue(j *jobState) {
	for more := true; more; {
		more = j.due(l.now) && l.fireNext(j)
	}
}

// fireNext deals with the job's next due time. It reports false if that must wait for room in the queue.
func (l *Leader) fireNext(j *jobState) bool {
	if j.next < l.tooLate(j) {
		l.misfire(j, j.next, job.ReasonNoLeader)
	} else if j.crew.starved() {
		l.misfire(j, j.crew.starvedSince, job.ReasonNoWorker)
	}
	switch full := l.queueFull(j); {
	case !j.due(l.now):
	case j.behind && (full || j.wouldDisplace()):
		return false // wakeIfHeld rings again
	case full:
		l.pass(j, j.next, job.Skipped, &job.Reason{Code: job.ReasonQueueFull})
	default:
		l.fire(j)
	}
	j.behind = j.behind && (j.due(l.now) || j.crew.starved())
	l.closeGapIfOver(j)
	return true
}

// jitterRoom is how many times the bound on waiting fires a job may have while its jitter holds them.
const jitterRoom = 100

// queueFull leaves out the fires that are young enough to be waiting only for their jitter.
func (l *Leader) queueFull(j *jobState) bool {
	most, jitter := l.config.MaxWaitingFires, span(j.when().Jitter)
	return len(j.fires) >= most && (jitter == 0 || j.fires[most-1].scheduledAt+jitter <= l.now || len(j.fires) >= most*jitterRoom)
}

func (l *Leader) fire(j *jobState) {
	id, due := l.newID(), j.next
	rec := l.recordLike(sizeOfID, func(rec *subjects.Record) bool {
		return rec.Fired != nil && rec.Fired.Due == due && rec.Fired.Run+int64(len(rec.Fired.Jobs)) == id
	})
	if rec.Fired == nil {
		rec.Fired = &subjects.Fires{Due: due, Run: id}
	}
	rec.Fired.Jobs = append(rec.Fired.Jobs, j.uid())
	r := l.state.fire(l.now, j, id, due)
	l.aim(j)
	l.hold(r)
}

// wakeIfHeld has the job looked at again now that its queue has moved, if it was waiting for that.
func (l *Leader) wakeIfHeld(j *jobState) {
	if j.next != 0 && !j.alarmSet() || j.gap != nil && !j.crew.starved() {
		l.alarms.set(j, l.now)
	}
}

// jitter is how long a fire is held back.
func (r *run) jitter() Millis {
	most := span(r.job.when().Jitter)
	if most <= 0 {
		return 0
	}
	return Millis(scramble(uint64(r.job.uid()), uint64(r.scheduledAt)) % uint64(most))
}
