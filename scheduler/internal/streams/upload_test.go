package streams_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/natstest"
	"github.com/jetjob/jetjob/scheduler/internal/streams"
	"github.com/jetjob/jetjob/subjects"
)

func TestAnUploadPassesOnRefusals(t *testing.T) {
	t.Parallel()
	conn, _ := natstest.Start(t)
	var refusal *jetstream.APIError

	_, err := streams.StartUpload(t.Context(), conn, jetstream.StreamConfig{Name: subjects.JournalStream}, streams.Outline{})
	require.ErrorAs(t, err, &refusal, "the stream exists")

	upload, err := streams.StartUpload(t.Context(), conn, jetstream.StreamConfig{Name: "NEW"}, streams.Outline{})
	require.NoError(t, err)
	require.ErrorAs(t, upload.Finish(), &refusal, "the snapshot is empty")
	sent := conn.Stats().OutMsgs
	upload.Abort()
	assert.Equal(t, sent, conn.Stats().OutMsgs, "a second end might wait in vain for its answer")
}

// The mock answers before it listens, which is how a server of a cluster can look from another.
func TestAnUploadWaitsForItsListenerOnlyAtFirst(t *testing.T) {
	t.Parallel()
	conn, _ := natstest.StartBare(t, &server.Options{})
	_, err := conn.Subscribe(fmt.Sprintf(server.JSApiStreamRestoreT, "NEW"), func(msg *nats.Msg) { _ = msg.Respond([]byte(`{"deliver_subject":"chunks"}`)) })
	require.NoError(t, err)
	upload, err := streams.StartUpload(t.Context(), conn, jetstream.StreamConfig{Name: "NEW"}, streams.Outline{})
	require.NoError(t, err)

	received, written := conn.Stats().InMsgs, make(chan error, 1)
	go func() {
		_, err := upload.Write([]byte("first"))
		written <- err
	}()
	require.Eventually(t, func() bool { return conn.Stats().InMsgs > received }, time.Minute, time.Millisecond, "nobody listens")
	listener, err := conn.Subscribe("chunks", func(msg *nats.Msg) { _ = msg.Respond(nil) })
	require.NoError(t, err)
	require.NoError(t, <-written)

	require.NoError(t, listener.Unsubscribe())
	sent := conn.Stats().OutMsgs
	require.ErrorIs(t, upload.Finish(), nats.ErrNoResponders)
	assert.Equal(t, sent+1, conn.Stats().OutMsgs, "a server that has given up does not come back")
}
