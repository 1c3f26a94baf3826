package streams_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	"golang.org/x/sync/errgroup"

	"github.com/jetjob/jetjob/scheduler/internal/natstest"
	"github.com/jetjob/jetjob/scheduler/internal/streams"
	"github.com/jetjob/jetjob/subjects"
)

func configOf(t *testing.T, js jetstream.JetStream, name string) jetstream.StreamConfig {
	t.Helper()
	stream, err := js.Stream(t.Context(), name)
	require.NoError(t, err)
	return stream.CachedInfo().Config
}

func serverWith(t *testing.T, config string) jetstream.JetStream {
	t.Helper()
	path := filepath.Join(t.TempDir(), "nats.conf")
	require.NoError(t, os.WriteFile(path, []byte(config), 0o600))
	options, err := server.ProcessConfigFile(path)
	require.NoError(t, err)
	_, js := natstest.StartBare(t, options)
	return js
}

func countStreams(t *testing.T, js jetstream.JetStream) int {
	t.Helper()
	account, err := js.AccountInfo(t.Context())
	require.NoError(t, err)
	return account.Streams
}

func TestNoServerLimitDropsWhatTheLeaderNeeds(t *testing.T) {
	_, js := natstest.Start(t)
	for _, name := range []string{subjects.JournalStream, subjects.CheckpointStream, subjects.ResultStream, subjects.HistoryStream, streams.OfBucket(subjects.TokenBucket)} {
		config := configOf(t, js, name)
		assert.Zero(t, config.MaxAge, name)
		assert.Negative(t, config.MaxBytes, name)
		assert.Negative(t, config.MaxMsgs, name)
		assert.False(t, config.AllowRollup, name)
		assert.Equal(t, jetstream.DefaultPersistMode, config.PersistMode, name)
	}
	assert.Equal(t, 90*time.Second, configOf(t, js, streams.OfBucket(subjects.WorkerBucket)).MaxAge)
}

func TestManySchedulersMayStartAtOnce(t *testing.T) {
	js := serverWith(t, "jetstream {max_file_store: 1GB}")
	var group errgroup.Group
	for range 6 {
		group.Go(func() error { return streams.Ensure(t.Context(), js, streams.Config{LogMaxBytes: 100 << 20}) })
	}
	require.NoError(t, group.Wait())
	assert.Equal(t, len(streams.Names()), countStreams(t, js))
	assert.EqualValues(t, 100<<20, configOf(t, js, subjects.LogStream).MaxBytes)
}

func TestManySchedulersMayStartAtOnceOnACluster(t *testing.T) {
	_, js := natstest.StartCluster(t)
	var group errgroup.Group
	for range 3 {
		group.Go(func() error {
			return streams.Ensure(t.Context(), js, streams.Config{Replicas: 3, LogMaxBytes: 10 << 20})
		})
	}
	require.NoError(t, group.Wait())

	require.NoError(t, streams.Ensure(t.Context(), js, streams.Config{LogMaxBytes: 10 << 20}))
	assert.Equal(t, 3, configOf(t, js, subjects.JournalStream).Replicas, "a scheduler that names no number must not drop replicas")
	assert.Equal(t, 3, configOf(t, js, subjects.LogStream).Replicas)
}

func TestAnUpdateKeepsMessages(t *testing.T) {
	_, js := natstest.Start(t)
	_, err := js.Publish(t.Context(), subjects.Logs("billing", "settle"), []byte("line"))
	require.NoError(t, err)

	require.NoError(t, streams.Ensure(t.Context(), js, streams.Config{LogMaxAge: time.Hour, LogMaxBytes: 2 << 20}))

	logs, err := js.Stream(t.Context(), subjects.LogStream)
	require.NoError(t, err)
	assert.Equal(t, time.Hour, logs.CachedInfo().Config.MaxAge)
	assert.EqualValues(t, 2<<20, logs.CachedInfo().Config.MaxBytes)
	assert.EqualValues(t, 1, logs.CachedInfo().State.Msgs)
}

