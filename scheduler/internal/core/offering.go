package core

import (
	"slices"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

type appDispatch struct {
	ready        []*worker // by name
	slots        int       // of those
	fleetChanged bool
	crews        map[string]*crew

	lanes    []*lane // those that may have shards
	unrouted lane    // shards whose route has no worker to choose from
	turn     int64   // the latest that has been served

	offered  int
	slowBusy int // slots that slow jobs run in, or have been offered
	fastJobs int

	toServe bool
	toCall  []*worker // that have a claim open, or new offers
}

func (l *Leader) markToServe(a *app) {
	if !a.toServe {
		a.toServe = true
		l.toServe = append(l.toServe, a)
	}
}

func (w *worker) markToCall() {
	if !w.toCall {
		w.toCall = true
		w.app.toCall = append(w.app.toCall, w)
	}
}

func (l *Leader) serveAll(out *Output) {
	for _, a := range l.toServe {
		a.toServe = false
		l.serve(a, out)
	}
	l.toServe = l.toServe[:0]
}

// serve offers the app's waiting shards to workers with room, answers open claims with what was
// offered, and nudges the other workers that have offers. An offer is only a plan: it is not
// stored, and a worker that never claims it has cost nothing but the wait.
func (l *Leader) serve(a *app, out *Output) {
	for _, w := range a.toCall {
		if w.claim != nil && w.offered > w.claim.Free {
			w.returnOffers() // it has less room than we thought
		}
	}
	a.offer()
	for _, w := range a.toCall {
		w.toCall = false
		if w.claim != nil {
			l.answer(w, out)
		} else if w.offered > 0 && w.askedAt == 0 {
			out.Nudges = append(out.Nudges, l.ask(w, subjects.Signal{}))
		}
	}
	clear(a.toCall)
	a.toCall = a.toCall[:0]
}

func (a *app) offer() {
	var open minHeap[*lane]
	a.lanes = slices.DeleteFunc(a.lanes, func(ln *lane) bool {
		if ln.listed = ln.live > 0; ln.listed && len(ln.workers) > 0 {
			ln.vacancies = ln.vacancies[:0]
			open.push(ln)
		}
		return !ln.listed
	})
	for len(open) > 0 && !a.atLimit() {
		ln := open[0]
		w := ln.roomiest()
		if w == nil || ln.slow && a.onlyReserveLeft() {
			open.removeAt(0)
			continue
		}
		if w.offer(ln.pop()); ln.live == 0 {
			open.removeAt(0)
		} else {
			open.fix(0)
		}
	}
}

func (a *app) atLimit() bool {
	return a.spec.MaxRunning > 0 && a.running+a.offered >= a.spec.MaxRunning
}

// onlyReserveLeft reports whether slow jobs have all the slots that they may: all but a tenth, if
// the app has fast jobs to keep those for.
func (a *app) onlyReserveLeft() bool {
	slots := a.slots
	if a.spec.MaxRunning > 0 {
		slots = min(slots, a.spec.MaxRunning)
	}
	return a.fastJobs > 0 && slots > 1 && a.slowBusy >= slots-max(slots/10, 1)
}

// room is how many more shards the worker can be offered.
func (w *worker) room() int {
	switch {
	case w.state() != job.WorkerReady:
		return 0
	case w.claim != nil:
		return w.claim.Free - w.offered
	case w.full:
		return 0
	default:
		return w.beat.Slots - len(w.shards) - w.offered
	}
}

func (w *worker) offer(next waiter) {
	sh := next.shard
	sh.offeredTo = w
	sh.countSlow(sh.lane.slow)
	w.offers = append(w.offers, next)
	w.offered++
	w.app.offered++
	w.app.turn = max(w.app.turn, next.turn)
	w.markToCall()
}

func (sh *shard) unoffer() {
	sh.offeredTo.offered--
	sh.offeredTo.app.offered--
	sh.offeredTo = nil
	sh.countSlow(false)
}

func (sh *shard) countSlow(slow bool) {
	a := sh.run.job.app
	if sh.slow {
		a.slowBusy--
	}
	if sh.slow = slow; slow {
		a.slowBusy++
	}
}

// returnOffers puts what the worker was offered back where it came from.
func (w *worker) returnOffers() {
	for _, offer := range w.offers {
		if !offer.void() {
			offer.shard.unoffer()
			offer.shard.lane.push(offer)
		}
	}
	w.offers = nil
}
