package kvstore

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"

	"github.com/jetjob/jetjob/subjects"
)

const (
	// A watch reads at most once a busyInterval, and at least once a quietInterval.
	busyInterval  = 100 * time.Millisecond
	quietInterval = 2 * time.Second

	// The bounds of one read.
	readTimeout  = time.Second
	readMessages = 1024
	readBytes    = 2 << 20
)

// Changes is a place in a bucket that allows direct gets. It needs no consumer, which could not be
// made during an election and would fall silent with its server. It is for one goroutine at a time.
type Changes[T any] struct {
	bucket *Bucket[T]
	next   uint64
	// reconnects is the connection's count. A bucket without fsync may reuse revisions after a crash,
	// so it is read again after an outage, and the time of the last entry counts beside its revision.
	reconnects uint64
	revision   uint64
	stored     time.Time
}

// Changes starts before the newest entry of every key.
func (b *Bucket[T]) Changes() *Changes[T] { return &Changes[T]{bucket: b, next: 1} }

// Read calls each with the entries since the last Read, as far as the replica that answers has them.
// It skips values that it cannot decode, and says nothing when a key expires.
func (c *Changes[T]) Read(ctx context.Context, each func(Entry[T])) error {
	if reconnects := c.bucket.js.Conn().Stats().Reconnects; reconnects != c.reconnects {
		c.next, c.reconnects = 1, reconnects
	}
	for {
		batch, err := c.fetch(ctx)
		for _, msg := range batch {
			c.next = max(c.next, msg.Sequence) + 1
			if msg.Sequence <= c.revision && !msg.Time.After(c.stored) {
				continue
			}
			c.revision, c.stored = msg.Sequence, msg.Time
			if entry, err := c.bucket.decode(msg); err == nil {
				each(entry)
			} else if c.bucket.skipped != nil {
				c.bucket.skipped(msg.Subject, err)
			}
		}
		if len(batch) == 0 && err != nil {
			c.next = 1
			return c.bucket.explain(err)
		}
		if len(batch) == 0 || batch[len(batch)-1].Header.Get("Nats-Num-Pending") == "0" {
			return nil
		}
	}
}

func (c *Changes[T]) fetch(ctx context.Context) (batch []*jetstream.RawStreamMsg, err error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	answers, err := jetstreamext.GetBatch(ctx, c.bucket.js, c.bucket.stream(), readMessages, jetstreamext.GetBatchSeq(c.next), jetstreamext.GetBatchMaxBytes(readBytes))
	if err != nil {
		return nil, err
	}
	for msg, err := range answers {
		if errors.Is(err, jetstreamext.ErrNoMessages) {
			return batch, nil
		} else if err != nil {
			return batch, err
		}
		batch = append(batch, msg)
	}
	return batch, ctx.Err() // the library ends a batch in silence when its time is up
}

// Watch calls each with the newest entry of every key, then ready (which may be nil) once, then each
// with the changes. All calls come from the caller's goroutine. If the bucket republishes to
// [subjects.Changed], a change comes within a tenth of a second, and otherwise within two seconds.
//
// It outlasts outages of NATS. It returns only when ctx ends or the connection is closed for good.
func (b *Bucket[T]) Watch(ctx context.Context, each func(Entry[T]), ready func()) error {
	conn, changed := b.js.Conn(), make(chan struct{}, 1)
	hints, err := conn.Subscribe(subjects.Changed(b.kv.Bucket()), func(*nats.Msg) {
		select {
		case changed <- struct{}{}:
		default:
		}
	})
	if err != nil {
		return b.explain(err)
	}
	defer hints.Unsubscribe() //nolint:errcheck // it fails only if the connection is closed

	// After a hint it reads twice, because the replica that answers first may be behind.
	for changes, again := b.Changes(), true; !conn.IsClosed(); {
		failed := changes.Read(ctx, each) != nil
		if !failed && ready != nil {
			ready()
			ready = nil
		}
		if err := pause(ctx, busyInterval); err != nil {
			return err
		}
		if failed || again && len(changed) == 0 {
			again = failed
			continue
		}
		select {
		case <-changed:
			again = true
		case <-time.After(quietInterval - busyInterval):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return b.explain(nats.ErrConnectionClosed)
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}
