package core_test

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// simWorker follows the protocol that package subjects describes.
type simWorker struct {
	*world
	process
	standIn
	address core.Address
	beat    subjects.Heartbeat
	dead    bool
	// troubledAt is the end of the last stretch in which it could not be heard.
	troubledAt millis
	handle     func(*execution) behaviour

	claim     *subjects.Claim // open
	claims    int64
	claimedAt millis
	accepted  int64
	owed      bool
	hungry    bool
	scripts   []string

	running []*execution
	unsent  []*execution
	verdict *subjects.Verdict
}

// execution is what a handler saw: the witness.
type execution struct {
	subjects.Start
	work       subjects.Work
	worker     *simWorker
	began, end millis
	result     subjects.Result
	stopDelay  millis
	reported   bool
}

// behaviour is what a handler does. As JSON it is the parameters of the scripted tests' jobs.
type behaviour struct {
	Takes      millis          `json:"takes,omitempty"`
	Fails      int             `json:"fails,omitempty"` // this many attempts
	FailsShard *int            `json:"fails_shard,omitempty"`
	Permanent  bool            `json:"permanent,omitempty"`
	RetryAfter millis          `json:"retry_after,omitempty"`
	StopsIn    millis          `json:"stops_in,omitempty"`
	Output     json.RawMessage `json:"output,omitempty"`
}

func (e *execution) params() json.RawMessage {
	if e.Params != nil {
		return e.Params
	}
	return e.work.Params
}

func byParams(e *execution) (b behaviour) {
	if e.params() != nil {
		e.worker.must(json.Unmarshal(e.params(), &b))
	}
	return b
}

const claimWait = 2000

func (w *world) startWorker(app, name string, slots int, options ...func(*simWorker)) *simWorker {
	worker := &simWorker{
		world: w, address: core.Address{App: app, Worker: fmt.Sprintf("%s-%d", name, len(w.workers))}, handle: byParams,
		beat: subjects.Heartbeat{Header: subjects.Current, Name: name, Handlers: []string{"work"}, Slots: slots},
	}
	for _, option := range options {
		option(worker)
	}
	w.workers = append(w.workers, worker)
	worker.keepBeating()
	return worker
}

func (w *simWorker) do(event func()) {
	w.when(w.world, func() {
		if !w.dead {
			event()
			w.act()
		}
	})
}

func (w *simWorker) keepBeating() {
	w.do(func() {
		w.announce()
		w.in(subjects.Span(subjects.HeartbeatInterval), w.keepBeating)
	})
}

func (w *simWorker) connected() bool { return w.now >= w.cutUntil }

func (w *simWorker) announce() {
	if data := w.encode(w.beat); w.connected() && !w.bidding() {
		w.registry[w.address] = stored{data: data, at: w.now}
		w.hear(func(n *node) { n.leader.Heartbeat(n.clock(), w.address, decode[subjects.Heartbeat](w.world, data)) })
	}
}

func (w *simWorker) kill() {
	w.dead, w.troubledAt = true, 1<<62
	for _, e := range w.running {
		e.end = w.now
	}
}

func (w *simWorker) freeze(d millis) {
	w.frozenUntil = max(w.frozenUntil, w.now+d)
	w.troubledAt = max(w.troubledAt, w.frozenUntil)
}

func (w *simWorker) cut(d millis) {
	w.cutUntil = max(w.cutUntil, w.now+d)
	w.troubledAt = max(w.troubledAt, w.cutUntil)
	w.in(d, func() { w.do(w.announce) })
}

func (w *simWorker) drain(deadline millis) {
	if w.beat.Draining {
		return
	}
	w.beat.Draining, w.claim = true, nil
	w.announce()
	w.in(deadline, func() {
		w.do(func() {
			for _, e := range slices.Clone(w.running) {
				w.stop(e, subjects.Result{Status: job.Failed, Shutdown: true, Error: "worker shut down"})
			}
		})
	})
}

