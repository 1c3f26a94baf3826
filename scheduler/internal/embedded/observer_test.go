package embedded_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/streams"
	"github.com/jetjob/jetjob/subjects"
)

func TestTheObserverViewsStreamsAndBuckets(t *testing.T) {
	f := start(t, t.TempDir())
	f.store(subjects.JournalEntries, "entry")
	f.store(subjects.Logs("billing", "settle"), "chunk")
	f.store(subjects.Heartbeats("billing", "w1"), "beat")
	_, js := f.observer()

	for name, want := range map[string]string{subjects.JournalStream: "entry", subjects.LogStream: "chunk"} {
		stream, err := js.Stream(t.Context(), name)
		require.NoError(t, err)
		got, err := stream.GetMsg(t.Context(), 1)
		require.NoError(t, err)
		assert.Equal(t, want, string(got.Data))

		viewer, err := stream.CreateConsumer(t.Context(), jetstream.ConsumerConfig{Durable: "pager", InactiveThreshold: time.Hour})
		require.NoError(t, err)
		pulled, err := viewer.Next()
		require.NoError(t, err)
		assert.Equal(t, want, string(pulled.Data()))
		require.NoError(t, stream.DeleteConsumer(t.Context(), viewer.CachedInfo().Name))
	}

	workers, err := js.KeyValue(t.Context(), subjects.WorkerBucket)
	require.NoError(t, err)
	keys, err := workers.Keys(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"billing.w1"}, keys)
}

func TestTheObserverHearsSchedulersAndNewApps(t *testing.T) {
	f := start(t, t.TempDir())
	conn, _ := f.observer()
	all := f.subscribe(conn, "jetjob.*.billing.w1")
	require.NoError(t, f.conn.Publish(subjects.Triggers("billing", "w1"), []byte("work")))
	assert.Equal(t, subjects.Triggers("billing", "w1"), f.next(all).Subject)

	worker := f.worker("billing")
	require.NoError(t, worker.Publish(subjects.Claims("billing", "w1"), nil))
	assert.Equal(t, subjects.Claims("billing", "w1"), f.next(all).Subject)
	require.NoError(t, worker.Publish(subjects.Results("billing", "w1"), nil))
	assert.Equal(t, subjects.Results("billing", "w1"), f.next(all).Subject)
}

