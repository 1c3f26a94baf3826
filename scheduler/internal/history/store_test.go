package history

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestFactsShowAtOnceButFlushWaitsForTheStream(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start(Config{})
	ended, stop := n.Watch(2)
	defer stop()
	stopped, stopNow := n.Watch(2)
	stopNow()
	w.create(1, n)
	w.succeed(3, 1, n)
	w.emit(subjects.Facts{}, n)

	require.Equal(t, w.runs[2], <-ended)
	require.Empty(t, stopped)
	n.requireWhole()
	revisions, err := n.Revisions(t.Context(), 1)
	require.NoError(t, err)
	require.Equal(t, []job.Revision{*newRevision(1, 1)}, revisions)
	require.Equal(t, Usage{Runs: 3, Oldest: w.runs[1].EndedAt}, n.Usage())

	over, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, n.Flush(over, 3), context.Canceled)
	n.lead().settle()
	require.NoError(t, n.Flush(over, 3))
	require.ErrorIs(t, n.Flush(over, 4), context.Canceled)
	w.start(Config{}).requireWhole()
}

func TestRestart(t *testing.T) {
	t.Parallel()
	scribble := func(offset int64) func([]string) error {
		return func(files []string) error {
			data, err := os.ReadFile(files[1])
			if err != nil {
				return err
			}
			data[(offset+int64(len(data)))%int64(len(data))] ^= 0xff
			return os.WriteFile(files[1], data, 0o600)
		}
	}
	for name, c := range map[string]struct {
		harm    func(files []string) error
		rebuilt bool
	}{
		"clean":        {func([]string) error { return nil }, false},
		"last missing": {func(f []string) error { return os.Remove(f[len(f)-1]) }, false},
		"half a draft": {func(f []string) error {
			return os.WriteFile(filepath.Join(filepath.Dir(f[0]), draftName), []byte("x"), 0o600)
		}, false},
		"first missing": {func(f []string) error { return os.Remove(f[0]) }, true},
		"one missing":   {func(f []string) error { return os.Remove(f[1]) }, true},
		"cut short":     {func(f []string) error { return os.Truncate(f[1], 1000) }, true},
		"empty":         {func(f []string) error { return os.Truncate(f[1], 0) }, true},
		"bad column":    {scribble(3), true},
		"bad outline":   {scribble(-40), true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			core, logs := observer.New(zap.WarnLevel)
			cfg := Config{Dir: t.TempDir(), MaxBytes: 2 << 20, Log: zap.New(core)}
			n := w.start(cfg).lead()
			w.succeed(600, 5, n)
			n.settle()
			n.stop()
			files, err := n.index.files()
			require.NoError(t, err)
			require.NoError(t, c.harm(files))

			w.succeed(10, 5)
			n = w.start(cfg).replay().lead()
			_, _ = n.List(t.Context(), everything) // finds damage that lies inside a file
			n.settle()
			n.requireWhole()
			require.EqualValues(t, 610, n.Usage().Runs)
			require.Equal(t, c.rebuilt, logs.Len() > 0, "%v", logs.All())
		})
	}
}

func TestIndexOfAnotherStreamIsDropped(t *testing.T) {
	t.Parallel()
	cfg := Config{Dir: t.TempDir(), MaxBytes: 2 << 20}
	other := newWorld(t)
	for range 50 {
		other.succeed(10, 2)
	}
	n := other.start(cfg).replay().lead()
	n.settle()
	n.stop()

	// This stream is longer, though its journal is shorter.
	w := newWorld(t)
	w.succeed(1000, 7)
	n = w.start(Config{MaxBytes: cfg.MaxBytes}).replay().lead()
	n.settle()
	n.stop()
	require.Greater(t, w.state().LastSeq, other.state().LastSeq)

	w.succeed(5, 7)
	n = w.start(cfg).replay().lead()
	n.settle()
	n.requireWhole()
}

