package auth

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/jetjob/jetjob/kvstore"
)

// freshFor is how long a token stays good after it has been revoked, while the bucket can be read.
const freshFor = time.Second

// known is a copy of the token bucket. It is read from any replica, and serves while none answers,
// because workers and clients change servers just when the bucket may be electing a leader.
type known struct {
	changes *kvstore.Changes[record]
	reading singleflight.Group

	mu      sync.Mutex
	records map[string]record // by key
	readAt  time.Time
}

func newKnown(bucket *kvstore.Bucket[record]) *known {
	return &known{changes: bucket.Changes(), records: map[string]record{}}
}

// find returns no key for a token that is not there, and with that an error if the copy may be out of date.
func (k *known) find(ctx context.Context, token string) (key string, r record, err error) {
	sum := hash(token)
	if key, r, fresh := k.lookUp(sum); key != "" && fresh {
		return key, r, nil
	}
	_, err, _ = k.reading.Do("", func() (any, error) { return nil, k.read(context.WithoutCancel(ctx)) })
	key, r, _ = k.lookUp(sum)
	return key, r, err
}

// lookUp may take a time that depends on the hash, which tells nothing of a token.
func (k *known) lookUp(sum string) (key string, r record, fresh bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for key, r := range k.records {
		if r.Hash == sum {
			return key, r, time.Since(k.readAt) < freshFor
		}
	}
	return "", record{}, false
}

func (k *known) read(ctx context.Context) error {
	err := k.changes.Read(ctx, func(entry kvstore.Entry[record]) {
		k.mu.Lock()
		defer k.mu.Unlock()
		if k.records[entry.Key] = entry.Value; entry.Deleted {
			delete(k.records, entry.Key)
		}
	})
	k.mu.Lock()
	defer k.mu.Unlock()
	k.readAt = time.Now() // also after a failure, so that not every request waits for a store that is away
	return err
}
