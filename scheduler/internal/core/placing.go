package core

import (
	"slices"
	"time"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// A waiting shard of an admitted run is in one of three places: under its alarm until its retry is
// due, in a lane, or offered to a worker that has yet to claim it.
type shardDispatch struct {
	alarm           // its retry while it waits; its timeout, or the next request to stop, while it runs
	lane      *lane // also while it is offered
	offeredTo *worker
	ticket    int64
	slow      bool // counted in app.slowBusy
}

// release makes an admitted run's waiting shards available.
func (l *Leader) release(r *run) {
	l.split(r)
	for i := range r.shards {
		if sh := &r.shards[i]; sh.status == job.Waiting {
			l.releaseShard(sh)
		}
	}
}

func (l *Leader) releaseShard(sh *shard) {
	if sh.retryAt > l.now {
		l.alarms.set(sh, sh.retryAt)
		return
	}
	j := sh.run.job
	j.turn = max(j.turn, j.app.turn) + 1
	next := waiter{priority: j.pattern().Priority, turn: j.turn, shard: sh}
	if sh.run.backfilling() {
		next.priority -= 2*job.MaxPriority + 1 // below every live run
	}
	l.place(next)
}

// canSplit reports whether the run's shards still follow its job and the fleet.
func (r *run) canSplit() bool { return r.attempts == 0 && r.particular().Shards == 0 }

func (l *Leader) split(r *run) {
	if !r.canSplit() {
		return
	}
	spec := r.job.pattern()
	split := subjects.Split{Run: r.id, Shards: max(spec.Shards, 1)}
	if spec.Route == job.RouteBroadcast {
		workers := l.crewOf(r).workers
		for _, w := range workers[:min(len(workers), maxBroadcast)] {
			split.Workers = append(split.Workers, w.id)
		}
		split.Shards = max(len(split.Workers), 1)
	}
	same := split.Shards == r.total
	for i := 0; same && i < r.total; i++ {
		same = split.Workers == nil && r.shards[i].prefers == "" || split.Workers != nil && r.shards[i].prefers == split.Workers[i]
	}
	if !same {
		l.record(sizeOfFields + (maxWorkerIDLength+3)*len(split.Workers)).Split = new(split)
		r.split(split.Shards, nil, split.Workers)
	}
}

// maxBroadcast keeps a Split within one message.
const maxBroadcast = 5000

// place puts a shard into the lane that its route chooses.
func (l *Leader) place(w waiter) {
	w.ticket = l.ticket()
	l.laneFor(w.shard).push(w)
	l.markToServe(w.shard.run.job.app)
}

func (l *Leader) laneFor(sh *shard) *lane {
	j, c := sh.run.job, l.crewOf(sh.run)
	route := j.pattern().Route
	if route == "" || route == job.RoutePool {
		return c.pool.of(sh.run)
	}
	if c.starved() || l.fleet.settling {
		j.app.unrouted.app, j.app.unrouted.routed = j.app, true
		return &j.app.unrouted
	}
	switch w := pick(sh, c.workers); {
	case w != nil:
		return w.own.of(sh.run)
	case route == job.RouteBusyover:
		return &j.routing.parked
	default:
		return c.pool.of(sh.run)
	}
}

// withdraw takes a waiting shard from wherever it is.
func (l *Leader) withdraw(sh *shard) {
	l.alarms.clear(&sh.alarm)
	ln := sh.lane
	if ln == nil {
		return
	}
	sh.lane, sh.ticket = nil, 0
	if sh.offeredTo == nil {
		ln.forget()
	} else {
		sh.unoffer()
		l.markToServe(ln.app)
	}
	l.markIfParked(sh.run.job)
}

func (l *Leader) withdrawWaiting(r *run) {
	for i := 0; r.open > r.running && i < len(r.shards); i++ {
		if sh := &r.shards[i]; sh.status == job.Waiting {
			l.withdraw(sh)
		}
	}
}

// reroute asks the routes again about every shard that one has placed. Each keeps its turn.
func (l *Leader) reroute(a *app) {
	var waiters []waiter
	for _, ln := range a.lanes {
		for ln.routed && ln.live > 0 {
			waiters = append(waiters, ln.pop())
			waiters[len(waiters)-1].shard.lane = nil
		}
	}
	slices.SortFunc(waiters, func(x, y waiter) int { return int(x.ticket - y.ticket) })
	for _, w := range waiters {
		switch r := w.shard.run; {
		case w.void():
		case r.job.pattern().Route == job.RouteBroadcast && r.canSplit():
			for i := range r.shards {
				l.withdraw(&r.shards[i])
				r.shards[i].ticket = 0
			}
			l.release(r)
		default:
			l.place(w)
		}
	}
}

func (l *Leader) markIfParked(j *jobState) {
	if j.routing != nil && j.routing.parked.live > 0 {
		l.markToAdmit(j)
	}
}

// unpark gives a busyover job's waiting shards to the workers that have finished with it.
func (l *Leader) unpark(j *jobState) {
	for rt := j.routing; rt != nil && rt.parked.live > 0; {
		if rt.firstIdle(l.crewOf(rt.parked.head().shard.run).workers) == nil {
			return
		}
		w := rt.parked.pop()
		w.shard.lane = nil
		l.place(w)
	}
}

// slowAfter divides fast jobs from slow ones.
const slowAfter = Millis(10 * time.Second / time.Millisecond)

// classify reports whether the job has turned from fast to slow, or back. A deleted job counts as slow,
// so that no slot is kept for it.
func (j *jobState) classify() (changed bool) {
	slow := j.deleted() || span(j.pattern().Timeout) > slowAfter || j.usual > slowAfter
	if slow == j.slow {
		return false
	}
	if j.slow = slow; slow {
		j.app.fastJobs--
	} else {
		j.app.fastJobs++
	}
	return true
}
