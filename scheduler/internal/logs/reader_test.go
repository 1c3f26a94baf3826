package logs_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/logs"
	"github.com/jetjob/jetjob/scheduler/internal/natstest"
	"github.com/jetjob/jetjob/scheduler/internal/streams"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

const attemptID = 7

var subject = subjects.Logs("billing", "settle")

type fixture struct {
	*testing.T
	js      jetstream.JetStream
	stream  jetstream.Stream
	reader  *logs.Reader
	started time.Time
	attempt atomic.Pointer[job.Attempt]
}

func start(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	_, js := natstest.Start(t)
	stream, err := js.Stream(t.Context(), subjects.LogStream)
	require.NoError(t, err)
	f := &fixture{T: t, js: js, stream: stream, reader: logs.NewReader(js), started: time.Now()}
	f.become(job.Running, 0)
	return f
}

func (f *fixture) become(status job.Status, chunks int) {
	f.attempt.Store(&job.Attempt{ID: attemptID, Shard: 3, Number: 2, Status: status, StartedAt: f.started, LogChunks: chunks})
}

func (f *fixture) publish(subject string, data []byte) uint64 {
	ack, err := f.js.Publish(f.Context(), subject, data)
	require.NoError(f, err)
	return ack.Sequence
}

func (f *fixture) store(attempt int64, number int, texts ...string) uint64 {
	chunk := subjects.LogChunk{Header: subjects.Current, Attempt: attempt, Number: number}
	for _, text := range texts {
		chunk.Lines = append(chunk.Lines, subjects.LogLine{At: 1000, Level: subjects.LevelStdout, Text: text})
	}
	data, err := subjects.Marshal(chunk)
	require.NoError(f, err)
	return f.publish(subject, data)
}

func (f *fixture) query(from int64, follow bool) logs.Query {
	return logs.Query{
		App: "billing", Job: "settle", Attempt: attemptID, From: from, Follow: follow,
		Current: func(context.Context) (job.Attempt, error) { return *f.attempt.Load(), nil },
	}
}

// read calls after with each line's text, to play the worker's next move.
func (f *fixture) read(from int64, follow bool, after ...func(text string)) []job.LogLine {
	all := []job.LogLine{}
	require.NoError(f, f.reader.Read(f.Context(), f.query(from, follow), func(lines []job.LogLine) error {
		all = append(all, lines...)
		for _, line := range lines {
			for _, move := range after {
				move(line.Text)
			}
		}
		return nil
	}))
	return all
}

// expect checks the log, and that it can be resumed after each of its lines. A notice is wanted as "!" and part of its text.
func (f *fixture) expect(want ...string) []job.LogLine {
	f.Helper()
	lines := f.read(0, false)
	require.Len(f, lines, len(want), "%v", lines)
	for i, line := range lines {
		if notice, ok := strings.CutPrefix(want[i], "!"); ok {
			assert.Equal(f, subjects.LevelNotice, line.Level)
			assert.Contains(f, line.Text, notice)
		} else {
			assert.Equal(f, want[i], line.Text)
		}
		assert.Equal(f, numbers(lines[i+1:]), numbers(f.read(line.Line+1, false)), "resumed after %q", line.Text)
	}
	return lines
}

func numbers(lines []job.LogLine) (all []int64) {
	for _, line := range lines {
		all = append(all, line.Line)
	}
	return all
}

func (f *fixture) expireBefore(sequence uint64) {
	require.NoError(f, f.stream.Purge(f.Context(), jetstream.WithPurgeSequence(sequence)))
}

func TestEveryLineComesOnceAmongRepeatsAndOtherAttempts(t *testing.T) {
	f := start(t)
	random := rand.New(rand.NewPCG(1, 2))
	var want []string
	for number := range 20 {
		texts := []string{fmt.Sprint(number, `a "attempt":8,`), fmt.Sprint(number, "b")}
		want = append(want, texts...)
		for range 1 + random.IntN(2) {
			f.store(attemptID, number, texts...)
			f.store(attemptID*10+random.Int64N(3), number+1, "other")
		}
		f.publish(subject, []byte("not JSON"))
	}
	f.expect(want...)
	f.become(job.Succeeded, 20)
	lines := f.expect(want...)

	assert.Equal(t, job.LogLine{Attempt: attemptID, Shard: 3, Number: 2, Line: 1, At: time.Unix(1, 0).UTC(), Level: "stdout", Text: want[0]}, lines[0])
	info, err := f.stream.Info(t.Context())
	require.NoError(t, err)
	assert.Zero(t, info.State.Consumers)
}

