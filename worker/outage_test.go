package worker_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

func TestResultOutlivesAnOutage(t *testing.T) {
	t.Parallel()
	r, h := newRig(t), newHeld(true)
	r.start(worker.Config{}, h.Handler)
	r.trigger(r.nudge(), work("held", 1))
	await(t, h.started)
	r.stopServer()
	close(h.release)
	r.awaitComplaint("cannot be reached")
	r.stop()

	r.startServer()
	require.NoError(t, r.wait())
	result := r.result()
	assert.Equal(t, int64(1), result.Attempt)
	assert.Empty(t, result.Status)
}

func TestStartsBeforeEverythingElse(t *testing.T) {
	t.Parallel()
	r := newBareRig(t)
	r.stopServer()
	r.gate.setToken("not yet")
	r.launch(worker.Config{}, noop)
	r.awaitComplaint("cannot be reached")

	r.startServer()
	r.awaitComplaint("refuses the worker's credential")
	require.Eventually(t, func() bool {
		stats, err := r.server.Varz(nil)
		return err == nil && stats.TotalConnections > 3
	}, patience, 10*time.Millisecond)
	assert.Equal(t, 1, r.said.FilterMessageSnippet("refuses the worker's credential").Len(), "it says so once, however often it tries")

	r.gate.setToken(token)
	r.awaitComplaint("cannot store to $KV")
	r.createStreams()
	r.heartbeat()
	r.trigger(r.nudge(), work("noop", 1))
	assert.Equal(t, int64(1), r.result().Attempt)
}

func TestCallersConnection(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	reconnected := make(chan struct{}, 1)
	conn, err := nats.Connect(r.url, nats.Token(token), nats.Timeout(patience), nats.ReconnectHandler(func(*nats.Conn) { reconnected <- struct{}{} }))
	require.NoError(t, err)
	defer conn.Close()
	r.start(worker.Config{Conn: conn}, noop)
	before := r.nudge()

	require.NoError(t, conn.ForceReconnect())
	await(t, reconnected)
	r.heartbeat()
	assert.Greater(t, r.claim().Number, before.Number)

	r.stop()
	require.NoError(t, r.wait())
	assert.True(t, conn.IsConnected())
}

func TestStopsWhenTheCallersConnectionCloses(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	conn, err := nats.Connect(r.url, nats.Token(token), nats.Timeout(patience))
	require.NoError(t, err)
	r.start(worker.Config{Conn: conn}, noop)
	conn.Close()
	require.ErrorContains(t, r.wait(), "connection was closed")
}

func TestDialsAgainWhenTheClientGivesUp(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.start(worker.Config{NATSOptions: []nats.Option{nats.NoReconnect()}}, noop)
	r.stopServer()
	r.startServer()
	r.awaitComplaint("dialling again")
	r.heartbeat()
}

func TestHugeErrorsAndARefusingLogStoreHoldNoResultUp(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	logs := jetstream.StreamConfig{Name: subjects.LogStream, Subjects: []string{subjects.Logs(app, subjects.Any)}, MaxMsgSize: 1}
	r.putStream(logs)
	huge := errors.New(strings.Repeat("\x01\"\xff<😀", 100_000))
	r.start(worker.Config{}, worker.Func("fail", func(_ context.Context, run *plainRun) error {
		fmt.Fprint(run.Stderr(), "oh")
		return huge
	}))
	attempts := make([]int64, 60)
	for i := range attempts {
		attempts[i] = int64(i + 1)
	}
	r.trigger(r.nudge(), work("fail", attempts...))
	for range attempts {
		result := r.result()
		require.LessOrEqual(t, len(result.Error), job.MaxErrorBytes)
		require.Contains(t, result.Error, "[cut from 800000 bytes]")
		require.Equal(t, 1, result.LogChunks)
	}

	logs.MaxMsgSize = -1
	r.putStream(logs)
	var logged []int64
	for range attempts {
		logged = append(logged, r.chunk().Attempt)
	}
	assert.ElementsMatch(t, attempts, logged)
}
