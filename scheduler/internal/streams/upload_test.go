package streams_test

import (
	"testing"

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
