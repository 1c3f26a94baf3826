package kvstore

import (
	"context"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// retryDelay is the pause after NATS has failed to answer.
const retryDelay = 100 * time.Millisecond

// Watch calls each with the newest entry of every key, then ready (which may be nil) once, then each
// with every change. All calls come from the caller's goroutine. It skips values that it cannot
// decode, and says nothing when a key expires.
//
// It outlasts outages of NATS, and catches up as soon as the connection is back. It returns only when
// ctx ends or the connection is closed for good.
func (b *Bucket[T]) Watch(ctx context.Context, each func(Entry[T]), ready func()) error {
	if ready == nil {
		ready = func() {}
	}
	reconnected := b.conn.StatusChanged(nats.CONNECTED)
	defer b.conn.RemoveStatusListener(reconnected)

	w := watch[T]{each: each, ready: sync.OnceFunc(ready)}
	for {
		if updates, stop, err := b.subscribe(ctx); err == nil {
			w.relay(ctx, updates, reconnected)
			stop()
		}
		if err := pause(ctx, retryDelay); err != nil {
			return err
		}
		if b.conn.IsClosed() {
			return b.explain(nats.ErrConnectionClosed)
		}
	}
}

// subscribe gives the newest entries, nil, and then changes.
func (b *Bucket[T]) subscribe(ctx context.Context, options ...jetstream.WatchOpt) (updates <-chan jetstream.KeyValueEntry, stop func(), err error) {
	ctx, cancel := context.WithCancel(ctx)
	watcher, err := b.kv.WatchAll(ctx, options...)
	if err != nil {
		cancel()
		return nil, nil, err
	}
	return watcher.Updates(), func() {
		cancel()
		for range watcher.Updates() { // the client's goroutine ends only when it has been drained
		}
	}, nil
}

// watch is what a Watch remembers from one subscription to the next.
type watch[T any] struct {
	each  func(Entry[T])
	ready func()

	// The last entry seen. A bucket without fsync may reuse revisions after a crash, so the time counts too.
	revision uint64
	stored   time.Time
}

// relay returns on a reconnection, because a restarted server has forgotten the subscription's
// consumer, and the client would take ten seconds to notice.
func (w *watch[T]) relay(ctx context.Context, updates <-chan jetstream.KeyValueEntry, reconnected <-chan nats.Status) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-reconnected:
			return
		case raw, open := <-updates:
			switch {
			case !open:
				return
			case raw == nil:
				w.ready()
			case raw.Revision() > w.revision || raw.Created().After(w.stored):
				w.revision, w.stored = raw.Revision(), raw.Created()
				if entry, err := decode[T](raw); err == nil {
					w.each(entry)
				}
			}
		}
	}
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}
