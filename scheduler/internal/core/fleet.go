package core

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

const maxWorkerIDLength = 160

type workerContact struct {
	known    bool
	beat     *subjects.Heartbeat // nil until it has announced itself
	nameHash uint64
	own      lanePair

	heardAt     Millis
	pingedAt    Millis
	askedAt     Millis // since when a claim is expected of it
	absentSince Millis // since when pings find no subscriber
	silent      bool
	leaving     bool // it has taken itself off the registry

	newestClaim int64
	claim       *subjects.Claim // open
	full        bool            // its last claim got all it asked for, so it claims again by itself
	offers      []waiter
	offered     int // those that are not void
	toCall      bool

	// holder is the stand-in whose turn it is at a shared worker. It is not journalled: the turn is
	// in the claim numbers, and the holder's next claim tells a new leader the rest.
	holder string

	reunited bool
	orphans  []*lostAttempt // lost attempts that it still runs, and must stop
}

func (w *worker) state() job.WorkerState {
	switch {
	case w.beat == nil || w.silent:
		return job.WorkerSilent
	case w.beat.Draining || w.told || w.leaving:
		return job.WorkerDraining
	default:
		return job.WorkerReady
	}
}

func (w *worker) displayName() string {
	if w.beat != nil {
		return w.beat.Name
	}
	return w.name
}

func (a *app) sortedWorkers() []*worker {
	return slices.SortedFunc(maps.Values(a.workers), func(x, y *worker) int {
		return cmp.Or(cmp.Compare(x.displayName(), y.displayName()), cmp.Compare(x.id, y.id))
	})
}

// contact finds or makes the worker that is speaking. It is nil for one that has left, and for an
// address that no worker of ours has.
func (l *Leader) contact(from Address) *worker {
	if w := l.workerAt(from); w != nil {
		return w
	}
	if _, left := l.fleet.left[from]; left {
		return nil
	}
	plain := func(r rune) bool { return r > ' ' && r <= '~' && !strings.ContainsRune(`.*>"\`, r) }
	if job.ValidateName(from.App) != nil || from.Worker == "" || len(from.Worker) > maxWorkerIDLength ||
		strings.ContainsFunc(from.Worker, func(r rune) bool { return !plain(r) }) {
		return nil
	}
	a := l.state.appNamed(from.App)
	if len(a.workers) >= maxWorkersPerApp {
		return nil
	}
	w := a.workerWithID(from.Worker)
	l.watch(w)
	return w
}

func (l *Leader) workerAt(at Address) *worker {
	if a := l.state.apps[at.App]; a != nil {
		return a.workers[at.Worker]
	}
	return nil
}

// Heartbeat takes a worker's entry in the registry, or nil when the worker has deleted it.
// The Leader keeps the heartbeat.
func (l *Leader) Heartbeat(now Millis, from Address, beat *subjects.Heartbeat) {
	l.now = now
	if beat == nil {
		if w := l.workerAt(from); w != nil {
			w.leaving = true
			l.fleetChanged(w)
		}
		return
	}
	w := l.contact(from)
	if w == nil {
		return
	}
	beat.Name = cmp.Or(job.Cut(beat.Name, job.MaxLabelLength), w.id)
	beat.Slots = min(max(beat.Slots, 0), maxSlots)
	slices.Sort(beat.Handlers)
	if old := w.beat; old == nil || w.leaving || old.Draining != beat.Draining || old.Slots != beat.Slots || old.Name != beat.Name ||
		!slices.Equal(old.Handlers, beat.Handlers) || !maps.Equal(old.Labels, beat.Labels) {
		l.fleetChanged(w)
	}
	w.beat, w.nameHash, w.leaving = beat, xxhash.Sum64String(beat.Name), false
	if w.silent || w.newestClaim == 0 {
		// It has just connected. Its claim tells what became of its last trigger and its lost attempts.
		w.askedAt = 0
		l.ping(w)
	}
	l.heard(w)
}

const maxSlots = 1 << 20

// maxWorkersPerApp bounds what a credential can make the leader remember. More are not heard until some have gone.
const maxWorkersPerApp = 10_000

func (l *Leader) heard(w *worker) {
	w.heardAt, w.absentSince = l.now, 0
	if w.silent {
		w.silent = false
		l.fleetChanged(w)
	}
}

func (l *Leader) fleetChanged(w *worker) {
	w.returnOffers()
	w.app.fleetChanged = true
	l.markToServe(w.app)
}

// ask makes a signal a request for a claim.
func (l *Leader) ask(w *worker, signal subjects.Signal) Signal {
	signal.Header, signal.Claim = subjects.Current, true
	w.askedAt, w.pingedAt = cmp.Or(w.askedAt, l.now), l.now
	return to(w, signal)
}

// ping also repeats the orders that the worker has yet to obey.
func (l *Leader) ping(w *worker) {
	signal := subjects.Signal{Drain: w.told && (w.beat == nil || !w.beat.Draining), Stop: l.orphansToStop(w)}
	l.out.AfterCommit = append(l.out.AfterCommit, l.ask(w, signal))
	l.advertise(w)
}

// Drain tells workers to finish and stop, and returns them.
func (l *Leader) Drain(now Millis, req Drain) ([]job.WorkerInfo, error) {
	l.now = now
	var found []*worker
	for _, a := range l.appsNamed(req.App) {
		for _, w := range a.sortedWorkers() {
			if w.beat != nil && (w.id == req.Worker || w.beat.Name == req.Worker) {
				found = append(found, w)
			}
		}
	}
	if len(found) == 0 {
		return nil, job.Refuse(job.ErrNotFound, "no live worker has the name or id %q", req.Worker)
	}
	if first, last := found[0].app, found[len(found)-1].app; first != last {
		return nil, job.Refuse(job.ErrConflict, "apps %s and %s both have a worker %q: name the app", first.spec.Name, last.spec.Name, req.Worker)
	}
	l.audit(req.Audit, job.AuditChange{App: found[0].app.spec.Name, Target: req.Worker})
	infos := make([]job.WorkerInfo, len(found))
	for i, w := range found {
		l.noteWorker(w, subjects.WorkerStateNote{Drain: true})
		l.ping(w)
		infos[i] = w.info()
	}
	return infos, nil
}

func (l *Leader) noteWorker(w *worker, note subjects.WorkerStateNote) {
	note.App, note.ID = w.app.spec.Name, w.id
	l.record(sizeOfFields + maxWorkerIDLength).Worker = &note
	l.state.noteWorker(&note)
	l.fleetChanged(w)
}
