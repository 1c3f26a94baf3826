package core

import (
	"slices"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Output is what a Leader wants done. Nothing in it changes afterwards.
//
// Store the messages that Encode gives, in order and fenced. Any prefix is a valid journal. Only when all
// are stored may Triggers, Facts, AfterCommit and the answers to requests be released, and reports acknowledged.
type Output struct {
	Entries  []*subjects.Entry
	Triggers []*subjects.Trigger

	// Facts are those of the last entry.
	Facts       subjects.Facts
	AfterCommit []Signal
	// Changed jobs were created, edited, paused, resumed or deleted.
	Changed []Listing
	// Departed workers may be taken off the registry.
	Departed []Address

	// These promise nothing, so they go at once, and the claims that they bring overlap the commit.
	Nudges []Signal
	NoWork []*subjects.Trigger
}

// Listing is what operators have made of a job.
type Listing struct {
	Definition *job.Definition
	Pause      *job.Pause
	Deleted    bool
}

func (j *jobState) listing() Listing { return Listing{j.definition, j.pause, j.deleted()} }

// Listings returns every job, by app and name.
func (l *Leader) Listings() []Listing {
	listings := make([]Listing, 0, len(l.state.jobs))
	for _, a := range l.state.sortedApps() {
		for _, j := range a.sortedJobs() {
			listings = append(listings, j.listing())
		}
	}
	return listings
}

// Address names a worker.
type Address struct{ App, Worker string }

// Signal is a subjects.Signal with its address.
type Signal struct {
	Address
	subjects.Signal
}

func to(w *worker, signal subjects.Signal) Signal { return Signal{w.address(), signal} }

func (w *worker) address() Address { return Address{w.app.spec.Name, w.id} }

const (
	// entryBudget is well below the limit on a message, since a record is never split.
	entryBudget = 512 << 10
	// sizeOfFields covers the names and numbers of any one item in a record.
	sizeOfFields = 200
	sizeOfID     = 20
)

type outputBuilder struct {
	Output
	size int // of the last entry, at most
}

func (b *outputBuilder) empty() bool {
	return len(b.Entries)+len(b.AfterCommit)+len(b.Departed)+len(b.Nudges)+len(b.NoWork) == 0
}

func (b *outputBuilder) take(s *State) Output {
	out := b.Output
	out.Facts = s.TakeFacts()
	*b = outputBuilder{}
	return out
}

// Backlog is about how many bytes the next Output will have to store.
func (l *Leader) Backlog() int { return len(l.out.Entries) * entryBudget }

// record adds an empty record, for the caller to fill with at most size bytes and to apply.
func (l *Leader) record(size int) *subjects.Record {
	return l.recordLike(size, func(*subjects.Record) bool { return false })
}

// recordLike returns the last record if it is of this instant and like accepts it, or else a new one.
func (l *Leader) recordLike(size int, like func(*subjects.Record) bool) *subjects.Record {
	b := &l.out
	if len(b.Entries) == 0 || b.size+size > entryBudget {
		if len(b.Entries) > 0 {
			b.Entries[len(b.Entries)-1].More = true
		}
		b.Entries, b.size = append(b.Entries, &subjects.Entry{Header: subjects.Current, Epoch: l.state.epoch}), 0
	}
	b.size += size
	entry := b.Entries[len(b.Entries)-1]
	if n := len(entry.Records); n == 0 || entry.Records[n-1].At != l.now || !like(&entry.Records[n-1]) {
		entry.Records = append(entry.Records, subjects.Record{At: l.now})
		b.size += sizeOfFields
	}
	l.state.lastAt = l.now
	return &entry.Records[len(entry.Records)-1]
}

// recordItem adds an item to the list that field picks, in the last record if it has that list.
func recordItem[T any](l *Leader, size int, field func(*subjects.Record) *[]T, item T) *T {
	list := field(l.recordLike(sizeOfFields+size, func(rec *subjects.Record) bool { return *field(rec) != nil }))
	*list = appendInBulk(*list, item)
	return &(*list)[len(*list)-1]
}

// appendInBulk is append for the lists of a batch, which have one item or thousands. It grows a long
// one in fewer steps, each of which copies it.
func appendInBulk[T any](list []T, item T) []T {
	if n := len(list); n == cap(list) && n >= 16 {
		list = slices.Grow(list, min(7*n, 2048))
	}
	return append(list, item)
}

// NameCheckpoint makes a stored checkpoint valid. Its entry must be stored on subjects.JournalCheckpoints.
func (l *Leader) NameCheckpoint(now Millis, ref subjects.CheckpointRef) {
	l.now = now
	l.record(sizeOfFields).Checkpoint = &ref
}

// Fence makes sure that the next Output has an entry. Storing it proves that no other leader has
// taken over, so that what was read or left unchanged before it was still true.
func (l *Leader) Fence(now Millis) {
	if l.now = now; len(l.out.Entries) == 0 {
		l.record(0)
	}
}
