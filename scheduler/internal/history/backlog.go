package history

import (
	"context"
	"slices"
	"sort"
	"sync"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// eagerRecords is the backlog that is worth archiving without waiting for the interval. A burst
// of fewer runs so has the processor to itself until all have started.
const eagerRecords = 8 << 10

// record is one thing to archive: a run, a revision, a tally or else a deleted job.
type record struct {
	mark     subjects.Mark // what is reached once it is archived
	run      *job.Run
	revision *job.Revision
	tally    *subjects.Tally
	deleted  int64
	amends   bool
}

// backlog holds the facts that the index lacks. Its lock is never held during I/O.
type backlog struct {
	urgent chan struct{} // wakes the leader

	mu sync.Mutex
	// records are only appended and cut off, so a slice of them may be read without the lock.
	records  []record
	added    uint64
	archived subjects.Mark
	// current says that the index has caught up with the stream since it was opened or reset.
	current  bool
	changed  chan struct{} // closed at the next change; nil if nobody waits
	watchers map[int64][]chan *job.Run
}

func newBacklog() *backlog {
	return &backlog{urgent: make(chan struct{}, 1), watchers: map[int64][]chan *job.Run{}}
}

func (b *backlog) add(f subjects.Facts) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tell(f.Ended)
	b.tell(f.Amended)
	if f.Position <= b.added {
		return
	}
	b.added = f.Position
	left := len(f.Revisions) + len(f.Ended) + len(f.Amended) + len(f.Deleted)
	push := func(rec record) {
		left--
		if rec.mark = (subjects.Mark{Position: f.Position, Left: left}); !b.archived.Covers(rec.mark) {
			b.records = append(b.records, rec)
		}
	}
	for _, revision := range f.Revisions {
		push(record{revision: revision})
	}
	for _, run := range f.Ended {
		push(record{run: run})
	}
	for _, run := range f.Amended {
		push(record{run: run, amends: true})
	}
	for _, uid := range f.Deleted {
		push(record{deleted: uid})
	}
	if len(b.records) >= eagerRecords {
		b.hurry()
	}
	b.announce()
}

func (b *backlog) hurry() {
	select {
	case b.urgent <- struct{}{}:
	default:
	}
}

// after returns the records that mark does not cover.
func (b *backlog) after(mark subjects.Mark) []record {
	b.mu.Lock()
	defer b.mu.Unlock()
	return uncovered(b.records, mark)
}

func uncovered(records []record, mark subjects.Mark) []record {
	first := sort.Search(len(records), func(i int) bool { return !mark.Covers(records[i].mark) })
	if first == len(records) {
		return nil
	}
	return records[first:]
}

// release drops the records that the stream is known to hold.
func (b *backlog) release(archived subjects.Mark) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.archived, b.records = archived, uncovered(b.records, archived)
	b.announce()
}

func (b *backlog) setCurrent(current bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.current = current
	b.announce()
}

func (b *backlog) isCurrent() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.current
}

// flushed needs the lock.
func (b *backlog) flushed(position uint64) bool {
	return b.archived.Covers(subjects.Mark{Position: position}) ||
		b.added >= position && (len(b.records) == 0 || b.records[0].mark.Position > position)
}

// await waits for a condition, which it tests under the lock.
func (b *backlog) await(ctx context.Context, condition func() bool) error {
	for {
		b.mu.Lock()
		if condition() {
			b.mu.Unlock()
			return nil
		}
		if b.changed == nil {
			b.changed = make(chan struct{})
		}
		changed := b.changed
		b.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (b *backlog) announce() {
	if b.changed != nil {
		close(b.changed)
		b.changed = nil
	}
}

func (b *backlog) watch(id int64) (<-chan *job.Run, func()) {
	ended := make(chan *job.Run, 1)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.watchers[id] = append(b.watchers[id], ended)
	return ended, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.watchers[id] = slices.DeleteFunc(b.watchers[id], func(c chan *job.Run) bool { return c == ended })
		if len(b.watchers[id]) == 0 {
			delete(b.watchers, id)
		}
	}
}

func (b *backlog) tell(runs []*job.Run) {
	if len(b.watchers) == 0 {
		return
	}
	for _, run := range runs {
		for _, ended := range b.watchers[run.ID] {
			ended <- clone(run)
		}
		delete(b.watchers, run.ID)
	}
}
