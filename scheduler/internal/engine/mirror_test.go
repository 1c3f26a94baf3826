package engine

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/kvstore"
	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/scheduler/internal/natstest"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// withListings makes an engine that has only a connection and the bucket of jobs.
func withListings(t *testing.T) *Engine {
	conn, js := natstest.StartBare(t, &server.Options{JetStream: true})
	_, err := js.CreateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: subjects.JobBucket})
	require.NoError(t, err)
	listings, err := kvstore.Open[subjects.Listing](t.Context(), js, subjects.JobBucket)
	require.NoError(t, err)
	return &Engine{config: Config{JS: js}, conn: conn, listings: listings}
}

func newLeader(t *testing.T) *core.Leader {
	l, err := core.NewLeader(core.NewState(), core.DefaultConfig(), "n", 0, now())
	require.NoError(t, err)
	return l
}

func create(t *testing.T, l *core.Leader, name string) {
	_, err := l.Apply(now(), core.Apply{Jobs: []*job.Spec{{App: "a", Name: name, Handler: "h"}}})
	require.NoError(t, err)
}

func remove(t *testing.T, l *core.Leader, name string) {
	_, err := l.Delete(now(), core.Delete{Job: job.Ref{App: "a", Name: name}})
	require.NoError(t, err)
}

func startMirror(t *testing.T, m *mirror) {
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, m.run(t.Context())) })
	t.Cleanup(running.Wait)
}

func requireMirrored(t *testing.T, e *Engine, l *core.Leader) {
	t.Helper()
	want := map[string]int64{}
	for _, listing := range l.Listings() {
		want[keyOf(listing)] = listing.Definition.UID
	}
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		got := map[string]int64{}
		require.NoError(c, e.listings.Changes().Read(context.Background(), func(entry kvstore.Entry[subjects.Listing]) {
			if got[entry.Key] = entry.Value.UID; entry.Deleted || entry.Value.UID == 0 {
				delete(got, entry.Key)
			}
		}))
		assert.Equal(c, want, got)
	}, 20*time.Second, 5*time.Millisecond)
}

func TestTheMirrorFollowsANameFromJobToJobWithinOneCommit(t *testing.T) {
	t.Parallel()
	e, l := withListings(t), newLeader(t)
	names := []string{"b", "c", "d", "e", "f", "g", "h", "i"} // enough that no lucky order passes
	for _, name := range append(names, "gone") {
		create(t, l, name)
	}
	l.Flush(now())
	m := newMirror(e, l.Listings())
	startMirror(t, m)
	requireMirrored(t, e, l)

	for _, name := range append(names, "gone") {
		for range 2 {
			remove(t, l, name)
			create(t, l, name)
		}
	}
	remove(t, l, "gone")
	m.update(l.Flush(now()).Changed)
	requireMirrored(t, e, l)

	create(t, l, "last") // once this is there, the commit before has been written whole
	m.update(l.Flush(now()).Changed)
	requireMirrored(t, e, l)
}

func TestAStrayKeyThatCannotBeDeletedDoesNotStopTheMirror(t *testing.T) {
	t.Parallel()
	e, l := withListings(t), newLeader(t)
	_, err := e.config.JS.Publish(t.Context(), "$KV."+subjects.JobBucket+".a.typo!", []byte(`{"v":1}`))
	require.NoError(t, err)
	create(t, l, "j")
	startMirror(t, newMirror(e, l.Listings()))
	requireMirrored(t, e, l)
}
