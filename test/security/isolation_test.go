package security_test

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/test/harness"
)

func dial(t *testing.T, url string, credential nats.Option) *nats.Conn {
	return harness.Connect(t, url, credential, nats.PermissionErrOnSubscribe(true), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})).Conn()
}

// keepsToItself has a connection of one app try to reach another, which has a worker. Inside can read the streams.
func keepsToItself(t *testing.T, s *harness.Scheduler, app, other string, conn *nats.Conn, inside jetstream.JetStream) {
	t.Helper()
	for _, subject := range append(subjects.ToWorkers(other), append(subjects.FromWorkers(other), ">", subjects.AllJournal, "$KV.>", "$SYS.>")...) {
		sub, err := conn.SubscribeSync(subject)
		require.NoError(t, err)
		_, err = sub.NextMsg(harness.Patience)
		require.ErrorIs(t, err, nats.ErrPermissionViolation, subject)
	}

	forged := map[string]string{
		subjects.Results(other, "forged"):    subjects.ResultStream,
		subjects.Logs(other, "forged"):       subjects.LogStream,
		subjects.Heartbeats(other, "forged"): "KV_" + subjects.WorkerBucket,
		"jetjob.journal.forged":              subjects.JournalStream,
	}
	require.NoError(t, conn.Publish("$JS.API.STREAM.PURGE."+subjects.LogStream, nil))
	for _, own := range []string{subjects.Results(app, "own"), subjects.Logs(app, "own"), subjects.Heartbeats(app, "own"), subjects.Outputs(app, "own")} {
		for subject := range forged {
			require.NoError(t, conn.Publish(subject, []byte("{}")))
			require.NoError(t, conn.PublishRequest(own, subject, []byte("{}")))
		}
		harness.Await(t, "an answer, which follows those to the above", func() bool {
			_, err := conn.RequestMsg(&nats.Msg{Subject: own, Data: []byte("{}"), Header: nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupAll}}}, 5*time.Second)
			return err == nil
		})
	}

	stored := func(stream, subject string) int {
		found, err := inside.Stream(t.Context(), stream)
		require.NoError(t, err)
		info, err := found.Info(t.Context(), jetstream.WithSubjectFilter(subject))
		require.NoError(t, err)
		return len(info.State.Subjects)
	}
	for subject, stream := range forged {
		assert.Zero(t, stored(stream, subject), subject)
	}
	assert.Positive(t, stored(subjects.LogStream, subjects.Logs(other, subjects.Any)))
	assert.Positive(t, stored("KV_"+subjects.WorkerBucket, subjects.Heartbeats(other, subjects.Any)))

	inboxes, err := conn.SubscribeSync(subjects.Inboxes)
	require.NoError(t, err)
	require.NoError(t, conn.Flush())
	greets(t, s, other)
	require.NoError(t, conn.Flush()) // so that whatever was sent to it has arrived
	_, err = inboxes.NextMsg(0)
	require.ErrorIs(t, err, nats.ErrTimeout, "answers to the other app's worker")
}

// outlastsAFlood runs jobs of one app while another sends all that it can, from ever new workers.
func outlastsAFlood(t *testing.T, s *harness.Scheduler, noisy, quiet string, conn *nats.Conn) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	var flood sync.WaitGroup
	defer flood.Wait()
	defer stop()
	padding := bytes.Repeat([]byte(" "), 1<<10)
	message := fmt.Appendf(nil, `{"v":%d,"number":1%s}`, subjects.Version, padding)
	send := func(from, to int) {
		for i := from; i < to && ctx.Err() == nil; i++ {
			worker := fmt.Sprint("w", i)
			for _, subject := range []string{subjects.Claims(noisy, worker), subjects.Results(noisy, worker), subjects.Logs(noisy, "job")} {
				_ = conn.PublishRequest(subject, "_INBOX.flood", message)
			}
		}
	}
	send(0, 20_000) // more than the queues hold
	flood.Go(func() { send(20_000, 100_000) })
	for range 3 {
		greets(t, s, quiet)
	}
}
