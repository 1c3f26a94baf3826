package main

import (
	"context"
	"fmt"
	"time"
)

// until polls done until it holds. The error says what did not happen in time.
func until(ctx context.Context, what string, done func() bool) error {
	for !done() {
		if sleep(ctx, 10*time.Millisecond) != nil {
			return fmt.Errorf("waiting for %s: %w", what, context.Cause(ctx))
		}
	}
	return nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func sleepUntil(ctx context.Context, t time.Time) error { return sleep(ctx, time.Until(t)) }
