package backup

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/natstest"
	"github.com/jetjob/jetjob/scheduler/internal/streams"
	"github.com/jetjob/jetjob/subjects"
)

func take(t *testing.T, js jetstream.JetStream) []byte {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, Write(t.Context(), js, &file, Options{}))
	return file.Bytes()
}

func inspect(t *testing.T, file []byte) *Contents {
	t.Helper()
	contents, err := Inspect(bytes.NewReader(file))
	require.NoError(t, err)
	return contents
}

func emptyNATS(t *testing.T) jetstream.JetStream {
	t.Helper()
	_, js := natstest.StartBare(t, &server.Options{JetStream: true})
	return js
}

// fill publishes messages that do not compress.
func fill(t *testing.T, js jetstream.JetStream, subject string, count, size int) {
	t.Helper()
	random := rand.NewChaCha8([32]byte{})
	for range count {
		data := make([]byte, size)
		_, _ = random.Read(data)
		_, err := js.Publish(t.Context(), subject, data)
		require.NoError(t, err)
	}
}

func messages(t *testing.T, js jetstream.JetStream, name string) (all []*jetstream.RawStreamMsg) {
	t.Helper()
	s, err := openSource(t.Context(), js, name)
	require.NoError(t, err)
	for from := uint64(1); ; {
		msg, err := s.first(t.Context(), from, ">")
		require.NoError(t, err)
		if msg == nil {
			return all
		}
		all, from = append(all, msg), msg.Sequence+1
	}
}

func TestStreamsComeBackExactly(t *testing.T) {
	t.Parallel()
	_, js := natstest.Start(t)
	ctx := t.Context()
	later, err := js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: "jetjob_later"})
	require.NoError(t, err)
	for _, key := range []string{"a", "b", "a", "c", "b"} {
		_, err := later.PutString(ctx, key, "value\n"+key)
		require.NoError(t, err)
	}
	require.NoError(t, later.Delete(ctx, "c"))
	_, err = js.CreateStream(ctx, jetstream.StreamConfig{Name: "ORDERS"})
	require.NoError(t, err)
	logs := subjects.Logs("shop", "report")
	fill(t, js, logs, 3, 900<<10)
	_, err = js.PublishMsg(ctx, &nats.Msg{Subject: logs, Header: nats.Header{jetstream.SequenceHeader: {"999"}, "lower": {"x"}}})
	require.NoError(t, err)
	fill(t, js, logs, 2, 10)
	file := take(t, js)

	_, cluster := natstest.StartCluster(t)
	for replicas, target := range map[int]jetstream.JetStream{1: emptyNATS(t), 3: cluster} {
		require.NoError(t, inspect(t, file).Restore(ctx, target, bytes.NewReader(file), 0))
		for _, name := range []string{subjects.LogStream, streams.OfBucket("jetjob_later")} {
			assert.Equal(t, messages(t, js, name), messages(t, target, name), name)
		}
		for _, name := range []string{"ORDERS", subjects.ResultStream, streams.OfBucket(subjects.LeaseBucket), streams.Restoring} {
			_, err := target.Stream(ctx, name)
			require.ErrorIs(t, err, jetstream.ErrStreamNotFound, name)
		}
		require.NoError(t, streams.Ensure(ctx, target, streams.Config{}))
		journal, err := target.Stream(ctx, subjects.JournalStream)
		require.NoError(t, err)
		assert.Equal(t, replicas, journal.CachedInfo().Config.Replicas)
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func TestHistoryThatIsTrimmedMeanwhileHasNoHole(t *testing.T) {
	t.Parallel()
	_, js := natstest.Start(t)
	fill(t, js, subjects.HistoryFacts, 20, 512<<10)
	history, err := js.Stream(t.Context(), subjects.HistoryStream)
	require.NoError(t, err)
	var file bytes.Buffer
	require.NoError(t, Write(t.Context(), js, writerFunc(func(data []byte) (int, error) {
		if file.Len() == 0 { // the first batch has been read
			fill(t, js, subjects.HistoryFacts, 2, 10)
			require.NoError(t, history.Purge(t.Context(), jetstream.WithPurgeSequence(18)))
		}
		return file.Write(data)
	}), Options{}))

	target := emptyNATS(t)
	require.NoError(t, inspect(t, file.Bytes()).Restore(t.Context(), target, &file, 0))
	restored := messages(t, target, subjects.HistoryStream)
	assert.Len(t, restored, 5)
	assert.Equal(t, messages(t, js, subjects.HistoryStream), restored)
}

func TestDamageIsFound(t *testing.T) {
	t.Parallel()
	_, js := natstest.Start(t)
	fill(t, js, subjects.Logs("shop", "report"), 1, 10)
	file := take(t, js)
	text, err := zstd.DecodeTo(nil, file)
	require.NoError(t, err)
	repack := func(text []byte) []byte { return zstd.EncodeTo(nil, text) }
	inspect(t, repack(text))

	damaged := [][]byte{
		[]byte("app: shop\n"),
		slices.Concat(file, file),
		repack(bytes.Replace(text, []byte("shop"), []byte("chop"), 1)),
		repack(text[:bytes.LastIndex(text, []byte(`{"sha256"`))]),
	}
	// The file's length varies with the times in it, so the cuts are counted from both ends.
	for n := 0; n < len(file); n += 17 {
		damaged = append(damaged, file[:n], file[:len(file)-1-n])
	}
	flipped := slices.Clone(file)
	flipped[len(file)/2] ^= 0xff
	for i, file := range append(damaged, flipped) {
		_, err := Inspect(bytes.NewReader(file))
		require.ErrorIs(t, err, ErrDamaged, "case %d", i)
	}

	for _, h := range []header{{format + 1, subjects.Version, "v9"}, {format, subjects.Version + 1, "v9"}} {
		var newer bytes.Buffer
		require.NoError(t, writeFile(&newer, h, func(encoder) error { return nil }))
		_, err := Inspect(&newer)
		require.ErrorIs(t, err, subjects.ErrNewer)
	}

	var unfinished bytes.Buffer
	require.NoError(t, js.DeleteStream(t.Context(), subjects.HistoryStream))
	require.Error(t, Write(t.Context(), js, &unfinished, Options{}))
	_, err = Inspect(&unfinished)
	require.ErrorContains(t, err, "stream not found")
}

func TestRestoreIsAllOrNothing(t *testing.T) {
	t.Parallel()
	_, js := natstest.Start(t)
	fill(t, js, subjects.Logs("shop", "report"), 4, 512<<10)
	file := take(t, js)
	contents, target := inspect(t, file), emptyNATS(t)

	broken := errors.New("the disk broke")
	require.ErrorIs(t, contents.Restore(t.Context(), target, io.MultiReader(bytes.NewReader(file[:len(file)*3/4]), iotest.ErrReader(broken)), 0), broken)
	left, err := listOurs(t.Context(), target)
	require.NoError(t, err)
	assert.Empty(t, left)

	// One that is under way, and is then killed.
	die, err := occupy(t.Context(), target)
	require.NoError(t, err)
	_, err = target.CreateStream(t.Context(), jetstream.StreamConfig{Name: subjects.HistoryStream})
	require.NoError(t, err)
	require.ErrorContains(t, contents.Restore(t.Context(), target, bytes.NewReader(file), 0), "under way")
	die()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	require.ErrorContains(t, streams.Ensure(ctx, target, streams.Config{}), "has not finished")
	require.NoError(t, contents.Restore(ctx, target, bytes.NewReader(file), 0))
	require.NoError(t, streams.Ensure(ctx, target, streams.Config{}))
}
