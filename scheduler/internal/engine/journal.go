package engine

import (
	"context"
	"fmt"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
)

// positionHeader holds the place that a message was written for: its sequence in the journal, or
// its number in a checkpoint. Anything that lands elsewhere, or lacks it, is not ours.
const positionHeader = "Jetjob-Position"

func newMessage(subject string, data []byte, position uint64) *nats.Msg {
	return &nats.Msg{Subject: subject, Data: data, Header: nats.Header{positionHeader: {strconv.FormatUint(position, 10)}}}
}

// fenced tells what a leader wrote from what someone published to the journal's subjects by mistake.
func fenced(msg *jetstream.RawStreamMsg) bool {
	return msg.Header.Get(positionHeader) == strconv.FormatUint(msg.Sequence, 10)
}

// encode makes the messages that follow a position of the journal, and those for the workers.
func encode(out *core.Output, position uint64) (messages, triggers []*nats.Msg, err error) {
	encoded, err := out.Encode()
	if err != nil {
		return nil, nil, err
	}
	for i, data := range encoded.Journal {
		subject := subjects.JournalEntries
		if i < len(out.Entries) && checkpointIn(out.Entries[i]) != nil {
			subject = subjects.JournalCheckpoints
		}
		messages = append(messages, newMessage(subject, data, position+uint64(i)+1))
	}
	for i, t := range out.Triggers {
		triggers = append(triggers, &nats.Msg{Subject: subjects.Triggers(t.App, t.Worker), Data: encoded.Triggers[i]})
	}
	return messages, triggers, nil
}

// append stores messages after a position. Each write names the sequence that it follows, and waits
// for the one before, so a leader that has been replaced stores nothing. After an error any prefix
// may have been stored.
func (e *Engine) append(ctx context.Context, position uint64, messages []*nats.Msg) error {
	store := e.store
	if e.replicas() > 1 {
		store = e.storeThroughElections
	}
	for _, msg := range messages {
		msg.Header.Set(jetstream.ExpectedLastSeqHeader, strconv.FormatUint(position, 10))
		ack, err := store(ctx, msg)
		if err != nil {
			return fmt.Errorf("writing the journal after message %d: %w", position, err)
		}
		if position++; ack.Sequence != position {
			return fmt.Errorf("the journal stored message %d as %d", position, ack.Sequence)
		}
	}
	return nil
}

func (e *Engine) replicas() int { return e.journal.api.CachedInfo().Config.Replicas }

func (e *Engine) store(ctx context.Context, msg *nats.Msg) (*jetstream.PubAck, error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return e.config.JS.PublishMsg(ctx, msg, jetstream.WithRetryAttempts(0))
}
