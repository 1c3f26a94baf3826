package core

import (
	"maps"
	"slices"

	"github.com/jetjob/jetjob/subjects"
)

// fleetWatch finds the workers that do not answer, and those that are gone.
type fleetWatch struct {
	workers []*worker
	// left holds those that have said goodbye, until their last heartbeats and claims must have arrived.
	left        map[Address]Millis
	sweepAt     Millis
	inboxReadAt Millis
	settling    bool
	settledAt   Millis
}

func (l *Leader) watchFleet() {
	l.fleet = fleetWatch{left: map[Address]Millis{}, sweepAt: l.now, inboxReadAt: l.now, settling: true, settledAt: l.after(l.config.Settle)}
	for _, a := range l.state.sortedApps() {
		for _, w := range a.sortedWorkers() {
			l.watch(w)
		}
	}
}

func (l *Leader) watch(w *worker) {
	if !w.known {
		w.known, w.heardAt = true, l.now
		w.own.init(w.app, []*worker{w}, true)
		l.fleet.workers = append(l.fleet.workers, w)
	}
}

func (l *Leader) sweepFleet() {
	f, every := &l.fleet, subjects.Span(l.config.AnswerWithin)/4
	setBack := l.now+every < f.sweepAt
	if l.now < f.sweepAt && !setBack {
		return
	}
	f.sweepAt = l.now + every
	if f.settling && (l.now >= f.settledAt || setBack) {
		f.settling = false
		for _, a := range l.state.sortedApps() {
			a.fleetChanged = true
			l.markToServe(a)
		}
	}
	for _, w := range f.workers {
		if setBack {
			w.askedAt, w.pingedAt = 0, 0
		}
		if w.askedAt != 0 && w.askedAt <= l.after(-l.config.AnswerWithin) {
			l.passOver(w)
		}
		overdue := w.askedAt != 0 && !w.silent && max(w.askedAt, w.pingedAt) <= l.now-every
		if overdue || w.pingedAt <= l.after(-l.config.PingEvery) {
			l.ping(w)
		}
	}
}

// passOver stops giving work to a worker until it is heard again.
func (l *Leader) passOver(w *worker) {
	if !w.silent {
		w.silent = true
		l.fleetChanged(w)
		l.advertise(w)
	}
}

// Absent takes the news that a signal found nobody listening for the worker.
func (l *Leader) Absent(now Millis, at Address) {
	l.now = now
	w := l.workerAt(at)
	if w == nil || w.askedAt == 0 { // it has been heard since
		return
	}
	if w.absentSince == 0 {
		w.absentSince = now
	}
	if w.shared() {
		l.advertise(w) // and it keeps its place in routes, if another stand-in answers in time
	} else if !l.fleet.settling {
		l.passOver(w)
	}
}

// InboxRead says that every report stored before asOf has been passed to Report. Only here is a
// worker given up, so none of its results can be waiting. As it takes a round trip to the store, it
// also proves that the leader could hear; after a stretch without one, every worker's clock starts again.
func (l *Leader) InboxRead(now, asOf Millis) {
	l.now = now
	f := &l.fleet
	deaf := asOf < f.inboxReadAt || asOf > f.inboxReadAt+subjects.Span(l.config.InboxEvery+2*l.config.AnswerWithin)
	f.inboxReadAt = asOf
	for _, w := range slices.Clone(f.workers) {
		if deaf {
			w.heardAt, w.absentSince = now, 0
		}
		absent := !w.shared() && w.absentSince != 0 && w.absentSince+subjects.Span(l.config.AbsentFor) <= asOf
		if absent || w.heardAt+subjects.Span(l.config.SilentFor) <= asOf || w.leaving && len(w.shards) == 0 {
			l.giveUp(w, false)
		}
	}
	maps.DeleteFunc(f.left, func(_ Address, at Millis) bool { return at < l.after(-l.config.SilentFor) })
	for name, a := range l.state.apps {
		if a.dropIdleCrews(); !a.declared && len(a.workers) == 0 {
			delete(l.state.apps, name)
		}
	}
}

// giveUp forgets a worker. What it was running is lost.
func (l *Leader) giveUp(w *worker, saidGoodbye bool) {
	w.silent, w.claim = true, nil
	l.returnHeld(w)
	for _, sh := range w.attempts() {
		l.finish(sh, sh.loss(l.now))
	}
	l.noteWorker(w, subjects.WorkerStateNote{Gone: true, Left: saidGoodbye})
	if saidGoodbye {
		l.fleet.left[w.address()] = l.now
	}
	l.fleet.workers = slices.DeleteFunc(l.fleet.workers, func(other *worker) bool { return other == w })
	l.out.Departed = append(l.out.Departed, w.address())
}
