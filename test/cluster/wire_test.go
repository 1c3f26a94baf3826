package cluster_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/test/harness"
)

// store publishes as a worker does: again and again, until a stream has the message.
func store(t *testing.T, conn *nats.Conn, msg *nats.Msg) (ack jetstream.PubAck) {
	t.Helper()
	harness.Await(t, "a message to be stored on "+msg.Subject, func() bool {
		answer, err := conn.RequestMsg(msg, 5*time.Second)
		return err == nil && json.Unmarshal(answer.Data, &ack) == nil && ack.Sequence > 0
	})
	return ack
}

// fromTheFuture adds a field that no release knows.
func fromTheFuture(t *testing.T, message subjects.Message) []byte {
	data, err := subjects.Marshal(message)
	require.NoError(t, err)
	return []byte(`{"added_later":{"list":[1,"two"]},` + string(data[1:]))
}

func TestWhatWorkersSendToAnEmbeddedCluster(t *testing.T) {
	t.Parallel()
	s := startSite(t, harness.SchedulerConfig{Flags: patient})
	s.Nodes[0].Apply(everySecond("tick", ""))
	worker := func(t *testing.T, node *harness.Scheduler) *nats.Conn {
		access := node.Access("raw")
		return harness.Connect(t, access.URL, nats.Token(access.Token)).Conn()
	}
	beat := fromTheFuture(t, &subjects.Heartbeat{Header: subjects.Current, Name: "future", Slots: 1, Handlers: []string{"h"}})
	report := fromTheFuture(t, &subjects.Report{Header: subjects.Current})

	t.Run("unknown fields are ignored, and a heartbeat can be deleted", func(t *testing.T) {
		conn, leader := worker(t, s.Nodes[2]), s.Leader()
		listed := func(want int) func() bool {
			return func() bool {
				workers, err := leader.Client.Workers(t.Context(), "raw")
				return err == nil && len(workers) == want
			}
		}
		store(t, conn, &nats.Msg{Subject: subjects.Heartbeats("raw", "w1"), Data: beat})
		store(t, conn, &nats.Msg{Subject: subjects.Results("raw", "w1"), Data: report})
		require.NoError(t, conn.Publish(subjects.Claims("raw", "w1"), fromTheFuture(t, &subjects.Claim{Header: subjects.Current, Number: 1})))
		harness.Await(t, "the worker to be listed", listed(1))
		store(t, conn, &nats.Msg{Subject: subjects.Heartbeats("raw", "w1"), Header: nats.Header{"KV-Operation": {"DEL"}}})
		harness.Await(t, "the worker to leave", listed(0))
		s.awaitFire("tick")
		status, err := leader.Client.Status(t.Context())
		require.NoError(t, err)
		assert.Zero(t, status.Discarded)
	})

	t.Run("no header reaches a stream", func(t *testing.T) {
		for i, node := range s.Nodes {
			conn, observer := worker(t, node), s.Nodes[(i+1)%len(s.Nodes)].Observe()
			for subject, data := range map[string][]byte{
				subjects.Results("raw", "w2"): report, subjects.Logs("raw", "job"): []byte("{}"), subjects.Heartbeats("raw", "w2"): beat,
			} {
				ack := store(t, conn, &nats.Msg{Subject: subject, Data: data, Header: nats.Header{
					jetstream.ExpectedLastMsgIDHeader: {"wrong"}, jetstream.MsgRollup: {"all"}, "KV-Operation": {"PURGE"},
				}})
				stream, err := observer.Stream(t.Context(), ack.Stream)
				require.NoError(t, err)
				var msg *jetstream.RawStreamMsg
				harness.Await(t, "the observer to read it", func() bool {
					msg, err = stream.GetMsg(t.Context(), ack.Sequence)
					return err == nil
				})
				assert.Equal(t, data, msg.Data)
				for _, name := range []string{jetstream.ExpectedLastMsgIDHeader, jetstream.MsgRollup, "KV-Operation"} {
					assert.Empty(t, msg.Header.Get(name), "%s on %s", name, subject)
				}
			}
		}
		s.awaitFire("tick")
	})

	t.Run("messages keep their order, and an observer on another node sees them", func(t *testing.T) {
		const count = 500
		conn, observer := worker(t, s.Nodes[0]), s.Nodes[1].Observe()
		subject := subjects.Logs("raw", "ordered")
		viewer, err := observer.OrderedConsumer(t.Context(), subjects.LogStream, jetstream.OrderedConsumerConfig{FilterSubjects: []string{subject}})
		require.NoError(t, err)
		for i := range count {
			require.NoError(t, conn.PublishRequest(subject, conn.NewInbox(), fmt.Append(nil, i)))
		}
		messages, err := viewer.Messages()
		require.NoError(t, err)
		defer messages.Stop()
		for i := range count {
			msg, err := messages.Next(jetstream.NextMaxWait(harness.Patience))
			require.NoError(t, err)
			require.Equal(t, fmt.Sprint(i), string(msg.Data()))
		}

		live, err := s.Nodes[2].Observe().Conn().SubscribeSync("jetjob.>")
		require.NoError(t, err)
		harness.Await(t, "a live result of a worker on another node", func() bool {
			for {
				if msg, err := live.NextMsg(time.Millisecond); err != nil || strings.HasPrefix(msg.Subject, "jetjob.result."+app) {
					return err == nil
				}
			}
		})
	})
}
