package worker

import (
	"errors"
	"time"
)

// Why a handler's context was cancelled, as [context.Cause] tells it. If that happens before the
// handler returns, the cause is the attempt's outcome, whatever the handler returns.
var (
	ErrTimeout   = errors.New("timed out")        // the job's timeout has passed
	ErrCancelled = errors.New("cancelled")        // by a person, or to make way for another attempt
	ErrShutdown  = errors.New("worker shut down") // the drain deadline has passed
)

// Permanent marks a failure that is not to be retried. It returns nil for nil.
func Permanent(err error) error {
	if err == nil {
		return nil
	}
	return permanentError{err}
}

// RetryAfter marks a failure whose retry should wait for delay, in place of the job's own delay.
// It adds no retry to a job that has none left. It returns nil for nil.
func RetryAfter(err error, delay time.Duration) error {
	if err == nil {
		return nil
	}
	return retryAfterError{err, delay}
}

type permanentError struct{ error }

func (e permanentError) Unwrap() error { return e.error }

type retryAfterError struct {
	error
	delay time.Duration
}

func (e retryAfterError) Unwrap() error { return e.error }