func TestLeaderGoesOnInTheMiddleOfAPosition(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	cfg := Config{MaxBytes: 2 << 20}
	w.succeed(500, 5)
	first := w.start(cfg).replay()
	require.NoError(t, first.inTurn(t.Context(), func(ctx context.Context) error {
		writer := writer{Store: first.Store, subject: subjects.HistoryFacts, segment: 1}
		rest, err := writer.writeSome(ctx, first.backlog.after(subjects.Mark{}))
		require.NotEmpty(t, rest)
		return err
	}))
	first.stop()

	second := w.start(cfg).replay().lead()
	second.settle()
	second.requireWhole()
	require.EqualValues(t, 500, second.Usage().Runs)
}

func TestTwoLeadersArchiveEachRunOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	cfg := Config{MaxBytes: 4 << 20}
	a, b := w.start(cfg).lead(), w.start(cfg).lead()
	for range 10 {
		w.succeed(150, 5, a, b)
		b.backlog.hurry()
		a.settle()
	}
	for _, n := range []*node{a, b, w.start(cfg)} {
		n.settle()
		n.requireWhole()
		require.EqualValues(t, 1500, n.Usage().Runs)
	}
}

func TestOutage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start(Config{}).lead()
	w.succeed(5, 2, n)
	n.settle()
	// Nothing is in flight, so that the test need not sit out a lost request.
	require.NoError(t, n.inTurn(t.Context(), func(context.Context) error {
		w.stopServer()
		require.Eventually(t, w.js.Conn().IsReconnecting, eventually, often)
		return nil
	}))
	w.succeed(5, 2, n)
	n.requireWhole()
	w.startServer()
	n.settle()
	w.start(Config{}).requireWhole()
}

func TestMalformedMessagesBlockNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start(Config{}).lead()
	const far = `"reached":{"position":99}`
	for _, junk := range []string{
		"", "{", "[]", `{"v":1}`, `{"v":7}`, `{"v":1,"segment":999,` + far + `}`, `{"v":1,"segment":2,"runs":[null],` + far + `}`,
		`{"v":1,"segment":2,"spilled":3,"runs":[{}],` + far + `}`, `{"v":1,"segment":2,"commit":{"floor":99},` + far + `}`,
	} {
		_, err := w.js.Publish(t.Context(), subjects.HistoryFacts, []byte(junk))
		require.NoError(t, err)
		w.succeed(1, 1, n)
		n.settle()
	}
	// An operator may delete one by hand, even the last.
	ack, err := w.js.Publish(t.Context(), "jetjob.history.other", []byte("hello"))
	require.NoError(t, err)
	require.NoError(t, w.stream.DeleteMsg(t.Context(), ack.Sequence))
	w.succeed(1, 1, n)
	n.settle()
	n.requireWhole()
	w.start(Config{}).requireWhole()
}

func TestRunBiggerThanAMessage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start(Config{}).lead()
	big := newRun(2, 1, job.Failed)
	attempt := big.Attempts[0]
	big.Attempts = nil
	for shard := range job.MaxShards {
		attempt.Shard, attempt.Error, attempt.Output = shard, "", nil
		if shard%500 == 0 {
			attempt.Error = strings.Repeat("\x01", job.MaxErrorBytes)
			attempt.Output = json.RawMessage(`"` + strings.Repeat("<", job.MaxOutputBytes-2) + `"`)
		}
		big.Attempts = append(big.Attempts, attempt)
	}
	w.emit(subjects.Facts{Ended: []*job.Run{newRun(1, 1, job.Succeeded), big, newRun(3, 1, job.Succeeded)}}, n)
	n.settle()

	for _, n := range []*node{n, w.start(Config{})} {
		got, err := n.Get(t.Context(), 2)
		require.NoError(t, err)
		require.Equal(t, big, got)
		n.requireWhole()
	}
}

func TestRunThatCannotBeStoredKeepsItsSummary(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start(Config{}).lead()
	bad, good := newRun(1, 1, job.Succeeded), newRun(2, 1, job.Succeeded)
	bad.Params = json.RawMessage("{")
	bad.ScheduledAt = today.Add(time.Hour)
	w.emit(subjects.Facts{Ended: []*job.Run{bad, good}}, n)
	n.settle()
	n.requireWhole()
	got, err := n.Get(t.Context(), 2)
	require.NoError(t, err)
	require.Equal(t, good, got)
}