func (w *simWorker) obey(signal subjects.Signal) {
	if !w.takeTurn(signal.Turn) {
		return
	}
	if signal.Verdict != nil {
		w.verdict = signal.Verdict
	}
	if signal.Announce {
		w.announce()
	}
	if signal.Drain {
		w.drain(30_000)
	}
	for _, e := range slices.Clone(w.running) {
		if slices.Contains(signal.Stop, e.ID) {
			w.stop(e, subjects.Result{Status: job.Cancelled})
		} else if slices.Contains(signal.Expire, e.ID) {
			w.stop(e, subjects.Result{Status: job.TimedOut})
		}
	}
	if w.owed = w.owed || signal.Claim; signal.Claim && w.claim != nil {
		w.sendClaim()
	}
}

// act does whatever has become due.
func (w *simWorker) act() {
	if w.bidding() {
		return
	}
	free := w.beat.Slots - len(w.running)
	if w.beat.Draining {
		free = 0
	}
	if w.claim == nil && (w.owed || w.hungry && free > 0) {
		w.claims++
		claim := &subjects.Claim{Header: subjects.Current, Number: w.claims, Free: free, Accepted: w.accepted, Scripts: w.scripts}
		claim.Holder, claim.Inherit = w.holder, w.inherit
		w.claim, w.claimedAt, w.owed, w.hungry = claim, w.now, false, false
		w.sendClaim()
		w.in(claimWait, func() {
			w.do(func() {
				if w.claim == claim {
					w.claim, w.owed = nil, true
				}
			})
		})
	}
	if leaving := w.beat.Draining && len(w.running) == 0; w.connected() && (len(w.unsent) > 0 || leaving) {
		w.report(leaving)
	}
}

func (w *simWorker) sendClaim() {
	w.post(*w.claim)
}

func (w *simWorker) report(leaving bool) {
	report := subjects.Report{Header: subjects.Current}
	for _, e := range w.unsent {
		report.Results, e.reported = append(report.Results, e.result), true
	}
	if w.unsent = nil; leaving {
		report.Goodbye, w.dead = &subjects.Goodbye{Accepted: w.accepted}, true
		delete(w.registry, w.address)
		w.hear(func(n *node) { n.leader.Heartbeat(n.clock(), w.address, nil) })
	}
	for again := true; again; again = w.chance(w.network.repeat) {
		w.inbox = append(w.inbox, stored{from: w.address, data: w.encode(report)})
	}
	w.hear((*node).readInbox)
}

func (w *simWorker) receive(t *subjects.Trigger) {
	if w.claim == nil || t.Holder != w.holder || t.Claim != w.claim.Number || w.now > w.claimedAt+claimWait {
		return
	}
	w.claim, w.hungry = nil, len(t.Work) > 0 || w.claim.Free == 0
	for _, work := range t.Work {
		w.accepted = t.Claim
		for _, start := range work.Starts {
			w.begin(&execution{Start: start, work: work, worker: w, began: w.now})
		}
	}
	w.check(len(w.running) <= w.beat.Slots, "worker %s was given more than its slots", w.address.Worker)
}

func (w *simWorker) begin(e *execution) {
	w.oracle.began(e)
	w.running = append(w.running, e)
	b := w.handle(e)
	result := subjects.Result{Output: b.Output}
	if e.Retries < b.Fails && (b.FailsShard == nil || *b.FailsShard == e.Shard) {
		result = subjects.Result{Status: job.Failed, Error: "it broke\nat length", Permanent: b.Permanent, RetryAfter: b.RetryAfter}
	}
	e.stopDelay = b.StopsIn
	w.in(b.Takes, func() { w.do(func() { w.finish(e, result) }) })
	if e.work.Timeout > 0 && !w.chance(w.network.lose) {
		w.in(e.work.Timeout, func() { w.do(func() { w.stop(e, subjects.Result{Status: job.TimedOut}) }) })
	}
}

func (w *simWorker) stop(e *execution, result subjects.Result) {
	w.in(e.stopDelay, func() { w.do(func() { w.finish(e, result) }) })
}

func (w *simWorker) finish(e *execution, result subjects.Result) {
	if e.end != 0 {
		return
	}
	result.Attempt, result.StartedAt, result.EndedAt = e.ID, e.began, w.now
	e.end, e.result = w.now, result
	w.running = slices.DeleteFunc(w.running, func(other *execution) bool { return other == e })
	w.unsent = append(w.unsent, e)
}