func TestChunksMayBeLaidOutAnyWay(t *testing.T) {
	f := start(t)
	f.publish(subject, []byte(`{"lines": [{"text": "a"}], "number": 0, "attempt": 7, "v": 1}`))
	f.expect("a")
}

func TestClocksMayDiffer(t *testing.T) {
	f := start(t)
	f.store(attemptID, 0, "a")
	f.store(attemptID, 1, "b")
	now := f.started
	for _, skew := range []time.Duration{-100_000 * time.Hour, -time.Hour, 30 * time.Second, time.Hour, 100_000 * time.Hour} {
		f.started = now.Add(skew)
		for _, status := range []job.Status{job.Running, job.Failed} {
			f.become(status, 2)
			f.expect("a", "b")
		}
	}
}

func TestChunksBeforeTheFirstGuessAreFound(t *testing.T) {
	f := start(t)
	f.store(attemptID, 0, "a")
	f.store(attemptID, 1, "b")
	// A reader seeks to two seconds before the start, less the time of a request. The gaps leave room for that.
	pass := func() time.Time { return <-time.After(200 * time.Millisecond) }
	beforeLast := pass()
	f.store(attemptID, 2, "c")
	for _, guess := range []time.Time{beforeLast, pass()} {
		f.started = guess.Add(2 * time.Second)
		f.become(job.Succeeded, 3)
		f.expect("a", "b", "c")
	}
}

func TestWhatIsMissingIsTold(t *testing.T) {
	t.Run("expired in part, then wholly", func(t *testing.T) {
		f := start(t)
		f.started = f.started.Add(-2 * streams.DefaultLogMaxAge)
		f.store(attemptID, 0, "a", "b")
		second := f.store(attemptID, 1, "c")
		other := f.store(8, 0, "other")
		f.become(job.Succeeded, 2)
		whole := f.expect("a", "b", "c")

		f.expireBefore(second)
		part := f.expect("!expired", "c")
		assert.Equal(t, whole[2], part[1])
		assert.Equal(t, numbers(part), numbers(f.read(whole[0].Line+1, false)))

		f.expireBefore(other)
		f.expect("!expired")
		assert.Len(t, f.read(whole[0].Line+1, true), 1)
	})
	t.Run("crowded out", func(t *testing.T) {
		f := start(t)
		require.NoError(t, streams.Ensure(t.Context(), f.js, streams.Config{LogMaxBytes: 2 << 20}))
		f.store(attemptID, 0, "a")
		f.become(job.Succeeded, 1)
		for range 5 {
			f.publish(subjects.Logs("shop", "noisy"), make([]byte, 500<<10))
		}
		f.expect("!expired")
	})
	t.Run("purged", func(t *testing.T) {
		f := start(t)
		f.store(attemptID, 0, "a")
		f.become(job.Succeeded, 1)
		require.NoError(t, f.reader.Purge(t.Context(), "", "", time.Now()))
		f.expect("!purged")
	})
	t.Run("never arrived, then late", func(t *testing.T) {
		f := start(t)
		f.become(job.Succeeded, 4)
		f.expect("!has not arrived")

		f.store(attemptID, 0, "a")
		f.store(attemptID, 2, "c")
		lines := f.expect("a", "!has not arrived", "c", "!the rest")

		f.store(attemptID, 3, "d")
		late := f.read(lines[3].Line+1, false)
		require.Len(t, late, 1)
		assert.Equal(t, "d", late[0].Text)
	})
	t.Run("lost", func(t *testing.T) {
		f := start(t)
		f.become(job.Lost, 0)
		f.expect("!lost")
		f.store(attemptID, 0, "a")
		f.expect("a", "!lost")
		assert.Len(t, f.read(0, true), 2)
	})
}

func TestAnEmptyLogCostsNoRequest(t *testing.T) {
	f := start(t)
	f.become(job.Succeeded, 0)
	before := f.js.Conn().Stats().OutMsgs
	assert.Empty(t, f.read(0, true))
	assert.Equal(t, before, f.js.Conn().Stats().OutMsgs)
}

func TestFollowingEndsWithTheLastChunk(t *testing.T) {
	f := start(t)
	f.store(attemptID, 0, "a")
	var texts []string
	f.read(0, true, func(text string) {
		texts = append(texts, text)
		switch text {
		case "a":
			f.store(attemptID, 1, "b")
			f.become(job.Succeeded, 3)
		case "b": // the result has overtaken this chunk
			f.store(attemptID, 2, "c")
		}
	})
	assert.Equal(t, []string{"a", "b", "c"}, texts)
}

