package core_test

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
)

// node drives a core.Leader as the engine does. Any node may campaign at any time, as if the lease
// had failed, so only the fence keeps leaders apart.
type node struct {
	*world
	process
	name string
	skew millis

	leader    *core.Leader // nil while it does not lead
	open      bool         // its epoch has been stored
	position  int
	passed    int // reports
	inFlight  bool
	waiting   []func()
	tickAt    millis
	heldUntil millis // the next commit, for a claim
}

func (n *node) clock() millis { return n.now + n.skew }

func (n *node) campaign() {
	leader, err := core.NewLeader(n.recoverState(), n.config, n.name, uint64(len(n.inbox)), n.clock())
	n.must(err)
	n.leader, n.open, n.position, n.passed, n.inFlight, n.tickAt = leader, false, len(n.journal), int(leader.Inbox()), false, 0
	n.waiting = []func(){func() {
		n.open = true
		n.do(leader, func() {
			for _, from := range slices.SortedFunc(maps.Keys(n.registry), func(a, b core.Address) int { return cmp.Compare(a.Worker, b.Worker) }) {
				if entry := n.registry[from]; n.now-entry.at < subjects.Span(subjects.HeartbeatTTL) {
					leader.Heartbeat(n.clock(), from, decode[subjects.Heartbeat](n.world, entry.data))
				}
			}
		})
		n.checkInbox(leader)
	}}
	n.do(leader, func() {})
}

func (n *node) crash() { n.leader, n.open, n.heldUntil = nil, false, 0 }

// do runs an event on the loop of a term, unless that is over.
func (n *node) do(term *core.Leader, event func()) {
	n.when(n.world, func() {
		if n.leader != term || term == nil {
			return
		}
		term.Tick(n.clock())
		event()
		if !n.inFlight && !n.awaitsClaim(term) && (!term.Idle() || len(n.waiting) > 0) {
			n.commit(term)
		}
		if at := max(term.NextTick()-n.skew, n.now+1); n.tickAt <= n.now || at < n.tickAt {
			at = min(at, n.now+500)
			n.tickAt = at
			n.in(at-n.now, func() {
				if n.tickAt == at {
					n.do(term, func() {})
				}
			})
		}
	})
}

func (n *node) awaitsClaim(term *core.Leader) bool {
	if n.heldUntil != 0 && (term.Claimed() || n.now >= n.heldUntil) {
		n.heldUntil = 0
	} else if n.heldUntil == 0 {
		if nudges := term.Nudge(n.clock()); len(nudges) > 0 {
			n.signal(term, nudges)
			n.heldUntil = n.now + holdForClaim
			n.in(holdForClaim, func() { n.do(term, func() {}) })
		}
	}
	return n.heldUntil != 0
}

// holdForClaim is longer than the engine's, as the simulated network is slower than a real one.
const holdForClaim = 5

// hear passes a message that is not stored to every node that believes it leads.
func (w *world) hear(event func(n *node)) {
	for _, n := range w.nodes {
		if term := n.leader; n.open {
			w.send(func() {
				if w.now >= n.cutUntil {
					n.do(term, func() { event(n) })
				}
			})
		}
	}
}

func (n *node) readInbox() {
	for ; n.passed < len(n.inbox); n.passed++ {
		report := n.inbox[n.passed]
		n.leader.Report(n.clock(), uint64(n.passed+1), report.from, decode[subjects.Report](n.world, report.data))
	}
}

func (n *node) checkInbox(term *core.Leader) {
	n.do(term, func() {
		if n.now >= n.cutUntil {
			n.readInbox()
			term.InboxRead(n.clock(), n.clock())
		}
		n.in(subjects.Span(n.config.InboxEvery), func() { n.checkInbox(term) })
	})
}

// request runs an operation, and calls acked when its answer would reach the caller.
func (n *node) request(operation func(l *core.Leader, now millis) (acked func())) {
	n.do(n.leader, func() {
		acked := operation(n.leader, n.clock())
		n.leader.Fence(n.clock())
		if n.plant == ackBeforeCommit {
			acked()
		} else {
			n.waiting = append(n.waiting, acked)
		}
	})
}

