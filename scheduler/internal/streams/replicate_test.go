package streams_test

import (
	"math/rand/v2"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/natstest"
	"github.com/jetjob/jetjob/scheduler/internal/streams"
	"github.com/jetjob/jetjob/subjects"
)

func TestReplicateKeepsSequencesAndTimesAndCanStartOver(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	_, single := natstest.Start(t)
	_, cluster := natstest.StartCluster(t)
	noise := make([]byte, 512<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	const count = 24 // more than a snapshot sends without an acknowledgement
	for range count {
		_, err := single.Publish(ctx, subjects.Logs("shop", "talk"), noise)
		require.NoError(t, err)
	}
	old, err := single.Stream(ctx, subjects.LogStream)
	require.NoError(t, err)
	require.NoError(t, old.Purge(ctx, jetstream.WithPurgeSequence(3)))
	before, err := old.Info(ctx)
	require.NoError(t, err)

	for range 2 {
		require.NoError(t, streams.Replicate(ctx, single, cluster, 3))
	}
	require.NoError(t, streams.Ensure(ctx, cluster, streams.Config{}))
	for _, name := range streams.Names() {
		stream, err := streams.LookUp(ctx, cluster, name)
		require.NoError(t, err)
		assert.Equal(t, 3, stream.CachedInfo().Config.Replicas, name)
		if name == subjects.LogStream {
			assert.Equal(t, before.State, stream.CachedInfo().State)
		}
	}
}

func TestAnExistingClusterGoesToThreeReplicasWithoutTheUnsyncedStreams(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	_, js := natstest.StartCluster(t)
	require.NoError(t, streams.Ensure(ctx, js, streams.Config{Replicas: 1}))
	_, err := js.Publish(ctx, subjects.JournalEntries, []byte("kept"))
	require.NoError(t, err)
	require.ErrorContains(t, streams.Ensure(ctx, js, streams.Config{Replicas: 3}), "nats stream rm")

	for _, name := range []string{"JETJOB_LOGS", "KV_jetjob_workers", "KV_jetjob_lease", "KV_jetjob_jobs"} {
		require.NoError(t, js.DeleteStream(ctx, name))
	}
	require.NoError(t, streams.Ensure(ctx, js, streams.Config{Replicas: 3}))
	journal, err := streams.LookUp(ctx, js, subjects.JournalStream)
	require.NoError(t, err)
	assert.Equal(t, 3, journal.CachedInfo().Config.Replicas)
	assert.EqualValues(t, 1, journal.CachedInfo().State.Msgs)
}
