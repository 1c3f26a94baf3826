package kvstore_test

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/kvstore"
	"github.com/jetjob/jetjob/subjects"
)

func TestTheLifeOfAKey(t *testing.T) {
	n, _ := withBucket(t, jetstream.KeyValueConfig{Bucket: "numbers"})
	ctx := t.Context()
	bucket, err := kvstore.Open[int](ctx, n.connect(), "numbers")
	require.NoError(t, err)
	keys, err := bucket.Keys(ctx)
	require.NoError(t, err)
	assert.Empty(t, keys)

	first, err := bucket.Create(ctx, "b", 1)
	require.NoError(t, err)
	second, err := bucket.Update(ctx, "b", 2, first)
	require.NoError(t, err)
	require.ErrorIs(t, bucket.DeleteAt(ctx, "b", first), kvstore.ErrConflict)
	entry, err := bucket.Get(ctx, "b")
	require.NoError(t, err)
	assert.Equal(t, 2, entry.Value)
	assert.Equal(t, second, entry.Revision)

	for _, key := range []string{"c", "a"} {
		_, err = bucket.Put(ctx, key, 3)
		require.NoError(t, err)
	}
	require.NoError(t, bucket.Delete(ctx, "b"))
	_, err = bucket.Get(ctx, "b")
	require.ErrorIs(t, err, kvstore.ErrNotFound)
	keys, err = bucket.Keys(ctx)
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "c"}, keys)

	_, err = bucket.Create(ctx, "b", 4)
	require.NoError(t, err)
}

func TestAValueOfANewerReleaseIsNotRead(t *testing.T) {
	n, kv := withBucket(t, jetstream.KeyValueConfig{Bucket: "beats"})
	_, err := kv.PutString(t.Context(), "key", `{"v":99}`)
	require.NoError(t, err)
	bucket, err := kvstore.Open[subjects.Heartbeat](t.Context(), n.connect(), "beats")
	require.NoError(t, err)
	_, err = bucket.Get(t.Context(), "key")
	require.ErrorIs(t, err, subjects.ErrNewer)
}

func TestOneRacingWriteWinsAndTheRestConflict(t *testing.T) {
	race := func(t *testing.T, n *node) {
		bucket, err := kvstore.Open[int](t.Context(), n.connect(), "numbers")
		require.NoError(t, err)
		var revision uint64
		for _, write := range []func() (uint64, error){
			func() (uint64, error) { return bucket.Create(t.Context(), "key", 1) },
			func() (uint64, error) { return bucket.Update(t.Context(), "key", 2, revision) },
		} {
			var won atomic.Uint64
			var writers sync.WaitGroup
			for range 20 {
				writers.Go(func() {
					if written, err := write(); err == nil {
						assert.Zero(t, won.Swap(written), "two writes won")
					} else {
						assert.ErrorIs(t, err, kvstore.ErrConflict)
					}
				})
			}
			writers.Wait()
			require.Greater(t, won.Load(), revision)
			revision = won.Load()
		}
	}
	t.Run("one replica", func(t *testing.T) {
		n, _ := withBucket(t, jetstream.KeyValueConfig{Bucket: "numbers"})
		race(t, n)
	})
	t.Run("three replicas", func(t *testing.T) { race(t, withReplicatedBucket(t, "numbers")) })
}
