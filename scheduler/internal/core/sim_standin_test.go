package core_test

import (
	"fmt"
	"slices"
	"time"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// standIn is the process that speaks for a shared simWorker. The worker's executions outlive it.
type standIn struct {
	holder     string // empty for a worker that is not shared
	first      int64  // 0 while it bids
	inherit    bool
	inherited  []int64
	generation int
}

// shared is an option of startWorker.
func shared(w *simWorker) {
	w.address.Worker = subjects.SharedPrefix + w.address.Worker
	w.replaceStandIn()
}

func (w *simWorker) bidding() bool { return w.holder != "" && w.first == 0 }

// replaceStandIn kills the stand-in, and starts one that knows nothing. The old one's messages may still be on their way.
func (w *simWorker) replaceStandIn() {
	w.standIn = standIn{holder: fmt.Sprint("stand-in-", w.generation), generation: w.generation + 1}
	w.claim, w.claims, w.accepted, w.owed, w.hungry, w.scripts = nil, 0, 0, false, false, nil
	w.troubledAt = max(w.troubledAt, w.now+120_000) // a trigger for the old one goes astray, and nobody can say so
	w.keepBidding(w.holder)
}

func (w *simWorker) keepBidding(holder string) {
	w.in(1, func() {
		w.do(func() {
			if w.holder == holder && w.bidding() {
				w.post(subjects.Claim{Holder: holder})
				w.in(claimWait, func() { w.keepBidding(holder) })
			}
		})
	})
}

func (w *simWorker) post(claim subjects.Claim) {
	claim.Header = subjects.Current
	if data := w.encode(claim); w.connected() {
		w.hear(func(n *node) { n.leader.Claim(n.clock(), w.address, decode[subjects.Claim](w.world, data)) })
	}
}

// takeTurn reports whether the stand-in holds the worker.
func (w *simWorker) takeTurn(turn *subjects.Turn) bool {
	switch {
	case turn == nil || turn.First < w.first:
	case w.bidding():
		if turn.Holder == w.holder {
			w.first, w.claims, w.accepted, w.owed, w.inherit = turn.First, turn.First, turn.First, true, true
			w.announce()
		}
	case turn.First > w.first || turn.Holder != w.holder && turn.Holder != "":
		w.replaceStandIn()
	case turn.Listed:
		w.inherit = false
		for _, work := range turn.Inherited {
			w.follow(work.Starts[0])
		}
	}
	return !w.bidding()
}

// follow reports an inherited attempt as lost if the machine has never had it.
func (w *simWorker) follow(start subjects.Start) {
	if w.inherited = append(w.inherited, start.ID); w.oracle.attempts[start.ID].execution == nil {
		w.troubledAt = max(w.troubledAt, w.now+120_000)
		w.unsent = append(w.unsent, &execution{result: subjects.Result{Attempt: start.ID, Status: job.Lost}})
	}
}

// hand has a report stored, from any id of app a.
func (r *rig) hand(from string, report subjects.Report) {
	report.Header = subjects.Current
	r.inbox = append(r.inbox, stored{from: core.Address{App: "a", Worker: from}, data: r.encode(report)})
	r.hear((*node).readInbox)
	r.advance(100 * time.Millisecond)
}

// forget makes a worker drop an execution without a word.
func (w *simWorker) forget(e *execution) {
	e.end, w.running = w.now, slices.DeleteFunc(w.running, func(other *execution) bool { return other == e })
}