func (n *node) commit(term *core.Leader) {
	out := term.Flush(n.clock())
	n.must(term.Recount())
	waiting := n.waiting
	n.inFlight, n.waiting = true, nil
	n.signal(term, out.Nudges)
	for _, answer := range out.NoWork {
		n.deliver(core.Address{App: answer.App, Worker: answer.Worker}, n.encode(answer))
	}

	encoded, err := out.Encode()
	n.must(err)
	var messages []stored
	for _, data := range encoded.Journal {
		n.check(len(data) <= subjects.MaxMessageBytes, "a message of %d bytes", len(data))
		messages = append(messages, stored{data: data})
	}
	var snapshot [][]byte
	if len(messages) > 0 && n.chance(0.02) {
		snapshot = n.chunks(term.Snapshot())
	}
	n.store(term, messages, func() {
		if snapshot != nil {
			n.saveCheckpoint(snapshot)
		}
		n.inFlight = false
		for i, t := range out.Triggers {
			n.deliver(core.Address{App: t.App, Worker: t.Worker}, encoded.Triggers[i])
		}
		n.signal(term, out.AfterCommit)
		for _, gone := range out.Departed {
			delete(n.registry, gone)
		}
		for _, done := range waiting {
			done()
		}
	})
}

// store appends one message at a time. A write that is on its way lands even if its writer has died.
func (n *node) store(term *core.Leader, messages []stored, done func()) {
	if len(messages) == 0 {
		n.in(0, func() { n.do(term, done) })
		return
	}
	expected := n.position
	n.in(n.latency(), func() {
		ok := n.now >= n.cutUntil && (expected == len(n.journal) || n.plant == noFence)
		if ok {
			n.append(messages[0])
		}
		n.in(1, func() {
			n.do(term, func() {
				if n.position++; ok && !n.chance(n.network.lose/20) {
					n.store(term, messages[1:], done)
				} else {
					n.crash() // the engine reads the journal again
				}
			})
		})
	})
}

func (w *world) append(message stored) {
	w.journal = append(w.journal, message)
	w.oracle.read(message)
}

// saveCheckpoint also checks that the leader, a standby and a restored checkpoint agree.
func (n *node) saveCheckpoint(chunks [][]byte) {
	if n.position != len(n.journal) {
		return
	}
	n.must(n.oracle.state.CheckParts())
	n.checkpoint = &checkpoint{chunks, n.position}
	leader := bytes.Join(chunks, []byte("\n"))
	standby := bytes.Join(n.chunks(n.oracle.state.Snapshot()), []byte("\n"))
	n.check(bytes.Equal(leader, standby), "the leader holds\n%s\nand the journal says\n%s", leader, standby)
	if n.plant == noBug {
		restored := bytes.Join(n.chunks(n.recoverState().Snapshot()), []byte("\n"))
		n.check(bytes.Equal(leader, restored), "saved\n%s\nand restored\n%s", leader, restored)
	}
}

func (n *node) signal(term *core.Leader, signals []core.Signal) {
	for _, s := range signals {
		if n.now < n.cutUntil {
			return
		}
		n.send(func() {
			if w := n.listener(s.Address); w != nil {
				w.do(func() { w.obey(s.Signal) })
			} else {
				n.do(term, func() { term.Absent(n.clock(), s.Address) })
			}
		})
	}
}

func (w *world) deliver(to core.Address, data []byte) {
	w.send(func() {
		if worker := w.listener(to); worker != nil {
			worker.do(func() { worker.receive(decode[subjects.Trigger](w, data)) })
		}
	})
}

func (w *world) listener(at core.Address) *simWorker {
	for _, worker := range w.workers {
		if worker.address == at && !worker.dead && w.now >= worker.cutUntil {
			return worker
		}
	}
	return nil
}
