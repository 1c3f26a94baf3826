// Package kvstore puts types on jetjob's key-value buckets, and builds the lease and the worker
// registry on them. It opens buckets and never creates them.
package kvstore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/subjects"
)

var (
	// ErrNotFound means that a key never existed, was deleted or has expired.
	ErrNotFound = errors.New("no such key")
	// ErrConflict means that a key is not at the revision that a write expected.
	ErrConflict = errors.New("someone else changed the key")
)

// Bucket holds values of one type, as JSON. If the type has a [subjects.Header], reads check its version.
type Bucket[T any] struct {
	kv jetstream.KeyValue
	js jetstream.JetStream
	// streams reads from a stream's leader, which the newer client cannot be told to do.
	streams nats.JetStreamManager
	// skipped, if set, hears of each value that Changes cannot decode.
	skipped func(subject string, err error)
}

// Entry is a key at one revision.
type Entry[T any] struct {
	Key      string
	Value    T
	Revision uint64
	// Stored is by the server's clock.
	Stored time.Time
	// Deleted entries have no value. Only Changes and Watch give them.
	Deleted bool
}

// Open opens a bucket that exists.
func Open[T any](ctx context.Context, js jetstream.JetStream, name string) (*Bucket[T], error) {
	kv, err := js.KeyValue(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("open bucket %s: %w", name, err)
	}
	streams, err := js.Conn().JetStream()
	return &Bucket[T]{kv: kv, js: js, streams: streams}, err
}

// Get reads a key, or returns ErrNotFound. The bucket's leader answers, so it sees every write before it.
func (b *Bucket[T]) Get(ctx context.Context, key string) (Entry[T], error) {
	msg, err := b.streams.GetLastMsg(b.stream(), b.prefix()+key, nats.Context(ctx))
	if err != nil {
		return Entry[T]{}, b.explain(err)
	}
	entry, err := b.decode((*jetstream.RawStreamMsg)(msg))
	if entry.Deleted {
		return Entry[T]{}, b.explain(ErrNotFound)
	}
	return entry, b.explain(err)
}

func (b *Bucket[T]) stream() string { return "KV_" + b.kv.Bucket() }
func (b *Bucket[T]) prefix() string { return "$KV." + b.kv.Bucket() + "." }

// Create stores a new key and returns its revision. If the key exists, it returns ErrConflict.
func (b *Bucket[T]) Create(ctx context.Context, key string, value T) (uint64, error) {
	return b.write(value, func(data []byte) (uint64, error) { return b.kv.Create(ctx, key, data) })
}

// Update replaces a key and returns its new revision. If the key is not at the given one, it returns ErrConflict.
func (b *Bucket[T]) Update(ctx context.Context, key string, value T, revision uint64) (uint64, error) {
	return b.write(value, func(data []byte) (uint64, error) { return b.kv.Update(ctx, key, data, revision) })
}

// Put stores a key, whatever was there, and returns its revision.
func (b *Bucket[T]) Put(ctx context.Context, key string, value T) (uint64, error) {
	return b.write(value, func(data []byte) (uint64, error) { return b.kv.Put(ctx, key, data) })
}

// Delete removes a key, which need not exist.
func (b *Bucket[T]) Delete(ctx context.Context, key string) error {
	return b.explain(b.kv.Delete(ctx, key))
}

// DeleteAt removes a key. If the key is not at the given revision, it returns ErrConflict.
func (b *Bucket[T]) DeleteAt(ctx context.Context, key string, revision uint64) error {
	return b.explain(b.kv.Delete(ctx, key, jetstream.LastRevision(revision)))
}

// Keys lists every key, sorted.
func (b *Bucket[T]) Keys(ctx context.Context) ([]string, error) {
	keys := map[string]bool{}
	err := b.Changes().Read(ctx, func(entry Entry[T]) {
		if keys[entry.Key] = true; entry.Deleted {
			delete(keys, entry.Key)
		}
	})
	return slices.Sorted(maps.Keys(keys)), err
}

func (b *Bucket[T]) write(value T, store func([]byte) (uint64, error)) (uint64, error) {
	data, err := subjects.Marshal(value)
	if err != nil {
		return 0, b.explain(err)
	}
	revision, err := store(data)
	return revision, b.explain(err)
}

// explain names the bucket, and turns the server's errors into this package's.
func (b *Bucket[T]) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, nats.ErrMsgNotFound):
		err = ErrNotFound
	case isConflict(err):
		err = ErrConflict
	}
	return fmt.Errorf("bucket %s: %w", b.kv.Bucket(), err)
}

// isConflict knows both codes: a replicated bucket uses the second when writes race.
func isConflict(err error) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence ||
		refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequenceConstant)
}

func (b *Bucket[T]) decode(msg *jetstream.RawStreamMsg) (Entry[T], error) {
	entry := Entry[T]{
		Key:      strings.TrimPrefix(msg.Subject, b.prefix()),
		Revision: msg.Sequence,
		Stored:   msg.Time,
		Deleted:  msg.Header.Get("KV-Operation") != "",
	}
	if entry.Deleted {
		return entry, nil
	}
	if message, ok := any(&entry.Value).(subjects.Message); ok {
		return entry, subjects.Decode(msg.Data, message)
	}
	return entry, subjects.Unmarshal(msg.Data, &entry.Value)
}
