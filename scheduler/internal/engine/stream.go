package engine

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"

	"github.com/jetjob/jetjob/scheduler/internal/streams"
)

// stream reads by direct gets, which need no consumer and so survive the loss of any server.
type stream struct {
	js   jetstream.JetStream
	name string
	api  jetstream.Stream
}

func openStream(ctx context.Context, js jetstream.JetStream, name string) (stream, error) {
	api, err := js.Stream(ctx, name)
	if err != nil {
		return stream{}, fmt.Errorf("opening stream %s: %w", name, err)
	}
	return stream{js, name, api}, nil
}

// state waits out an election, and so is not stale.
func (s stream) state(ctx context.Context) (jetstream.StreamState, error) {
	fresh, err := streams.LookUp(ctx, s.js, s.name)
	if err != nil {
		return jetstream.StreamState{}, err
	}
	return fresh.CachedInfo().State, nil
}

// end is the last sequence.
func (s stream) end(ctx context.Context) (uint64, error) {
	state, err := s.state(ctx)
	return state.LastSeq, err
}

const (
	// askTimeout is short, because a question that reaches a replicated stream during an election gets no answer.
	askTimeout = storeTimeout / 2

	readMessages = 4096
	readBytes    = 2 << 20 // few enough to arrive before the read is hedged
)

// read passes on some messages from a sequence on: none if the replica that answers has none yet.
func (s stream) read(ctx context.Context, from uint64, each func(*jetstream.RawStreamMsg) error) (count int, err error) {
	messages, err := streams.Read(ctx, s.js, s.name, readMessages, jetstreamext.GetBatchSeq(from), jetstreamext.GetBatchMaxBytes(readBytes))
	if err != nil {
		return 0, err
	}
	for _, msg := range messages {
		if err := each(msg); err != nil {
			return 0, err
		}
	}
	return len(messages), nil
}

// trim removes every message before a sequence.
func (s stream) trim(ctx context.Context, before uint64) error {
	if before <= 1 {
		return nil // a purge up to no sequence would remove everything
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return s.api.Purge(ctx, jetstream.WithPurgeSequence(before))
}
