package e2e

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/test/harness"
)

// bucket reads the values of a bucket by key, with requests that the observer may make.
func bucket[V any](t *testing.T, js jetstream.JetStream, name string) map[string]V {
	t.Helper()
	kv, err := js.KeyValue(t.Context(), name)
	require.NoError(t, err)
	watcher, err := kv.WatchAll(t.Context())
	require.NoError(t, err)
	defer func() { _ = watcher.Stop() }() // its consumer expires anyway
	values := map[string]V{}
	for entry := <-watcher.Updates(); entry != nil; entry = <-watcher.Updates() {
		if entry.Operation() == jetstream.KeyValuePut {
			var value V
			require.NoError(t, json.Unmarshal(entry.Value(), &value))
			values[entry.Key()] = value
		}
	}
	return values
}

func TestBucketsShowWorkersAndJobs(t *testing.T) {
	s := embedded(t)
	w := s.worker("a", "--slots=7", "--label=zone=eu")
	js := s.Observe()
	beats := slices.Collect(maps.Values(bucket[subjects.Heartbeat](t, js, subjects.WorkerBucket)))
	require.Len(t, beats, 1)
	assert.Equal(t, []any{"a", 7, []string{"witness"}, map[string]string{"zone": "eu"}}, []any{beats[0].Name, beats[0].Slots, beats[0].Handlers, beats[0].Labels})
	registry, err := js.Stream(t.Context(), "KV_"+subjects.WorkerBucket)
	require.NoError(t, err)
	assert.Equal(t, 90*time.Second, registry.CachedInfo().Config.MaxAge)

	w.Stop()
	assert.Empty(t, bucket[subjects.Heartbeat](t, js, subjects.WorkerBucket))
	s.AwaitWorkers(app)

	s.Apply(jobFile("kept", ""), jobFile("dropped", ""))
	s.await("both jobs in the bucket", func() bool { return len(bucket[subjects.Listing](t, js, subjects.JobBucket)) == 2 })
	s.Apply(jobFile("kept", "title: Edited, paused: true"))
	require.NoError(t, s.Client.DeleteJob(t.Context(), ref("dropped"), 0))
	s.crash()
	js = s.Observe()
	s.await("the bucket to follow", func() bool {
		jobs := bucket[subjects.Listing](t, js, subjects.JobBucket)
		kept := jobs["shop.kept"]
		return len(jobs) == 1 && kept.Paused && kept.Spec.Title == "Edited"
	})
}

func TestNewLeaderMendsTheBucketOfJobs(t *testing.T) {
	s := external(t)
	js := harness.Connect(t, s.nats.URL)
	listed := func() map[string]subjects.Listing { return bucket[subjects.Listing](t, js, subjects.JobBucket) }
	s.Apply(jobFile("missing", ""), jobFile("right", ""), jobFile("stale", ""))
	s.await("the jobs in the bucket", func() bool { return len(listed()) == 3 })

	kv, err := js.KeyValue(t.Context(), subjects.JobBucket)
	require.NoError(t, err)
	right, err := kv.Get(t.Context(), "shop.right")
	require.NoError(t, err)
	require.NoError(t, kv.Delete(t.Context(), "shop.missing"))
	for _, key := range []string{"shop.stale", "shop.gone", "stray"} {
		_, err := kv.Put(t.Context(), key, right.Value())
		require.NoError(t, err)
	}
	s.crash()
	s.await("the bucket to be mended", func() bool {
		jobs := listed()
		return len(jobs) == 3 && jobs["shop.missing"].Spec != nil && jobs["shop.stale"].Spec.Name == "stale"
	})
	after, err := kv.Get(t.Context(), "shop.right")
	require.NoError(t, err)
	require.Equal(t, right.Revision(), after.Revision(), "what was right is not written again")
}
