// Package service holds jetjob's use cases. Each check of input and of permission is made here,
// once, whichever face a request came through.
package service

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/auth"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/scheduler/internal/history"
	"github.com/jetjob/jetjob/scheduler/internal/logs"
	"github.com/jetjob/jetjob/scheduler/internal/metrics"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Config holds what a Service stands on.
type Config struct {
	Engine  *engine.Engine
	History *history.Store
	Logs    *logs.Reader
	// Tokens may be nil, and then only AdminToken is accepted.
	Tokens *auth.Tokens
	Meter  *metrics.Meter
	// IssuesTokens is false on an existing NATS, where workers use the operator's credentials.
	IssuesTokens bool
	AdminToken   string
	Version      string
	// NATSURL is where workers connect. It is shown to callers, so it must hold no credential.
	NATSURL func() string
	Access  Access
}

// Service is safe for concurrent use. Its errors wrap job's kinds of refusal, or those of package api.
type Service struct {
	cfg       Config
	throttle  *auth.Throttle
	contracts contracts
}

// New makes a Service. It starts nothing.
func New(cfg Config) *Service {
	return &Service{cfg: cfg, throttle: auth.NewThrottle(), contracts: newContracts()}
}

// Version is the scheduler's release.
func (s *Service) Version() string { return s.cfg.Version }

// Ready says why the scheduler cannot serve, if it cannot. Anyone may ask. It never blocks.
func (s *Service) Ready() error {
	if health := s.cfg.Engine.Health(); !health.Ready {
		return job.Refuse(job.ErrUnavailable, "not ready: %s", health.Problem)
	}
	return nil
}

const statusTimeout = 3 * time.Second

var errNoAnswer = errors.New("the leader or its store does not answer")

// Status answers even without a leader, since that is when it is needed most. It counts
// only the apps that the caller may see.
func (s *Service) Status(ctx context.Context, who Principal) (api.Status, error) {
	health := s.cfg.Engine.Health()
	status := api.Status{
		Version: s.cfg.Version, NATSURL: s.cfg.NATSURL(),
		Node: health.Node, Leader: health.Leader, Leading: health.Leading, Ready: health.Ready, Problem: health.Problem,
	}
	if who.has(view, allApps) {
		status.Position, status.Discarded, status.HistoryBytes = health.Position, health.Discarded, s.cfg.History.Usage().StreamBytes
	}
	status.Replicas = s.cfg.Engine.Replicas(ctx)
	if !status.Ready {
		return status, nil
	}
	// Health lags a few seconds behind a store that has frozen, and a request would wait for the next leader.
	ctx, cancel := context.WithTimeoutCause(ctx, statusTimeout, errNoAnswer)
	defer cancel()
	apps, err := s.Apps(ctx, who)
	if err == nil {
		status.RunningOut, err = s.calendarsRunningOut(ctx, who)
	}
	if err != nil {
		status.Ready, status.Problem = false, err.Error()
	}
	status.Apps = len(apps)
	for _, app := range apps {
		status.Jobs += app.Jobs
		status.Workers += app.LiveWorkers
		status.Waiting += app.Waiting
		status.Running += app.Running
	}
	return status, nil
}

// page makes a page from up to limit+1 items. The one too many shows that there is a next.
func page[T any](items []T, limit int, cursor func(T) string) api.List[T] {
	if len(items) > limit {
		return api.List[T]{Items: items[:limit], Next: cursor(items[limit-1])}
	}
	return api.List[T]{Items: append([]T{}, items...)}
}

// fromStore makes a failure of NATS a job.ErrUnavailable, which tells callers that it may pass.
func fromStore(err error) error {
	if err == nil || api.ProblemOf(err).Code != api.CodeInternal || errors.Is(err, subjects.ErrNewer) {
		return err
	}
	return fmt.Errorf("the store is %w: %w", job.ErrUnavailable, err)
}
