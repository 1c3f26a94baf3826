package runlog_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker/internal/runlog"
)

// fixture is one attempt's log, and a store that is away until it is told otherwise.
type fixture struct {
	runlog.Log
	shipper *runlog.Shipper
	up      chan struct{}
	chunks  int
	lines   []string
}

func newFixture(t *testing.T, budget int) *fixture {
	f := &fixture{up: make(chan struct{})}
	f.shipper = runlog.NewShipper("app", budget, func(_ context.Context, _ string, data []byte) error {
		<-f.up
		var chunk subjects.LogChunk
		assert.LessOrEqual(t, len(data), subjects.MaxMessageBytes)
		if err := subjects.Decode(data, &chunk); err != nil {
			return err
		}
		assert.Equal(t, f.chunks, chunk.Number)
		f.chunks++
		for _, line := range chunk.Lines {
			f.lines = append(f.lines, line.Text)
		}
		return nil
	})
	f.Open(f.shipper, "job", 1, 1)
	return f
}

func (f *fixture) finish(t *testing.T) []string {
	chunks := f.Close()
	require.Zero(t, f.shipper.Close(t.Context()))
	require.Equal(t, chunks, f.chunks)
	return f.lines
}

func TestLinesDoNotDependOnHowTheyAreWritten(t *testing.T) {
	full := strings.Repeat("\x01", runlog.MaxLineBytes)
	text := "a\r\n\n" + strings.Repeat(full+"\r\n", 12) + full[1:] + "😀b\n" + full + "c\n\xffd\re"
	want := []string{"a", ""}
	for range 12 {
		want = append(want, full)
	}
	want = append(want, full[1:], "😀b", full, "c", "\uFFFDd\re")

	random := rand.New(rand.NewPCG(1, 2))
	for _, most := range []int{1, 7, 5000, len(text)} {
		f := newFixture(t, 1<<20)
		w := f.Writer(subjects.LevelStdout)
		for rest := []byte(text); len(rest) > 0; {
			n, _ := w.Write(rest[:min(1+random.IntN(most), len(rest))])
			rest = rest[n:]
		}
		close(f.up)
		require.Equal(t, want, f.finish(t))
	}
}

func TestAnOutageDropsLinesAndSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, 100)
		w := f.Writer(subjects.LevelStdout)
		fmt.Fprint(w, "1\n2\n3\n4\n5\n")
		close(f.up)
		synctest.Wait()
		fmt.Fprint(w, "6\n"+strings.Repeat("7", 100))
		const notice = "lines dropped here because the worker's log buffer was full: "
		assert.Equal(t, []string{"1", "2", notice + "3", "6", notice + "1"}, f.finish(t))
	})
}

func TestALogIsCutAtItsLimit(t *testing.T) {
	var last []byte
	shipper := runlog.NewShipper("app", 2*job.MaxLogBytes, func(_ context.Context, _ string, data []byte) error {
		last = data
		return nil
	})
	var log runlog.Log
	log.Open(shipper, "job", 1, 1)
	megabyte := []byte(strings.Repeat("x", 1<<20))
	for range job.MaxLogBytes>>20 + 1 {
		_, _ = log.Writer(subjects.LevelStdout).Write(megabyte)
	}
	log.Close()
	require.Zero(t, shipper.Close(t.Context()))
	var chunk subjects.LogChunk
	require.NoError(t, subjects.Decode(last, &chunk))
	notice := chunk.Lines[len(chunk.Lines)-1]
	assert.Equal(t, subjects.LevelNotice, notice.Level)
	assert.Equal(t, "the log is cut here, at its limit of 64 MiB", notice.Text)
}
