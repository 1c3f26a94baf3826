package runlog

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

const (
	// lineOverhead is what a line weighs besides its text, in memory and as JSON.
	lineOverhead = 48
	// chunkWeight fits a message even if every byte is escaped as six.
	chunkWeight = 128 << 10
	// noticeReserve is the room beyond the budget for notices of dropped lines.
	noticeReserve = 1 << 20
	// maxSenders is how many attempts have a chunk on its way at once.
	maxSenders = 32
)

// Shipper stores the logs of all of a worker's attempts, each in order, within one budget of memory.
type Shipper struct {
	app    string
	budget int
	store  func(ctx context.Context, subject string, data []byte) error
	ctx    context.Context
	abort  context.CancelFunc
	active sync.WaitGroup

	mu      sync.Mutex
	closed  bool
	ready   []*backlog // those that have chunks and no sender, in turn
	senders int
	weight  int // of all lines not yet stored
	lines   int // their number
}

// backlog is what one attempt has yet to store. The shipper's lock guards it.
type backlog struct {
	subject      string
	run, attempt int64
	first        int // the number of the first chunk

	chunks    []chunk // the last still takes lines
	numbered  int     // chunks so far, stored or not
	scheduled bool    // it is ready, or has a sender
	written   int     // weight of all lines so far
	dropped   int     // lines since the last notice
	cut       bool
}

type chunk struct {
	number int
	weight int
	lines  []subjects.LogLine
}

// NewShipper makes a shipper that holds up to budget bytes. Store keeps trying until the chunk is
// stored, and fails only for good.
func NewShipper(app string, budget int, store func(ctx context.Context, subject string, data []byte) error) *Shipper {
	ctx, abort := context.WithCancel(context.Background())
	return &Shipper{app: app, budget: budget, store: store, ctx: ctx, abort: abort}
}

// Close stores what it can until ctx ends, and returns how many lines are left.
func (s *Shipper) Close(ctx context.Context) (unstored int) {
	defer s.abort()
	defer context.AfterFunc(ctx, s.abort)()
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.active.Wait()

	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lines
}

func weigh(line subjects.LogLine) int { return lineOverhead + len(line.Text) }

func (s *Shipper) add(b *backlog, line subjects.LogLine) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case b.cut || s.closed:
	case s.weight+weigh(line) > s.budget:
		b.dropped++
	case b.written+weigh(line) > job.MaxLogBytes:
		b.cut = true
		s.noteDropped(b)
		s.note(b, fmt.Sprintf("the log is cut here, at its limit of %d MiB", job.MaxLogBytes>>20))
	default:
		s.noteDropped(b)
		s.enqueue(b, line)
	}
}

// finish returns the final number of chunks.
func (s *Shipper) finish(b *backlog) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b.dropped > 0 && (s.closed || s.weight > s.budget+noticeReserve) {
		// There is no room even to say so. Readers see that the last chunk is missing.
		return b.numbered + 1
	}
	s.noteDropped(b)
	return b.numbered
}

func (s *Shipper) noteDropped(b *backlog) {
	if b.dropped > 0 {
		s.note(b, fmt.Sprintf("lines dropped here because the worker's log buffer was full: %d", b.dropped))
		b.dropped = 0
	}
}

func (s *Shipper) note(b *backlog, text string) {
	s.enqueue(b, subjects.LogLine{At: subjects.At(time.Now()), Level: subjects.LevelNotice, Text: text})
}

func (s *Shipper) enqueue(b *backlog, line subjects.LogLine) {
	weight := weigh(line)
	if len(b.chunks) == 0 || b.chunks[len(b.chunks)-1].weight+weight > chunkWeight {
		b.chunks = append(b.chunks, chunk{number: b.numbered})
		b.numbered++
	}
	last := &b.chunks[len(b.chunks)-1]
	last.lines = append(last.lines, line)
	last.weight += weight
	b.written += weight
	s.weight += weight
	s.lines++

	if !b.scheduled {
		b.scheduled = true
		s.ready = append(s.ready, b)
		if s.senders < maxSenders {
			s.senders++
			s.active.Go(s.send)
		}
	}
}

// send stores one chunk of each ready backlog in turn, until none is ready.
func (s *Shipper) send() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.ready) > 0 {
		b := shift(&s.ready)
		next := shift(&b.chunks)
		s.mu.Unlock()
		err := s.storeChunk(b, next)
		s.mu.Lock()
		if err != nil {
			break
		}
		s.weight -= next.weight
		s.lines -= len(next.lines)
		if b.scheduled = len(b.chunks) > 0; b.scheduled {
			s.ready = append(s.ready, b)
		}
	}
	s.senders--
}

func (s *Shipper) storeChunk(b *backlog, c chunk) error {
	data, err := subjects.Marshal(&subjects.LogChunk{
		Header: subjects.Current, Attempt: b.attempt, Run: b.run, Number: c.number, Lines: c.lines,
		Anew: b.first > 0 && c.number == b.first,
	})
	if err != nil {
		return err
	}
	return s.store(s.ctx, b.subject, data)
}

// shift takes the head off a queue, and leaves no reference to it behind.
func shift[T any](queue *[]T) T {
	head := (*queue)[0]
	clear((*queue)[:1])
	*queue = (*queue)[1:]
	return head
}
