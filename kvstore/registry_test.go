package kvstore_test

import (
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/kvstore"
	"github.com/jetjob/jetjob/subjects"
)

func TestTheRegistryTellsEachChangeOnceThroughRestarts(t *testing.T) {
	config := jetstream.KeyValueConfig{Bucket: subjects.WorkerBucket, RePublish: hints(subjects.WorkerBucket)}
	n, _ := withBucket(t, config)
	beat := func(key, value string) {
		_, err := n.connect().Publish(t.Context(), "$KV."+subjects.WorkerBucket+"."+key, []byte(value))
		require.NoError(t, err)
	}
	const good = `{"v":1,"name":"alpha"}`
	beat("billing.w1", good)
	beat("billing.bad", "not JSON")
	beat("billing.unversioned", "{}")
	beat("no-app", good)

	js := n.connect()
	registry, err := kvstore.NewRegistry(t.Context(), js, nil)
	require.NoError(t, err)
	events, ended := make(chan string, 100), make(chan error, 1)
	go func() {
		ended <- registry.Watch(t.Context(), func(event kvstore.Event) {
			name := "deleted"
			if event.Beat != nil {
				name = event.Beat.Name
			}
			events <- event.App + " " + event.ID + " " + name
		}, func() { events <- "ready" })
	}()
	assert.Equal(t, "billing w1 alpha", receive(t, events))
	assert.Equal(t, "ready", receive(t, events))

	n.stop()
	n.start()
	beat("shop.w2", good)
	assert.Equal(t, "shop w2 alpha", receive(t, events))
	require.NoError(t, registry.Remove(t.Context(), "billing", "w1"))
	assert.Equal(t, "billing w1 deleted", receive(t, events))

	// A crash can lose the bucket's newest entries, and their revisions are then used again.
	n.stop()
	n.options.StoreDir = t.TempDir()
	t.Cleanup(n.stop)
	n.start()
	_, err = n.connect().CreateKeyValue(t.Context(), config)
	require.NoError(t, err)
	beat("shop.w3", good)
	assert.Equal(t, "shop w3 alpha", receive(t, events))

	js.Conn().Close()
	require.ErrorIs(t, receive(t, ended), nats.ErrConnectionClosed)
}
