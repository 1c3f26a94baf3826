package streams

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	firstTimeout   = 500 * time.Millisecond
	longestTimeout = 2 * time.Second
	patience       = 30 * time.Second
)

// insist repeats a request that got no answer, and gives it longer each time. A cluster answers
// none while it elects a leader, and only one of several that change the same stream at once.
func insist[T any](ctx context.Context, request func(context.Context) (T, error)) (T, error) {
	timeout := firstTimeout
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 50*time.Millisecond, time.Second
	return backoff.Retry(ctx, func() (T, error) {
		try, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		answer, err := request(try)
		switch refusal, refused := errors.AsType[*jetstream.APIError](err); {
		case errors.Is(err, context.DeadlineExceeded):
			timeout = min(2*timeout, longestTimeout)
		case err != nil && (!refused || refusal.ErrorCode != codeNoLeader):
			err = backoff.Permanent(err)
		}
		return answer, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(patience))
}
