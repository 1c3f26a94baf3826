package embedded_test

import (
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
)

func storedBy(app string) []string {
	return []string{subjects.Results(app, "w1"), subjects.Logs(app, "settle"), subjects.Heartbeats(app, "w1")}
}

func TestAWorkerTalksToTheScheduler(t *testing.T) {
	f := start(t, t.TempDir())
	worker := f.worker("billing")

	claims := f.subscribe(f.conn, subjects.Claims(subjects.Any, subjects.Any))
	require.NoError(t, worker.Publish(subjects.Claims("billing", "w1"), []byte("claim")))
	assert.Equal(t, subjects.Claims("billing", "w1"), f.next(claims).Subject)

	deliveries := f.subscribe(worker, subjects.Triggers("billing", "w1"))
	require.NoError(t, f.conn.Publish(subjects.Triggers("billing", "w1"), []byte("work")))
	assert.Equal(t, "work", string(f.next(deliveries).Data))

	js, err := jetstream.New(worker, jetstream.WithDefaultTimeout(patience))
	require.NoError(t, err)
	for _, subject := range storedBy("billing") {
		_, err := js.Publish(t.Context(), subject, make([]byte, subjects.MaxMessageBytes))
		require.NoError(t, err)
		assert.EqualValues(t, 1, f.stored()[subject])
	}
}

func TestOnlyAPingToAnAbsentWorkerIsAnswered(t *testing.T) {
	f := start(t, t.TempDir())
	observer, _ := f.observer()
	worker := f.worker("billing")
	f.subscribe(observer, "jetjob.>")
	signals := f.subscribe(worker, subjects.Signals("billing", "here"))
	absences := f.subscribe(f.conn, subjects.Absences(subjects.Any, subjects.Any))
	ping := func(app, id string) {
		require.NoError(t, f.conn.PublishRequest(subjects.Signals(app, id), subjects.Absences(app, id), []byte("{}")))
		require.NoError(t, f.conn.Flush())
	}
	answers := func() int {
		n, _, err := absences.Pending()
		require.NoError(t, err)
		return n
	}

	ping("billing", "here")
	f.next(signals)
	require.Zero(t, answers())

	ping("billing", "gone")
	ping("never-seen", "gone")
	require.Equal(t, 2, answers())
	_, err := absences.NextMsg(patience)
	require.ErrorIs(t, err, nats.ErrNoResponders)

	worker.Close()
	require.Eventually(t, func() bool {
		ping("billing", "here")
		return answers() > 1
	}, patience, time.Millisecond)
}

func TestAWorkerReadsNothingOfOthers(t *testing.T) {
	f := start(t, t.TempDir())
	worker := f.worker("billing")
	for _, subject := range []string{">", "jetjob.>", subjects.Triggers("shop", "w1"), subjects.Signals(subjects.Any, "w1"), "$KV.>"} {
		_, err := f.subscribe(worker, subject).NextMsg(patience)
		require.ErrorIs(t, err, nats.ErrPermissionViolation, subject)
	}

	// Inboxes have the same names in every account, and are not the same.
	inboxes := f.subscribe(worker, "_INBOX.>")
	f.store(subjects.JournalEntries, "{}")
	_, err := f.worker("shop").Request(subjects.Results("shop", "w1"), nil, patience)
	require.NoError(t, err)
	require.NoError(t, worker.PublishRequest("$JS.API.STREAM.MSG.GET."+subjects.JournalStream, "_INBOX.journal", []byte(`{"seq":1}`)))
	require.NoError(t, worker.PublishRequest(subjects.Results("billing", "w1"), "_INBOX.own", nil))
	assert.Equal(t, "_INBOX.own", f.next(inboxes).Subject)
}

func TestAWorkerWritesNothingOfOthers(t *testing.T) {
	f := start(t, t.TempDir())
	worker := f.worker("billing")
	theirs := append(storedBy("shop"), subjects.JournalEntries, "$KV."+subjects.LeaseBucket+".x")
	for _, subject := range theirs[:len(theirs)-1] {
		f.store(subject, "theirs")
	}
	before := f.stored()
	theirs = append(theirs, subjects.Claims("shop", "w1"), subjects.Signals("shop", "w1"), subjects.Absences("shop", "w1"),
		subjects.Triggers("billing", "w1"), "$JS.API.STREAM.PURGE."+subjects.JournalStream)
	var taps []*nats.Subscription
	for _, subject := range theirs {
		taps = append(taps, f.subscribe(f.conn, subject))
	}

	for _, own := range storedBy("billing") {
		for _, subject := range theirs {
			require.NoError(t, worker.Publish(subject, []byte("forged")))
			require.NoError(t, worker.PublishRequest(own, subject, []byte("the ack goes to the reply subject")))
		}
		// A stream answers in order, so this answer comes after all of the above.
		answer, err := worker.RequestMsg(&nats.Msg{Subject: own, Header: nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupAll}}}, patience)
		require.NoError(t, err)
		assert.NotContains(t, string(answer.Data), "error", "the header is dropped")
	}

	require.NoError(t, f.conn.Flush())
	for _, tap := range taps {
		pending, _, err := tap.Pending()
		require.NoError(t, err)
		assert.Zero(t, pending, tap.Subject)
	}
	after := f.stored()
	for _, own := range storedBy("billing") {
		delete(after, own)
	}
	assert.Equal(t, before, after)
}
