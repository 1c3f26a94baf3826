package core

import (
	"cmp"
	"slices"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func (w *worker) shared() bool { return subjects.IsShared(w.id) }

func turnOf(claim int64) int64 { return claim >> subjects.TurnBits }

func (w *worker) turn() int64 { return turnOf(max(w.lastClaim, w.newestClaim)) }

// vacant reports whether a bid wins. A wrong yes is safe: it only costs the holder its turn.
func (w *worker) vacant() bool {
	return w.silent || w.absentSince != 0 || w.holder == "" && w.beat == nil && len(w.shards) == 0
}

// arbitrate deals with a stand-in's claim as far as turns go, and reports whether it is the holder's.
func (l *Leader) arbitrate(from Address, claim *subjects.Claim) bool {
	if from.Worker == subjects.StandIns {
		l.callRoll(from.App)
		return false
	}
	bid := claim.Number == 0
	if bid {
		delete(l.fleet.left, from) // unlike a process, a shared worker can come back
	}
	w := l.contact(from)
	if w == nil || !w.shared() {
		return w != nil
	}
	w.reunited = true // its holder may itself have reported them lost
	switch turn := turnOf(claim.Number); {
	case bid && w.vacant():
		// The clock keeps turns rising when the worker has been forgotten in between.
		w.newestClaim = max(w.turn()+1, int64(l.now)/1000) << subjects.TurnBits
		w.holder, w.claim, w.askedAt = claim.Holder, nil, l.now
		l.heard(w)
		l.fleetChanged(w)
		l.returnHeld(w)
	case bid, turn < w.turn():
	case turn > w.turn(), w.holder == "":
		w.holder, w.newestClaim = claim.Holder, max(w.newestClaim, turn<<subjects.TurnBits)
		l.tellTurn(w, true)
		return true
	case claim.Holder == w.holder:
		if claim.Inherit {
			l.tellTurn(w, true)
		}
		return true
	}
	l.tellTurn(w, false)
	return false
}

func (l *Leader) tellTurn(w *worker, list bool) {
	turn := &subjects.Turn{Holder: w.holder, First: w.turn() << subjects.TurnBits, Listed: list}
	l.out.AfterCommit = append(l.out.AfterCommit, to(w, subjects.Signal{Header: subjects.Current, Turn: turn}))
	if !list || len(w.shards) == 0 {
		return
	}
	for _, sh := range w.attempts() {
		if sh.claim < turn.First {
			turn.Inherited = append(turn.Inherited, inheritance(sh))
			l.watchAttempt(sh) // so that it learns at once of a stop that its predecessor was told
		}
	}
}

func inheritance(sh *shard) subjects.Work {
	r, spec, attempt := sh.run, sh.run.job.definition.Spec(), sh.last()
	return subjects.Work{
		Job: spec.Name, UID: r.job.uid(), XXLJobID: spec.XXLJobID, Revision: attempt.Revision, Handler: spec.HandlerName(),
		Starts: []subjects.Start{{
			ID: attempt.ID, Run: r.id, ScheduledAt: r.scheduledAt, Retries: attempt.Number - 1,
			Shard: sh.index, Shards: r.total, HandedAt: subjects.At(attempt.StartedAt),
		}},
	}
}

// returnHeld offers again the attempts that the worker has promised never to start.
func (l *Leader) returnHeld(w *worker) {
	if len(w.shards) == 0 {
		return
	}
	for _, sh := range w.attempts() {
		if progress := sh.last().Progress; progress != nil && progress.Held {
			l.unstart(sh)
		}
	}
}

// advertise asks for a stand-in, if the worker is shared and does not answer.
func (l *Leader) advertise(w *worker) {
	if (w.silent || w.absentSince != 0) && w.shared() {
		signal := to(w, subjects.Signal{Header: subjects.Current, Vacant: w.id})
		signal.Worker = subjects.StandIns
		l.out.AfterCommit = append(l.out.AfterCommit, signal)
	}
}

// callRoll spares a stand-in that has just started the wait for the next pings.
func (l *Leader) callRoll(app string) {
	for _, w := range l.fleet.workers {
		if w.shared() && w.app.spec.Name == app {
			l.ping(w)
		}
	}
}

// relieve deals with a stand-in's goodbye, which counts only in its own turn.
func (l *Leader) relieve(from Address, goodbye *subjects.Goodbye) {
	w := l.workerAt(from)
	if w == nil || turnOf(goodbye.Accepted) < w.turn() {
		return
	}
	w.claim = nil
	if l.takeBack(w, goodbye.Accepted); goodbye.Handover {
		w.askedAt, w.absentSince = l.now, l.now
		l.advertise(w)
	} else {
		l.giveUp(w, true)
	}
}

// takeRelayed takes a result from a stand-in that need not be the holder, which may still be copying the log.
func (l *Leader) takeRelayed(app string, result subjects.Result) {
	result.LogChunks = subjects.Uncounted
	if sh := l.state.running[result.Attempt]; sh != nil && sh.on.shared() && sh.on.app.spec.Name == app {
		// As on any worker, an attempt that was told to stop ends as it was told.
		// A success with no time may be old, so a timeout does not undo it.
		overdue := sh.expires != 0 && (result.EndedAt >= sh.expires || result.Status != "" && l.now >= sh.expires)
		if sh.run.cancelled() {
			result.Status = job.Cancelled
		} else if overdue {
			result.Status = job.TimedOut
		}
		result.StartedAt, result.EndedAt = subjects.At(sh.last().StartedAt), cmp.Or(result.EndedAt, l.now)
		l.tellEnded(sh.on, result.Attempt)
		l.finish(sh, l.tidy(result))
	} else if lost := l.state.lost.byID[result.Attempt]; lost != nil && subjects.IsShared(lost.worker) && lost.address().App == app {
		result.StartedAt, result.EndedAt = subjects.At(lost.attempt().StartedAt), cmp.Or(result.EndedAt, l.now)
		l.takeLate(lost, l.tidy(result))
	}
}

func (l *Leader) tellEnded(w *worker, attempt int64) {
	at := slices.IndexFunc(l.out.AfterCommit, func(s Signal) bool {
		return s.Ended != nil && s.Address == w.address() && len(s.Ended) < maxStopsPerSignal
	})
	if at < 0 {
		at, l.out.AfterCommit = len(l.out.AfterCommit), append(l.out.AfterCommit, to(w, subjects.Signal{Header: subjects.Current}))
	}
	ended := &l.out.AfterCommit[at].Ended
	*ended = append(*ended, attempt)
}

// takeUnusual takes a result that is relayed, or that says that the attempt never started or is
// lost. It reports false for any other.
func (l *Leader) takeUnusual(from Address, result *subjects.Result) bool {
	if from.Worker == subjects.StandIns {
		l.takeRelayed(from.App, *result)
		return true
	}
	if !result.Unstarted && (result.Status != job.Lost || !subjects.IsShared(from.Worker)) {
		return false
	}
	sh, lost := l.state.running[result.Attempt], l.state.lost.byID[result.Attempt]
	switch own := sh != nil && sh.on.address() == from; {
	case own && result.Unstarted:
		l.unstart(sh)
	case own:
		loss := l.tidy(*result)
		loss.Status = job.Lost
		l.finish(sh, loss)
	case result.Unstarted && lost != nil && lost.address() == from:
		l.disown([]*lostAttempt{lost}, 0)
	}
	return true
}
