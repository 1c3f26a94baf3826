package kvstore_test

import (
	"context"
	"sync"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/kvstore"
	"github.com/jetjob/jetjob/subjects"
)

func hints(bucket string) *jetstream.RePublish {
	return &jetstream.RePublish{Source: "$KV." + bucket + ".>", Destination: subjects.Changed(bucket), HeadersOnly: true}
}

func TestAWatchFindsAChangeWhoseHintWasLost(t *testing.T) {
	n, _ := withBucket(t, jetstream.KeyValueConfig{Bucket: "mute"})
	js := n.connect()
	bucket, err := kvstore.Open[int](t.Context(), js, "mute")
	require.NoError(t, err)
	reads, err := js.Conn().SubscribeSync("$JS.API.DIRECT.GET.KV_mute")
	require.NoError(t, err)

	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	values := make(chan int, 1)
	watching.Go(func() {
		assert.ErrorIs(t, bucket.Watch(ctx, func(entry kvstore.Entry[int]) { values <- entry.Value }, nil), context.Canceled)
	})
	for range 2 { // after which it is quiet
		_, err := reads.NextMsg(patience)
		require.NoError(t, err)
	}
	_, err = bucket.Put(ctx, "key", 7)
	require.NoError(t, err)
	assert.Equal(t, 7, receive(t, values))
}
