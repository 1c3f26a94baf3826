package streams

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"
)

var errElecting = &jetstream.APIError{ErrorCode: codeNoLeader, Code: 503, Description: "it has no leader, as when most of its servers are down"}

// LookUp returns a stream as its leader sees it. During an election any replica would answer, with what it happens to have.
func LookUp(ctx context.Context, js jetstream.JetStream, name string) (jetstream.Stream, error) {
	stream, err := Hedge(ctx, func(ctx context.Context) (jetstream.Stream, error) {
		stream, err := js.Stream(ctx, name)
		if err != nil {
			return nil, err
		}
		if info := stream.CachedInfo(); info.Config.Replicas > 1 && (info.Cluster == nil || info.Cluster.Leader == "") {
			return nil, errElecting
		}
		return stream, nil
	})
	if err != nil {
		return nil, fmt.Errorf("asking NATS about %s: %w", name, err)
	}
	return stream, nil
}

// Read gets up to limit messages directly from some replica, which may be behind.
func Read(ctx context.Context, js jetstream.JetStream, name string, limit int, options ...jetstreamext.GetBatchOpt) ([]*jetstream.RawStreamMsg, error) {
	messages, err := Hedge(ctx, func(ctx context.Context) (messages []*jetstream.RawStreamMsg, err error) {
		batch, err := jetstreamext.GetBatch(ctx, js, name, limit, options...)
		if err != nil {
			return nil, err
		}
		for msg, err := range batch {
			switch {
			case errors.Is(err, jetstreamext.ErrNoMessages):
				return messages, nil
			case errors.Is(err, nats.ErrTimeout):
				return nil, context.DeadlineExceeded
			case err != nil:
				return nil, err
			}
			messages = append(messages, msg)
		}
		return messages, ctx.Err() // the library ends a batch in silence when its time is up
	})
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	return messages, nil
}
