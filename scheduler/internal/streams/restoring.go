package streams

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
)

// Restoring is a stream that exists from the beginning of a restore to its end.
const Restoring = "JETJOB_RESTORING"

func checkNotRestoring(ctx context.Context, js jetstream.JetStream) error {
	switch _, err := insist(ctx, func(ctx context.Context) (jetstream.Stream, error) { return js.Stream(ctx, Restoring) }); {
	case err == nil:
		return errors.New("a restore into this NATS has not finished: wait for it, or run `jetjob restore` again")
	case errors.Is(err, jetstream.ErrStreamNotFound):
		return nil
	default:
		return fmt.Errorf("look up stream %s: %w", Restoring, err)
	}
}
