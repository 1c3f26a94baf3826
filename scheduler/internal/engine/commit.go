package engine

import (
	"context"
	"fmt"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nuid"
	"github.com/synadia-io/orbit.go/jetstreamext"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
)

// positionHeader holds the place that a message was written for: its sequence in the journal, or
// its number in a checkpoint. Anything that lands elsewhere, or lacks it, is not ours.
const positionHeader = "Jetjob-Position"

const (
	// An atomic batch costs a single server six syncs, and a message one.
	minAtomicBatch = 5
	maxAtomicBatch = 1000
	maxBatchBytes  = 4 << 20
)

func newMessage(subject string, data []byte, position uint64) *nats.Msg {
	return &nats.Msg{Subject: subject, Data: data, Header: nats.Header{positionHeader: {strconv.FormatUint(position, 10)}}}
}

// encode makes the messages that follow a position of the journal.
func encode(out *core.Output, position uint64) (messages []*nats.Msg, size int64, err error) {
	add := func(subject string, value any) {
		var data []byte
		if err == nil {
			data, err = subjects.Marshal(value)
		}
		size += int64(len(data))
		messages = append(messages, newMessage(subject, data, position+uint64(len(messages))+1))
	}
	for _, entry := range out.Entries {
		if checkpointIn(entry) != nil {
			add(subjects.JournalCheckpoints, entry)
		} else {
			add(subjects.JournalEntries, entry)
		}
	}
	for _, trigger := range out.Triggers {
		add(subjects.Triggers(trigger.App, trigger.Worker), trigger.Message)
	}
	return messages, size, err
}

// append stores messages after a position. Each write names the sequence that it follows, and waits
// for the one before, so a leader that has been replaced stores nothing. After an error any prefix
// may have been stored.
func (e *Engine) append(ctx context.Context, position uint64, messages []*nats.Msg) error {
	for len(messages) > 0 {
		batch, store := messages[:batchLength(messages, e.replicas())], e.storeAtomically
		if e.replicas() > 1 {
			store = e.storeThroughElections
		}
		batch[0].Header.Set(jetstream.ExpectedLastSeqHeader, strconv.FormatUint(position, 10))
		ack, err := store(ctx, batch)
		if err != nil {
			return fmt.Errorf("writing the journal after message %d: %w", position, err)
		}
		if position += uint64(len(batch)); ack.Sequence != position {
			return fmt.Errorf("the journal stored message %d as %d", position, ack.Sequence)
		}
		messages = messages[len(batch):]
	}
	return nil
}

func (e *Engine) replicas() int { return e.journal.api.CachedInfo().Config.Replicas }

func batchLength(messages []*nats.Msg, replicas int) (n int) {
	for size := 0; n < min(len(messages), maxAtomicBatch) && size < maxBatchBytes; n++ {
		size += len(messages[n].Data)
	}
	// On one server a batch is also written twice, which large messages do not repay.
	if replicas <= 1 && (n < minAtomicBatch || len(messages[0].Data) > 128<<10) {
		return 1
	}
	return n
}

func (e *Engine) storeAtomically(ctx context.Context, batch []*nats.Msg) (*jetstream.PubAck, error) {
	last := batch[len(batch)-1]
	if len(batch) == 1 {
		return e.store(ctx, last)
	}
	id := nuid.Next()
	for i, msg := range batch {
		msg.Header.Set(jetstreamext.BatchIDHeader, id)
		msg.Header.Set(jetstreamext.BatchSeqHeader, strconv.Itoa(i+1))
		if msg == last {
			break
		}
		if err := e.conn.PublishMsg(msg); err != nil {
			return nil, err
		}
	}
	last.Header.Set(jetstreamext.BatchCommitHeader, "1")
	return e.store(ctx, last)
}

func (e *Engine) store(ctx context.Context, msg *nats.Msg) (*jetstream.PubAck, error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return e.config.JS.PublishMsg(ctx, msg, jetstream.WithRetryAttempts(0))
}
