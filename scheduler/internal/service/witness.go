package service

import (
	"context"
	"errors"
	"net/http"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/auth"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/subjects/job"
)

const (
	// recordTimeout outlasts a change of leader.
	recordTimeout = 10 * time.Second
	// urgentWait is how long the trail may hold up what must go on without it.
	urgentWait = 3 * time.Second
)

var errNoTrail = job.Refuse(job.ErrUnavailable, "this was refused because the audit trail cannot be written: try again once the scheduler is ready")

// witness is how every change outside the journal is made: its entry is stored first, so that no
// crash can leave the change without one. Only a revocation goes ahead if the entry is not stored.
func (s *Service) witness(did *job.AuditEntry) auth.Witness {
	return func(ctx context.Context, change auth.Change, write func(context.Context) error) error {
		// A caller who hangs up must not be able to leave the outcome in doubt.
		ctx = context.WithoutCancel(ctx)
		entry := *did
		entry.Changes = []job.AuditChange{change.AuditChange}
		if change.Revokes {
			s.recordOrLog(ctx, entry)
		} else if s.record(ctx, entry) != nil {
			return s.recordFailure(ctx, entry, errNoTrail) // the entry may have been stored all the same
		}
		return s.recordFailure(ctx, entry, write(ctx))
	}
}

// witnessed makes a change that is no revocation.
func (s *Service) witnessed(ctx context.Context, did *job.AuditEntry, change job.AuditChange, write func(context.Context) error) error {
	return s.witness(did)(ctx, auth.Change{AuditChange: change}, write)
}

// askWitnessed is witnessed for an operation of the leader.
func askWitnessed[Request, Response any](
	ctx context.Context, s *Service, did *job.AuditEntry, change job.AuditChange, op engine.Operation[Request, Response], request Request,
) (response Response, err error) {
	err = s.witnessed(ctx, did, change, func(ctx context.Context) (err error) {
		response, err = op.Do(ctx, s.cfg.Engine, request)
		return err
	})
	return response, err
}

func (s *Service) record(ctx context.Context, entry job.AuditEntry) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	_, err := engine.Audit.Do(ctx, s.cfg.Engine, entry)
	return err
}

// recordOrLog returns once the entry is in the journal or in the log. The journal may still take it later.
func (s *Service) recordOrLog(ctx context.Context, entry job.AuditEntry) {
	stored := make(chan error, 1)
	go func() { stored <- s.record(ctx, entry) }()
	err := errNoAnswer
	select {
	case err = <-stored:
	case <-time.After(urgentWait):
	}
	if err != nil {
		s.cfg.Access.Log.Warn("an action may be missing from the audit trail", zap.Reflect("entry", entry), zap.Error(err))
	}
}

// recordFailure follows an entry with one that says what went wrong, if anything did. It returns err.
func (s *Service) recordFailure(ctx context.Context, entry job.AuditEntry, err error) error {
	if err == nil {
		return nil
	}
	problem, outcome := api.ProblemOf(err), ".failed"
	if problem.Status >= http.StatusInternalServerError && !errors.Is(err, errNoTrail) {
		outcome = ".unconfirmed" // a store that did not answer may have made the change
	}
	entry.Action, entry.Note = entry.Action+outcome, job.Cut(problem.Detail, job.MaxKeyLength)
	s.recordOrLog(ctx, entry)
	return err
}
