package worker

import (
	"context"
	"errors"
)

type session struct{}

func (w *Worker) newSession(context.Context) (*session, error) {
	return nil, errors.New("this build cannot connect to NATS")
}

func (s *session) run(context.Context) error { return nil }
