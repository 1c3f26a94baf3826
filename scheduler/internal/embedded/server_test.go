package embedded_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/embedded"
	"github.com/jetjob/jetjob/subjects"
)

func TestARestartKeepsMessagesAndCredentialsAndIsQuiet(t *testing.T) {
	first := start(t, t.TempDir())
	token, file := first.token("billing"), first.observerFile()
	first.store(subjects.JournalEntries, "{}")
	first.stop()

	second := start(t, first.dir)
	second.dial(second.server.URL(), nats.Token(token))
	assert.EqualValues(t, 1, second.stored()[subjects.JournalEntries])
	assert.Equal(t, file.Token, second.observerFile().Token)
	assert.Equal(t, second.server.URL(), second.observerFile().URL)

	info, err := os.Stat(filepath.Join(first.dir, embedded.ObserverFile))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
	for _, entry := range append(first.logs.All(), second.logs.All()...) {
		assert.Failf(t, "the log is not quiet", "%s", entry.Message)
	}
}

func TestAFailedStartSaysWhy(t *testing.T) {
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer busy.Close()
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))

	for want, config := range map[string]embedded.Config{
		"choose another":    {Dir: t.TempDir(), Listen: busy.Addr().String()},
		"a host and a port": {Dir: t.TempDir(), Listen: "127.0.0.1"},
		"data folder":       {Listen: "127.0.0.1:0"},
		"directory":         {Dir: file, Listen: "127.0.0.1:0"},
	} {
		_, err := embedded.Start(t.Context(), config)
		require.ErrorContains(t, err, want)
	}
}

func TestStrangersAreRefused(t *testing.T) {
	f := start(t, t.TempDir())
	wrong := f.token("billing") + "A"
	// The token goes first, because only the first refusal in a minute is logged.
	for _, credential := range []nats.Option{nats.Token(wrong), nats.Name("none"), nats.UserInfo("scheduler", "")} {
		_, err := nats.Connect(f.server.URL(), credential, nats.Timeout(patience))
		require.ErrorIs(t, err, nats.ErrAuthorization)
	}
	require.Eventually(t, func() bool { return f.logs.FilterMessageSnippet("authentication error").Len() > 0 }, patience, time.Millisecond)
	assert.NotContains(t, fmt.Sprint(f.logs.All()), wrong)
}

func TestAWorkerThatCameEarlyGetsInLater(t *testing.T) {
	f := start(t, t.TempDir())
	token := f.token("billing")
	tokens := f.tokens.Swap(nil)
	conn := f.dial(f.server.URL(), nats.Token(token), nats.RetryOnFailedConnect(true), nats.IgnoreAuthErrorAbort(), nats.MaxReconnects(-1))
	require.False(t, conn.IsConnected())

	f.tokens.Store(tokens)
	require.Eventually(t, conn.IsConnected, patience, time.Millisecond)
}
