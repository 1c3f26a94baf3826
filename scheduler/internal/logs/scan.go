package logs

import (
	"bytes"
	"context"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"

	"github.com/jetjob/jetjob/scheduler/internal/streams"
	"github.com/jetjob/jetjob/subjects"
)

// One batch is all of a log that a reader holds at a time.
const (
	batchMessages = 4096
	batchBytes    = 2 << 20
)

// cursor is a place on one subject of the log stream. It is a time until it has passed a message.
// It reads by direct gets, which leave nothing on the server.
type cursor struct {
	js       jetstream.JetStream
	subject  string
	since    time.Time
	sequence uint64
}

// next returns the following messages, or none at the end.
func (c *cursor) next(ctx context.Context, limit int) ([]*jetstream.RawStreamMsg, error) {
	start := jetstreamext.GetBatchStartTime(c.since)
	if c.sequence > 0 {
		start = jetstreamext.GetBatchSeq(c.sequence)
	}
	batch, err := streams.Read(ctx, c.js, subjects.LogStream, limit, start, jetstreamext.GetBatchSubject(c.subject), jetstreamext.GetBatchMaxBytes(batchBytes))
	for _, msg := range batch {
		// The sequence comes in a header, which a worker could have set. The cursor moves on all the same.
		c.sequence = max(c.sequence, msg.Sequence) + 1
	}
	return batch, err
}

// hasMore reports whether the subject went on after a batch when the server began to send it.
// Reading until a batch is empty might never end on a busy subject.
func hasMore(batch []*jetstream.RawStreamMsg) bool {
	return len(batch) > 0 && batch[len(batch)-1].Header.Get("Nats-Num-Pending") != "0"
}

// chunkOf tells whether a message is a chunk of the attempt, and which. It decodes no lines.
func chunkOf(attempt int64, data []byte) (number int64, ok bool) {
	id, hasID := peek(data, `"attempt":`)
	number, hasNumber := peek(data, `"number":`)
	if !hasID || !hasNumber {
		var head struct {
			Attempt int64 `json:"attempt"`
			Number  int64 `json:"number"`
		}
		if subjects.Unmarshal(data, &head) != nil {
			return 0, false
		}
		id, number = head.Attempt, head.Number
	}
	return number, id == attempt && number >= 0 && number < maxChunks
}

// peek reads an integer field from the first bytes of a chunk, where the SDK puts it.
// The text of a line cannot pass for a key, because its quotes are escaped.
func peek(data []byte, key string) (int64, bool) {
	_, rest, _ := bytes.Cut(data[:min(len(data), 128)], []byte(key))
	digits, _, whole := bytes.Cut(rest, []byte(","))
	n, err := strconv.ParseInt(string(digits), 10, 64)
	return n, whole && err == nil
}
