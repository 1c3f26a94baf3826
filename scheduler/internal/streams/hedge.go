package streams

import (
	"context"
	"errors"
	"time"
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
