package embedded_test

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
)

func TestShutdownOutlastsTheWriteOfAConsumersState(t *testing.T) {
	t.Parallel()
	f := start(t, t.TempDir())
	_, err := f.js.CreateConsumer(t.Context(), subjects.ResultStream, jetstream.ConsumerConfig{Durable: "slow"})
	require.NoError(t, err)
	folders, err := filepath.Glob(filepath.Join(f.dir, "jetstream/*/streams", subjects.ResultStream, "obs/slow"))
	require.NoError(t, err)
	require.Len(t, folders, 1)
	// The draft is in a folder of its own, where no write of the real consumer renames it.
	draft := filepath.Join(folders[0]+"er", "o.dat.tmp")
	require.NoError(t, os.Mkdir(filepath.Dir(draft), 0o700))
	require.NoError(t, os.WriteFile(draft, nil, 0o600))

	var stopped atomic.Bool
	go func() {
		f.server.Shutdown()
		stopped.Store(true)
	}()
	require.Never(t, stopped.Load, 500*time.Millisecond, 10*time.Millisecond)
	require.NoError(t, os.Remove(draft))
	require.Eventually(t, stopped.Load, patience, time.Millisecond)
}
