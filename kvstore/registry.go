package kvstore

import (
	"context"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/subjects"
)

// Registry is the scheduler's view of the workers' heartbeats.
type Registry struct {
	bucket *Bucket[subjects.Heartbeat]
}

// Event is a heartbeat, or the removal of a worker's entry.
type Event struct {
	App, ID string
	// Beat is nil when the entry was deleted.
	Beat *subjects.Heartbeat
}

// NewRegistry opens the registry. Watch tells skipped, which may be nil, of each heartbeat that it cannot decode.
func NewRegistry(ctx context.Context, js jetstream.JetStream, skipped func(subject string, err error)) (*Registry, error) {
	bucket, err := Open[subjects.Heartbeat](ctx, js, subjects.WorkerBucket)
	if err != nil {
		return nil, err
	}
	bucket.skipped = skipped
	return &Registry{bucket: bucket}, nil
}

// Watch works as [Bucket.Watch] does. The entries before ready include recent deletions.
// An entry expires with no event, so the caller must age heartbeats by its own clock.
func (r *Registry) Watch(ctx context.Context, each func(Event), ready func()) error {
	return r.bucket.Watch(ctx, func(entry Entry[subjects.Heartbeat]) {
		// A server lets a client publish to a subject that reads as a wildcard, which would be no worker's name.
		if strings.Count(entry.Key, ".") != 1 || strings.ContainsAny(entry.Key, "*>") {
			return
		}
		var event Event
		event.App, event.ID = subjects.Sender(entry.Key)
		if !entry.Deleted {
			event.Beat = &entry.Value
		}
		each(event)
	}, ready)
}

// Remove deletes a worker's entry. If the worker lives, its next heartbeat brings the entry back.
func (r *Registry) Remove(ctx context.Context, app, id string) error {
	return r.bucket.Delete(ctx, subjects.WorkerKey(app, id))
}
