// Package audit keeps the audit trail once it has left the journal, and searches it.
//
// Every scheduler learns the same entries from the journal, in the order of their ids. Any of them
// may archive those that the stream lacks, because each write names the message that it follows.
package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// DefaultMaxBytes is how large the trail may grow.
const DefaultMaxBytes = 1 << 30

// The actions that come in floods. When the trail is full they go first, so that neither a busy
// client nor a stranger who guesses passwords can push a change out of it.
const (
	Trigger       = "run.trigger"
	RefusedSignIn = "session.refuse"
)

const (
	// Entries gather for a time, or up to a number, so that triggers do not cost a second sync each.
	// Meanwhile they are safe in the journal, and a search archives them first.
	gatherFor  = 5 * time.Second
	gatherUpTo = 2000
	retryAfter = time.Second
	patience   = 5 * time.Second
	// frameBytes is when a frame is full. With one more entry it still fits a message.
	frameBytes = 128 << 10
)

// Trail is safe for concurrent use.
type Trail struct {
	js       jetstream.JetStream
	stream   jetstream.Stream
	maxBytes uint64
	writing  *semaphore.Weighted
	// wrote is the last frame that this scheduler stored. It needs writing.
	wrote tail

	// some and many are signalled when that many entries are pending.
	some, many chan struct{}

	mu      sync.Mutex
	pending []*job.AuditEntry
	newest  int64
}

// tail is where the stream ends: its last sequence, and the id of its newest entry.
type tail struct {
	seq uint64
	id  int64
}

// Open opens the stream, which must exist. A maxBytes of zero is DefaultMaxBytes.
func Open(ctx context.Context, js jetstream.JetStream, maxBytes int64) (*Trail, error) {
	stream, err := js.Stream(ctx, subjects.AuditStream)
	if err != nil {
		return nil, fmt.Errorf("opening stream %s: %w", subjects.AuditStream, err)
	}
	return &Trail{
		js: js, stream: stream, maxBytes: uint64(cmp.Or(maxBytes, DefaultMaxBytes)), writing: semaphore.NewWeighted(1),
		some: make(chan struct{}, 1), many: make(chan struct{}, 1),
	}, nil
}

// Add takes entries that the journal has stored. It does no I/O, and ignores those that it has had.
func (t *Trail) Add(entries []*job.AuditEntry) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, e := range entries {
		if e.ID > t.newest {
			t.pending, t.newest = append(t.pending, e), e.ID
		}
	}
	if len(entries) > 0 {
		signal(t.some)
	}
	if len(t.pending) >= gatherUpTo {
		signal(t.many)
	}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Start archives in the background until stop is called.
func (t *Trail) Start(ctx context.Context, log *zap.Logger) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-t.some:
			}
			select {
			case <-ctx.Done():
				return
			case <-t.many:
			case <-time.After(gatherFor):
			}
			t.insist(ctx, log)
		}
	})
	return func() { cancel(); running.Wait() }
}

// insist flushes until that succeeds or ctx ends.
func (t *Trail) insist(ctx context.Context, log *zap.Logger) {
	err := t.Flush(ctx)
	if err != nil && ctx.Err() == nil {
		log.Warn("cannot archive the audit trail; the journal keeps it meanwhile", zap.Error(err))
	}
	for ; err != nil; err = t.Flush(ctx) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(retryAfter):
		}
	}
}

// Flush returns once the stream has every entry that was added before the call.
func (t *Trail) Flush(ctx context.Context) error {
	if err := t.writing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer t.writing.Release(1)
	t.mu.Lock()
	entries := t.pending
	t.mu.Unlock()
	if len(entries) == 0 {
		return nil
	}
	for rest := entries; len(rest) > 0; {
		var err error
		if rest, err = t.archiveSome(ctx, rest); err != nil {
			return fmt.Errorf("archiving the audit trail: %w", err)
		}
	}
	t.mu.Lock()
	t.pending = slices.Clone(t.pending[len(entries):])
	t.mu.Unlock()
	return t.trim(ctx)
}

// archiveSome writes at most one frame, and returns the entries that may still be missing.
func (t *Trail) archiveSome(ctx context.Context, entries []*job.AuditEntry) ([]*job.AuditEntry, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	end, err := t.tail(ctx)
	if err != nil {
		return nil, err
	}
	for len(entries) > 0 && entries[0].ID <= end.id {
		entries = entries[1:]
	}
	if len(entries) == 0 {
		return nil, nil
	}
	subject := subjectOf(entries[0])
	data, count, err := encodeFrame(entries, subject)
	if err != nil {
		return nil, err
	}
	ack, err := t.js.Publish(ctx, subject, data, jetstream.WithExpectLastSequence(end.seq))
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && (refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence ||
		refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequenceConstant) {
		return entries, nil // another scheduler was quicker
	}
	if err != nil {
		return nil, err
	}
	t.wrote = tail{ack.Sequence, entries[count-1].ID}
	return entries[count:], nil
}

// tail reads the last frame only if another has written it.
func (t *Trail) tail(ctx context.Context) (tail, error) {
	state, err := t.state(ctx)
	if err != nil || state.LastSeq == t.wrote.seq {
		return t.wrote, err
	}
	end := tail{seq: state.LastSeq}
	last, err := t.before(ctx, state.LastSeq+1)
	if last != nil {
		end.id = last.Entries[len(last.Entries)-1].ID
	}
	return end, err
}

// encodeFrame takes the first entries that belong on subject and fit.
func encodeFrame(entries []*job.AuditEntry, subject string) (data []byte, count int, err error) {
	frame := struct {
		subjects.Header
		Entries []json.RawMessage `json:"entries"`
	}{Header: subjects.Current}
	for size := 0; count < len(entries) && size < frameBytes && subjectOf(entries[count]) == subject; count++ {
		if data, err = subjects.Marshal(entries[count]); err != nil {
			return nil, 0, err
		}
		frame.Entries, size = append(frame.Entries, data), size+len(data)
	}
	data, err = subjects.Marshal(frame)
	return data, count, err
}

func subjectOf(e *job.AuditEntry) string {
	if e.Action == Trigger || e.Action == RefusedSignIn {
		return subjects.AuditRoutine
	}
	return subjects.AuditChanges
}

func (t *Trail) state(ctx context.Context) (jetstream.StreamState, error) {
	stream, err := t.js.Stream(ctx, subjects.AuditStream) // Info would change the handle that searches share
	if err != nil {
		return jetstream.StreamState{}, err
	}
	return stream.CachedInfo().State, nil
}

// trim drops the oldest tenth of the routine frames, or failing those of the others, until the
// trail fits. The last of each stays, so the stream always says how far it has come.
func (t *Trail) trim(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		stream, err := t.js.Stream(ctx, subjects.AuditStream)
		if err != nil || stream.CachedInfo().State.Bytes <= t.maxBytes {
			return err
		}
		info, err := stream.Info(ctx, jetstream.WithSubjectFilter(subjects.AllAudit))
		if err != nil {
			return err
		}
		subject := subjects.AuditRoutine
		if info.State.Subjects[subject] <= 1 {
			subject = subjects.AuditChanges
		}
		count := info.State.Subjects[subject]
		if count <= 1 {
			return nil
		}
		if err := stream.Purge(ctx, jetstream.WithPurgeSubject(subject), jetstream.WithPurgeKeep(count*9/10)); err != nil {
			return err
		}
	}
}
