package streams

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"
)

const (
	hedgeAfter = 250 * time.Millisecond
	// hedgeFor outlasts an election, which takes NATS up to nine seconds.
	hedgeFor = 10 * time.Second
	// maxHedges bounds the load that is added to a server which is merely slow.
	maxHedges = 8
)

// Hedge makes a request that is safe to repeat, and makes it again every so often until one is
// answered. A request that meets an election or a dying server vanishes. A short timeout would
// notice that as well, but would never let a slow server finish.
func Hedge[T any](ctx context.Context, request func(context.Context) (T, error)) (none T, err error) {
	type outcome struct {
		answer T
		err    error
	}
	ctx, cancel := context.WithTimeout(ctx, hedgeFor)
	defer cancel()
	outcomes := make(chan outcome)
	try := func(limit time.Duration) {
		limited, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		answer, err := request(limited)
		select {
		case outcomes <- outcome{answer, err}:
		case <-ctx.Done():
		}
	}
	go try(hedgeFor)
	again := time.NewTicker(hedgeAfter)
	defer again.Stop()
	for {
		select {
		case o := <-outcomes:
			if err = o.err; !Passing(err) {
				return o.answer, err
			}
		case <-again.C:
			go try(maxHedges * hedgeAfter)
		case <-ctx.Done():
			if err == nil || errors.Is(ctx.Err(), context.Canceled) {
				err = context.Cause(ctx)
			}
			return none, err
		}
	}
}

// offlineAfter is how long a server may be silent before it is taken for down. NATS takes minutes
// to say so of one that was killed.
const offlineAfter = 5 * time.Second

// Silent reports whether a peer is to be taken for down, from how long ago its leader heard from it
// and how long that one has led. NATS forgets the first at an election, and gives zero until the peer speaks.
func Silent(active, led time.Duration) bool { return cmp.Or(active, led) > offlineAfter }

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