func TestLogsTakeAtMostHalfOfASmallStore(t *testing.T) {
	for name, config := range map[string]string{
		"server":  "jetstream {max_file_store: 100MB}",
		"account": "jetstream {}\naccounts {A {users: [{user: a}], jetstream {max_file: 100MB}}}\nno_auth_user: a",
	} {
		t.Run(name, func(t *testing.T) {
			js := serverWith(t, config)
			core, warnings := observer.New(zap.WarnLevel)
			for _, asked := range []int64{0, 0, math.MaxInt64} {
				require.NoError(t, streams.Ensure(t.Context(), js, streams.Config{LogMaxBytes: asked, Log: zap.New(core)}))
				size := configOf(t, js, subjects.LogStream).MaxBytes
				assert.LessOrEqual(t, size, int64(50<<20))
				assert.Greater(t, size, int64(25<<20))
			}
			assert.Equal(t, 3, warnings.Len())
		})
	}
}

func TestAnUnfitServerIsRefusedWithTheMend(t *testing.T) {
	account := func(jetstream string) string {
		return "jetstream {}\naccounts {A {users: [{user: a}], " + jetstream + "}}\nno_auth_user: a"
	}
	for mend, config := range map[string]string{
		"-js":                "max_payload: 1MB",
		"jetstream: enabled": account(""),
		"max_payload":        "jetstream {}\nmax_payload: 64KB",
		"max_bytes_required": account("jetstream {max_bytes_required: true}"),
		fmt.Sprintf("raise max_streams to %d ", len(streams.Names())): account("jetstream {max_streams: 5}"),
		"max_file_store": "jetstream {max_file_store: 1MB}",
	} {
		t.Run(mend, func(t *testing.T) {
			require.ErrorContains(t, streams.Ensure(t.Context(), serverWith(t, config), streams.Config{}), mend)
		})
	}
}

func TestAnOldServerIsRefused(t *testing.T) {
	conn, _ := natstest.StartBare(t, &server.Options{})
	_, err := conn.Subscribe("old.INFO", func(msg *nats.Msg) { _ = msg.Respond([]byte(`{"api":{"level":1}}`)) })
	require.NoError(t, err)
	js, err := jetstream.NewWithAPIPrefix(conn, "old")
	require.NoError(t, err)
	require.ErrorContains(t, streams.Ensure(t.Context(), js, streams.Config{}), "2.12 or later")
}

func TestStreamsOfOthersAreRefusedWithNothingTouched(t *testing.T) {
	for want, stream := range map[string]jetstream.StreamConfig{
		"ORDERS overlaps": {Name: "ORDERS", Subjects: []string{"jetjob.log.>"}},
		"PINGS overlaps":  {Name: "PINGS", Subjects: []string{"jetjob-worker.signal.billing.*"}},
		"did not make it": {Name: subjects.LogStream},
		"newer release":   {Name: subjects.LogStream, Metadata: map[string]string{"jetjob.format": "99"}},
	} {
		t.Run(want, func(t *testing.T) {
			js := serverWith(t, "jetstream {}")
			_, err := js.CreateStream(t.Context(), stream)
			require.NoError(t, err)
			before := configOf(t, js, stream.Name)

			require.ErrorContains(t, streams.Ensure(t.Context(), js, streams.Config{}), want)
			assert.Equal(t, 1, countStreams(t, js))
			assert.Equal(t, before, configOf(t, js, stream.Name))
		})
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	js := serverWith(t, "jetstream {}")
	for want, config := range map[string]streams.Config{
		"from 1 to 5":      {Replicas: 6},
		"fewer replicas":   {Replicas: 3},
		"at least 1 MiB":   {LogMaxBytes: 10},
		"logs must be":     {LogMaxAge: -time.Hour},
		"heartbeats must ": {WorkerTTL: time.Millisecond},
	} {
		require.ErrorContains(t, streams.Ensure(t.Context(), js, config), want)
	}
	assert.Zero(t, countStreams(t, js))

	require.NoError(t, streams.Ensure(t.Context(), js, streams.Config{}))
	require.ErrorContains(t, streams.Ensure(t.Context(), js, streams.Config{Replicas: 3}), "made for one replica")
}
