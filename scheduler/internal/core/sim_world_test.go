package core_test

import (
	"container/heap"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
)

type millis = subjects.Millis

// world is a deterministic simulation of schedulers, workers and JetStream around the real core.
// Messages cross it as JSON. All chance comes from one seed, so a seed replays a failure.
type world struct {
	rand   *rand.Rand
	config core.Config
	now    millis // true time; each scheduler has a clock of its own
	events eventQueue
	order  int

	network network
	plant   bug

	journal    []stored
	checkpoint *checkpoint
	inbox      []stored
	registry   map[core.Address]stored

	nodes   []*node
	workers []*simWorker
	oracle  *oracle
}

// network says how messages that are not stored fare.
type network struct {
	lose, repeat float64
	maxDelay     millis
}

// bug is a fault that a test plants, to show that the simulation finds it.
type bug int

const (
	noBug bug = iota
	noFence
	ackBeforeCommit
	cursorOffByOne
)

type stored struct {
	from core.Address // the worker, for all but an entry
	data []byte
	at   millis
}

type checkpoint struct {
	chunks   [][]byte
	position int
}

// violation is what a broken promise panics with.
type violation string

func (w *world) check(holds bool, format string, args ...any) {
	if !holds {
		panic(violation(fmt.Sprintf("at %s: %s", w.now.Time().Format("15:04:05.000"), fmt.Sprintf(format, args...))))
	}
}

func (w *world) must(err error) { w.check(err == nil, "%v", err) }

var genesis = time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)

func newWorld(seed uint64, nodes int) *world {
	w := &world{
		rand: rand.New(rand.NewPCG(seed, 0)), config: core.DefaultConfig(), now: subjects.At(genesis),
		registry: map[core.Address]stored{},
	}
	w.oracle = newOracle(w)
	for i := range nodes {
		w.nodes = append(w.nodes, &node{world: w, name: fmt.Sprint("node", i)})
	}
	return w
}

type event struct {
	at    millis
	order int
	do    func()
}

type eventQueue []event

func (q eventQueue) Len() int      { return len(q) }
func (q eventQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q eventQueue) Less(i, j int) bool {
	return q[i].at < q[j].at || q[i].at == q[j].at && q[i].order < q[j].order
}
func (q *eventQueue) Push(e any) { *q = append(*q, e.(event)) }
func (q *eventQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

func (w *world) in(delay millis, do func()) {
	w.order++
	heap.Push(&w.events, event{w.now + max(delay, 0), w.order, do})
}

func (w *world) advance(d time.Duration) {
	until := w.now + subjects.Span(d)
	for steps := 0; len(w.events) > 0 && w.events[0].at <= until; steps++ {
		w.check(steps < 5_000_000, "the world never comes to rest")
		e := heap.Pop(&w.events).(event)
		w.now = e.at
		e.do()
	}
	w.now = until
}

func (w *world) chance(p float64) bool { return p > 0 && w.rand.Float64() < p }

// latency is mostly short, now and then long enough to reorder messages.
func (w *world) latency() millis {
	if w.network.maxDelay > 0 && w.chance(0.05) {
		return millis(w.rand.Int64N(int64(w.network.maxDelay)))
	}
	return 1
}

// send delivers a message never, once or twice.
func (w *world) send(deliver func()) {
	if !w.chance(w.network.lose) {
		w.in(w.latency(), deliver)
	}
	if w.chance(w.network.repeat) {
		w.in(w.latency(), deliver)
	}
}

func (w *world) encode(message any) []byte {
	data, err := subjects.Marshal(message)
	w.must(err)
	w.check(len(data) <= subjects.MaxMessageBytes, "a message of %d bytes", len(data))
	return data
}

func decode[M any, P interface {
	*M
	subjects.Message
}](w *world, data []byte) *M {
	message := new(M)
	w.must(subjects.Decode(data, P(message)))
	return message
}

func (w *world) fold(state *core.State, message stored) {
	w.must(state.FoldEntry(decode[subjects.Entry](w, message.data)))
}

func (w *world) chunks(snapshot *core.Snapshot) (chunks [][]byte) {
	w.must(snapshot.Encode(func(chunk []byte) error {
		w.check(len(chunk) <= subjects.MaxMessageBytes+100, "a chunk of %d bytes", len(chunk))
		chunks = append(chunks, chunk)
		return nil
	}))
	return chunks
}

// recoverState is what a scheduler does when it starts.
func (w *world) recoverState() *core.State {
	restorer, position := core.NewRestorer(), 0
	if w.checkpoint != nil {
		position = w.checkpoint.position
		for _, data := range w.checkpoint.chunks {
			chunk := decode[core.Snapshot](w, data)
			for i := 0; w.plant == cursorOffByOne && i < len(chunk.Jobs); i++ {
				chunk.Jobs[i].Cursor--
			}
			w.must(restorer.Add(chunk))
		}
	}
	state := restorer.State()
	for _, message := range w.journal[position:] {
		w.fold(state, message)
	}
	state.TakeFacts()
	return state
}

// process is what schedulers and workers share: it can be frozen, and then does everything late.
type process struct {
	frozenUntil millis
	cutUntil    millis // from NATS
}

func (p *process) when(w *world, do func()) {
	if w.now < p.frozenUntil {
		w.in(p.frozenUntil-w.now, func() { p.when(w, do) })
		return
	}
	do()
}
