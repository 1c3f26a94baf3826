package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/test/harness"
)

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
