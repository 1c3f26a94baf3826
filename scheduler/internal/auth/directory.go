package auth

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/kvstore"
	"github.com/jetjob/jetjob/scheduler/internal/streams"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Directory keeps users and their credentials, for all schedulers alike. A method that takes
// something away returns only when no scheduler can still honour it.
type Directory struct {
	js     jetstream.JetStream
	bucket *kvstore.Bucket[item]
	cache  *cache
}

// item is a user or a credential, as its key says.
type item struct {
	subjects.Header
	User       *user       `json:"user,omitempty"`
	Credential *credential `json:"credential,omitempty"`
}

// OpenDirectory opens the bucket.
func OpenDirectory(ctx context.Context, js jetstream.JetStream) (*Directory, error) {
	bucket, err := kvstore.Open[item](ctx, js, subjects.AccessBucket)
	if err != nil {
		return nil, err
	}
	d := &Directory{js: js, bucket: bucket}
	d.cache = newCache(func(ctx context.Context, key string) (item, error) {
		entry, err := d.read(ctx, key)
		return entry.Value, err
	})
	return d, nil
}

// read gives the zero entry for a key that is not there.
func (d *Directory) read(ctx context.Context, key string) (kvstore.Entry[item], error) {
	entry, err := streams.Hedge(ctx, func(ctx context.Context) (kvstore.Entry[item], error) { return d.bucket.Get(ctx, key) })
	if errors.Is(err, kvstore.ErrNotFound) {
		return kvstore.Entry[item]{}, nil
	}
	return entry, err
}

func (d *Directory) remove(ctx context.Context, key string, change job.AuditChange, w Witness) error {
	return settle(w(ctx, revocation(change), func(ctx context.Context) error { return d.bucket.Delete(ctx, key) }))
}

// all reads the bucket, by key. Deleted entries are among them, with no value.
func (d *Directory) all(ctx context.Context) (map[string]kvstore.Entry[item], error) {
	entries := map[string]kvstore.Entry[item]{}
	return entries, d.bucket.Changes().Read(ctx, func(entry kvstore.Entry[item]) { entries[entry.Key] = entry })
}

// Sweep removes the credentials that can never be used again, and the marks of old deletions.
func (d *Directory) Sweep(ctx context.Context, now time.Time) error {
	entries, err := d.all(ctx)
	if err != nil {
		return err
	}
	stream, err := streams.LookUp(ctx, d.js, streams.OfBucket(subjects.AccessBucket))
	if err != nil {
		return err
	}
	for key, entry := range entries {
		c := entry.Value.Credential
		if entry.Deleted && now.Sub(entry.Stored) > time.Hour || c != nil && now.After(c.ExpiresAt) {
			// Up to this revision only, so that a user who has been added again stays.
			err := stream.Purge(ctx, jetstream.WithPurgeSubject("$KV."+subjects.AccessBucket+"."+key), jetstream.WithPurgeSequence(entry.Revision+1))
			if err != nil {
				return err
			}
		}
	}
	return nil
}