func TestAReadWaitsForAChunkThatTheResultHasJustOvertaken(t *testing.T) {
	f := start(t)
	query, looks := f.query(0, false), 0
	query.Current = func(context.Context) (job.Attempt, error) {
		if looks++; looks == 2 {
			f.store(attemptID, 0, "late")
		}
		return job.Attempt{ID: attemptID, Status: job.Succeeded, StartedAt: f.started, EndedAt: time.Now(), LogChunks: 1}, nil
	}
	var lines []job.LogLine
	require.NoError(t, f.reader.Read(t.Context(), query, func(more []job.LogLine) error {
		lines = append(lines, more...)
		return nil
	}))
	require.Len(t, lines, 1)
	assert.Equal(t, "late", lines[0].Text)
}

func TestFollowingGivesUpOnAChunkThatNeverComes(t *testing.T) {
	f := start(t)
	f.store(attemptID, 0, "a")
	lines := f.read(0, true, func(string) { f.become(job.Failed, 2) })
	require.Len(t, lines, 2)
	assert.Contains(t, lines[1].Text, "has not arrived")
}

func TestReadingStopsOnAnError(t *testing.T) {
	f := start(t)
	f.store(attemptID, 0, "a")
	broken := errors.New("broken pipe")
	require.ErrorIs(t, f.reader.Read(t.Context(), f.query(0, true), func([]job.LogLine) error { return broken }), broken)

	ctx, cancel := context.WithCancel(t.Context())
	require.ErrorIs(t, f.reader.Read(ctx, f.query(0, true), func([]job.LogLine) error { cancel(); return nil }), context.Canceled)

	wild := f.query(0, false)
	wild.Job = "*"
	require.ErrorIs(t, f.reader.Read(t.Context(), wild, nil), job.ErrInvalid)
	require.ErrorIs(t, f.reader.Read(t.Context(), f.query(-1, false), nil), job.ErrInvalid)
}

func TestTheLargestLogComesInSmallPieces(t *testing.T) {
	f := start(t)
	const chunkBytes = 512 << 10
	for number := range job.MaxLogBytes / chunkBytes {
		f.store(attemptID, number, strings.Repeat("x", chunkBytes))
	}
	f.become(job.Succeeded, job.MaxLogBytes/chunkBytes)
	total := 0
	require.NoError(t, f.reader.Read(t.Context(), f.query(0, false), func(lines []job.LogLine) error {
		assert.LessOrEqual(t, len(lines)*chunkBytes, 3<<20)
		for _, line := range lines {
			total += len(line.Text)
		}
		return nil
	}))
	assert.Equal(t, job.MaxLogBytes, total)
}

func TestPurgeKeepsToItsScope(t *testing.T) {
	f := start(t)
	all := []string{subject, subjects.Logs("billing", "report"), subjects.Logs("shop", "settle")}
	storeAll := func() {
		for _, name := range all {
			f.publish(name, nil)
		}
	}
	storeAll()
	between := time.Now()
	storeAll()
	leaves := func(app, name string, before time.Time, want ...uint64) {
		t.Helper()
		require.NoError(t, f.reader.Purge(t.Context(), app, name, before))
		info, err := f.stream.Info(t.Context(), jetstream.WithSubjectFilter(">"))
		require.NoError(t, err)
		counts := info.State.Subjects
		assert.Equal(t, want, []uint64{counts[all[0]], counts[all[1]], counts[all[2]]})
	}

	leaves("", "", time.Time{}, 2, 2, 2)
	leaves("", "", f.started, 2, 2, 2)
	leaves("billing", "settle", between, 1, 2, 2)
	leaves("billing", "", between, 1, 1, 2)
	leaves("", "", between, 1, 1, 1)
	leaves("shop", "", time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC), 1, 1, 0)
	require.ErrorIs(t, f.reader.Purge(t.Context(), ">", "", between), job.ErrInvalid)
}

func TestALogThatChangedHandsIsWhole(t *testing.T) {
	f := start(t)
	f.store(attemptID, 0, "one")
	data, err := subjects.Marshal(subjects.LogChunk{
		Header: subjects.Current, Attempt: attemptID, Number: 5000, Anew: true, Lines: []subjects.LogLine{{Text: "two"}},
	})
	require.NoError(t, err)
	f.publish(subject, data)
	for _, chunks := range []int{5001, subjects.Uncounted} {
		f.become(job.Succeeded, chunks)
		f.expect("one", "two")
	}
}
