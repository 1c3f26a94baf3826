package core

import "slices"

// lane is a queue of shards that any of the same workers may take. Higher priority goes first.
// Within a priority, jobs take turns, so one job's backlog does not hold up another's next fire.
type lane struct {
	app *app
	// workers is empty for a lane where shards wait for something other than a slot.
	workers []*worker
	routed  bool // a route put its shards here, and must be asked again when the fleet changes
	slow    bool

	// Most shards come in the order in which they are to go. Only the others need the heap.
	inOrder []waiter
	heap    minHeap[waiter]
	live    int  // entries that have not been withdrawn
	listed  bool // in app.lanes

	vacancies minHeap[vacancy] // of this round of offers
}

// waiter is a shard's place in a lane or an offer. Withdrawing the shard only voids its ticket.
type waiter struct {
	priority int
	turn     int64
	ticket   int64
	shard    *shard
}

func (a waiter) before(b waiter) bool {
	if a.priority != b.priority {
		return a.priority > b.priority
	}
	return a.turn < b.turn || a.turn == b.turn && a.ticket < b.ticket
}

func (waiter) movedTo(int)  {}
func (a waiter) void() bool { return a.shard.ticket != a.ticket }

func (ln *lane) push(w waiter) {
	w.shard.lane, w.shard.ticket = ln, w.ticket
	if n := len(ln.inOrder); n == 0 || ln.inOrder[n-1].before(w) {
		ln.inOrder = append(ln.inOrder, w)
	} else {
		ln.heap.push(w)
	}
	ln.live++
	if !ln.listed {
		ln.listed = true
		ln.app.lanes = append(ln.app.lanes, ln)
	}
}

// head needs a live entry.
func (ln *lane) head() waiter {
	for {
		first := ln.inOrder
		if ln.heapIsFirst() {
			first = ln.heap
		}
		if !first[0].void() {
			return first[0]
		}
		ln.dropFirst()
	}
}

func (ln *lane) heapIsFirst() bool {
	return len(ln.inOrder) == 0 || len(ln.heap) > 0 && ln.heap[0].before(ln.inOrder[0])
}

func (ln *lane) dropFirst() {
	switch {
	case ln.heapIsFirst():
		ln.heap.removeAt(0)
	case len(ln.inOrder) == 1:
		ln.inOrder = nil // which gives back what a burst took
	default:
		ln.inOrder[0], ln.inOrder = waiter{}, ln.inOrder[1:]
	}
}

func (ln *lane) pop() waiter {
	head := ln.head()
	ln.dropFirst()
	ln.live--
	return head
}

// forget notes that a ticket was voided, and sweeps such entries out once they are the majority.
func (ln *lane) forget() {
	if ln.live--; len(ln.inOrder)+len(ln.heap) <= 2*ln.live {
		return
	}
	ln.inOrder = slices.Clone(slices.DeleteFunc(ln.inOrder, waiter.void))
	entries := slices.DeleteFunc(ln.heap, waiter.void)
	ln.heap = entries[:0]
	for _, w := range entries {
		ln.heap.push(w)
	}
}

func (ln *lane) before(other *lane) bool { return ln.head().before(other.head()) }
func (*lane) movedTo(int)                {}

// lanePair keeps slow jobs apart from fast ones, so that those can pass when the slow may not start.
type lanePair [2]lane

func (p *lanePair) init(a *app, workers []*worker, routed bool) {
	for i := range p {
		p[i].app, p[i].workers, p[i].routed, p[i].slow = a, workers, routed, i == 1
	}
}

// slow includes a backfill's runs, which must leave slots for live ones.
func (r *run) slow() bool { return r.job.slow || r.backfilling() }

func (p *lanePair) of(r *run) *lane {
	if r.slow() {
		return &p[1]
	}
	return &p[0]
}