func TestTheObserverChangesNothingAndSeesNoToken(t *testing.T) {
	f := start(t, t.TempDir())
	f.token("billing")
	f.store(subjects.Results("billing", "w1"), "taken")
	f.store(subjects.Results("billing", "w1"), "waiting")
	leader, err := f.js.CreateConsumer(t.Context(), subjects.ResultStream, jetstream.ConsumerConfig{Durable: subjects.ResultConsumer, AckWait: time.Hour})
	require.NoError(t, err)
	taken, err := leader.Next()
	require.NoError(t, err)
	before := f.stored()
	journal := f.subscribe(f.conn, subjects.JournalEntries)
	conn, js := f.observer()

	const results = subjects.ResultStream
	tokens := streams.OfBucket(subjects.TokenBucket)
	consumer := func(stream, config string) string {
		return fmt.Sprintf(`{"stream_name":%q,"config":{%s}}`, stream, config)
	}
	for subject, body := range map[string]string{
		"STREAM.PURGE." + results:                        "",
		"STREAM.DELETE." + results:                       "",
		"STREAM.MSG.DELETE." + results:                   `{"seq":1}`,
		"STREAM.CREATE.COPY":                             `{"name":"COPY"}`,
		"CONSUMER.PAUSE." + results + ".leader":          `{"pause_until":"2999-01-01T00:00:00Z"}`,
		"CONSUMER.DURABLE.CREATE." + results + ".leader": consumer(results, `"durable_name":"leader"`),
		"CONSUMER.CREATE." + results:                     consumer(results, `"deliver_subject":"jetjob.journal.entry"`),
		"CONSUMER.CREATE." + tokens:                      consumer(tokens, ""),
		"STREAM.INFO." + tokens:                          "",
		"STREAM.MSG.GET." + tokens:                       `{"seq":1}`,
		"DIRECT.GET." + tokens:                           `{"seq":1}`,
		"STREAM.SNAPSHOT." + tokens:                      `{"deliver_subject":"_INBOX_observer.x"}`,
	} {
		answer, err := conn.Request("$JS.API."+subject, []byte(body), patience)
		require.NoError(t, err, subject)
		assert.Contains(t, string(answer.Data), "read-only", subject)
	}

	require.NoError(t, conn.Publish(subjects.JournalEntries, []byte("forged")))
	require.NoError(t, conn.Publish(taken.Reply(), []byte("+ACK")))
	require.NoError(t, conn.PublishRequest("$JS.API.INFO", subjects.JournalEntries, nil))
	require.NoError(t, conn.PublishRequest("$JS.API.DIRECT.GET."+subjects.LogStream, subjects.JournalEntries, []byte(`{"seq":1}`)))
	inbox := conn.NewInbox()
	f.subscribe(conn, inbox)
	require.NoError(t, conn.PublishRequest("$JS.API.CONSUMER.MSG.NEXT."+results+".leader", inbox, nil))
	require.ErrorIs(t, js.DeleteConsumer(t.Context(), results, subjects.ResultConsumer), jetstream.ErrConsumerNotFound)
	namesake, err := js.CreateOrUpdateConsumer(t.Context(), results, jetstream.ConsumerConfig{Durable: subjects.ResultConsumer, InactiveThreshold: time.Hour})
	require.NoError(t, err)
	assert.Equal(t, "observer-leader", namesake.CachedInfo().Name)
	assert.Empty(t, namesake.CachedInfo().Config.Durable)

	seen, err := js.Consumer(t.Context(), results, subjects.ResultConsumer)
	require.NoError(t, err)
	assert.Equal(t, 1, seen.CachedInfo().NumAckPending)
	assert.EqualValues(t, 1, seen.CachedInfo().NumPending)
	assert.Equal(t, before, f.stored())
	_, err = journal.NextMsg(0)
	require.ErrorIs(t, err, nats.ErrTimeout)
}

func TestTheObserverGetsOnlyWhatIsListed(t *testing.T) {
	f := start(t, t.TempDir())
	conn, _ := f.observer()
	live := f.subscribe(conn, "jetjob.>")
	for _, subject := range []string{subjects.AuditChanges, subjects.Calls("node", "audit"), subjects.AlertState, "jetjob.added.later", subjects.JournalEntries} {
		require.NoError(t, f.conn.Publish(subject, []byte("{}")))
	}
	assert.Equal(t, subjects.JournalEntries, f.next(live).Subject)

	var readable []string
	for _, stream := range streams.Names() {
		for _, operation := range []string{"STREAM.INFO.", "STREAM.MSG.GET.", "DIRECT.GET.", "CONSUMER.CREATE."} {
			answer, err := conn.Request("$JS.API."+operation+stream, []byte(`{"seq":1}`), patience)
			if err != nil || !strings.Contains(string(answer.Data), "read-only") {
				readable = append(readable, stream)
				break
			}
		}
	}
	assert.ElementsMatch(t, []string{
		"JETJOB_JOURNAL", "JETJOB_CHECKPOINTS", "JETJOB_RESULTS", "JETJOB_HISTORY", "JETJOB_LOGS", "KV_jetjob_workers", "KV_jetjob_jobs", "KV_jetjob_lease",
	}, readable)
}

func TestObserversCannotUseUpTheConsumers(t *testing.T) {
	_, js := start(t, t.TempDir()).observer()
	var err error
	for range 65 {
		require.NoError(t, err)
		_, err = js.CreateConsumer(t.Context(), subjects.JournalStream, jetstream.ConsumerConfig{InactiveThreshold: time.Hour})
	}
	require.ErrorContains(t, err, "close some viewers")
}
