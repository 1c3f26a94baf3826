// Package outbox keeps a worker's results and progress until they are stored.
package outbox

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Weights are upper bounds on bytes of JSON.
const (
	itemWeight    = 256 // of a result or a progress, without its text
	escapedWeight = 6   // of a byte of text, as \u0001
	reportWeight  = subjects.MaxMessageBytes - itemWeight
	heavyWeight   = 4 << 10
	fullWeight    = 64 << 20
)

const progressInterval = time.Second

// Outbox sends one report at a time, each with whatever came while the last was on its way.
type Outbox struct {
	store  func(context.Context, []byte) error
	onRoom func()
	wake   chan struct{}
	abort  context.CancelFunc
	done   chan struct{}
	// toTell is for the report on its way. Only the sender uses it.
	toTell []func()

	mu sync.Mutex
	// Heavy results have a queue of their own, so that a flood of them does not delay the others.
	light, heavy []entry
	// Progress by attempt: fresh becomes due once an interval, and due goes out as it fits.
	fresh, due map[int64]job.Progress
	nextDue    time.Time
	unstored   int // results, queued or on their way
	weight     int // of those
	closed     bool
}

// entry is a result, with the last progress of its attempt if that was not sent yet.
type entry struct {
	result   subjects.Result
	progress *job.Progress
	stored   func()
}

func (e *entry) weight() int {
	// An output is JSON already. At worst, U+2028 in it doubles.
	weight := itemWeight + escapedWeight*len(e.result.Error) + 2*len(e.result.Output)
	if e.progress != nil {
		weight += progressWeight(*e.progress)
	}
	return weight
}

func progressWeight(p job.Progress) int { return itemWeight + escapedWeight*len(p.Message) }

// New starts an outbox. Store keeps trying until the report is stored, and fails only for good.
// OnRoom is called when the outbox is no longer Full.
func New(store func(context.Context, []byte) error, onRoom func()) *Outbox {
	ctx, abort := context.WithCancel(context.Background())
	o := &Outbox{
		store: store, onRoom: onRoom, abort: abort,
		wake: make(chan struct{}, 1), done: make(chan struct{}),
		fresh: make(map[int64]job.Progress), due: make(map[int64]job.Progress),
	}
	go o.send(ctx)
	return o
}

// Add queues a result. Stored, unless nil, is called once it is, and must not block.
func (o *Outbox) Add(result *subjects.Result, stored func()) {
	e := entry{result: *result, stored: stored}
	o.mu.Lock()
	for _, unsent := range [...]map[int64]job.Progress{o.due, o.fresh} {
		if last, ok := unsent[result.Attempt]; ok {
			e.progress = new(last)
			delete(unsent, result.Attempt)
		}
	}
	weight := e.weight()
	if weight > heavyWeight {
		o.heavy = append(o.heavy, e)
	} else {
		o.light = append(o.light, e)
	}
	o.unstored++
	o.weight += weight
	o.mu.Unlock()
	o.nudge()
}

// SetProgress queues the progress of a running attempt, in place of any that is still queued.
func (o *Outbox) SetProgress(attempt int64, progress job.Progress) {
	o.mu.Lock()
	first := len(o.fresh) == 0
	o.fresh[attempt] = progress
	o.mu.Unlock()
	if first {
		o.nudge()
	}
}

// Full reports whether so much waits that the worker should take no more work. Nothing is ever dropped.
func (o *Outbox) Full() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.weight >= fullWeight
}

// Close stores the results that it can until ctx ends, and returns how many are left.
func (o *Outbox) Close(ctx context.Context) (unstored int) {
	defer o.abort()
	defer context.AfterFunc(ctx, o.abort)()
	o.mu.Lock()
	o.closed = true
	if o.unstored == 0 {
		o.abort() // progress is not worth waiting for
	}
	o.mu.Unlock()
	o.nudge()
	<-o.done

	o.mu.Lock()
	defer o.mu.Unlock()
	return o.unstored
}

func (o *Outbox) nudge() {
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

func (o *Outbox) send(ctx context.Context) {
	defer close(o.done)
	report := subjects.Report{Header: subjects.Current}
	for {
		clear(report.Results)
		report.Results, report.Progress = report.Results[:0], report.Progress[:0]

		o.mu.Lock()
		weight := o.takeResults(&report)
		if !o.closed {
			o.takeProgress(&report, reportWeight-weight)
		}
		closed, progressWaits, nextDue := o.closed, len(o.fresh) > 0, o.nextDue
		o.mu.Unlock()

		switch {
		case len(report.Results)+len(report.Progress) > 0:
			data, err := subjects.Marshal(&report)
			if err != nil {
				panic(fmt.Sprintf("outputs are checked when they are set, yet a report does not encode: %v", err))
			}
			if o.store(ctx, data) != nil {
				return
			}
			o.stored(len(report.Results), weight)
		case closed:
			return
		case progressWaits:
			select {
			case <-o.wake:
			case <-time.After(time.Until(nextDue)):
			}
		default:
			<-o.wake
		}
	}
}

// takeResults moves as many results as fit into the report, and returns their weight.
func (o *Outbox) takeResults(report *subjects.Report) (weight int) {
	take := func(queue []entry, limit int) []entry {
		taken := 0
		for ; taken < len(queue) && weight+queue[taken].weight() <= limit; taken++ {
			e := &queue[taken]
			weight += e.weight()
			report.Results = append(report.Results, e.result)
			if e.stored != nil {
				o.toTell = append(o.toTell, e.stored)
			}
			if e.progress != nil {
				report.Progress = append(report.Progress, subjects.Progress{Attempt: e.result.Attempt, Progress: *e.progress})
			}
		}
		clear(queue[:taken])
		if taken == len(queue) {
			return queue[:0]
		}
		return queue[taken:]
	}
	o.heavy = take(o.heavy, reportWeight/2)
	o.light = take(o.light, reportWeight)
	return weight
}

// takeProgress moves as much due progress as fits into the report.
func (o *Outbox) takeProgress(report *subjects.Report, room int) {
	if len(o.due) == 0 && len(o.fresh) > 0 && !time.Now().Before(o.nextDue) {
		o.due, o.fresh = o.fresh, o.due
		o.nextDue = time.Now().Add(progressInterval)
	}
	for attempt, progress := range o.due {
		if room -= progressWeight(progress); room < 0 {
			return
		}
		report.Progress = append(report.Progress, subjects.Progress{Attempt: attempt, Progress: progress})
		delete(o.due, attempt)
	}
}

func (o *Outbox) stored(results, weight int) {
	o.mu.Lock()
	wasFull := o.weight >= fullWeight
	o.unstored -= results
	o.weight -= weight
	o.mu.Unlock()
	for _, tell := range o.toTell {
		tell()
	}
	o.toTell = nil
	if wasFull {
		o.onRoom()
	}
}
