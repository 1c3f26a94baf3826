package service

import (
	"cmp"
	"context"
	"slices"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/subjects/job"
)

// CreateApp creates an app that does not exist.
func (s *Service) CreateApp(ctx context.Context, who Principal, spec job.AppSpec) (job.AppInfo, error) {
	return s.saveApp(ctx, who, core.SaveApp{Spec: spec, Create: true})
}

// UpdateApp replaces the settings of an app that exists.
func (s *Service) UpdateApp(ctx context.Context, who Principal, spec job.AppSpec) (job.AppInfo, error) {
	return s.saveApp(ctx, who, core.SaveApp{Spec: spec})
}

func (s *Service) saveApp(ctx context.Context, who Principal, save core.SaveApp) (job.AppInfo, error) {
	if err := cmp.Or(who.may(administer, save.Spec.Name), save.Spec.Validate()); err != nil {
		return job.AppInfo{}, err
	}
	return engine.SaveApp.Do(ctx, s.cfg.Engine, save)
}

// Apps lists the apps by name.
func (s *Service) Apps(ctx context.Context, who Principal) ([]job.AppInfo, error) {
	if err := who.may(view, allApps); err != nil {
		return nil, err
	}
	return engine.Apps.Do(ctx, s.cfg.Engine, struct{}{})
}

// App gets one app.
func (s *Service) App(ctx context.Context, who Principal, name string) (job.AppInfo, error) {
	if err := cmp.Or(who.may(view, name), checkName("app", name)); err != nil {
		return job.AppInfo{}, err
	}
	apps, err := engine.Apps.Do(ctx, s.cfg.Engine, struct{}{})
	if err != nil {
		return job.AppInfo{}, err
	}
	at := slices.IndexFunc(apps, func(app job.AppInfo) bool { return app.Name == name })
	if at < 0 {
		return job.AppInfo{}, job.Refuse(job.ErrNotFound, "there is no app %s: create it first", name)
	}
	return apps[at], nil
}

// WorkerToken issues one more credential for the workers of an app.
func (s *Service) WorkerToken(ctx context.Context, who Principal, app string) (api.WorkerToken, error) {
	if err := who.may(administer, app); err != nil {
		return api.WorkerToken{}, err
	}
	if !s.cfg.IssuesTokens {
		return api.WorkerToken{}, job.Refuse(job.ErrConflict,
			"this scheduler uses an existing NATS, so it has no worker tokens: the operator's NATS credentials apply")
	}
	if _, err := s.App(ctx, who, app); err != nil {
		return api.WorkerToken{}, err
	}
	token, err := s.cfg.Tokens.IssueWorker(ctx, app, who.Name)
	if err != nil {
		return api.WorkerToken{}, fromStore(err)
	}
	return api.WorkerToken{App: app, Token: token, NATSURL: s.cfg.NATSURL()}, nil
}

// Workers lists the workers of an app, or of all.
func (s *Service) Workers(ctx context.Context, who Principal, app string) ([]job.WorkerInfo, error) {
	if err := cmp.Or(who.may(view, app), checkScope(app, "")); err != nil {
		return nil, err
	}
	return withHandlers(engine.Workers.Do(ctx, s.cfg.Engine, app))
}

// Drain tells workers to finish and stop, and lists them.
func (s *Service) Drain(ctx context.Context, who Principal, drain api.Drain) ([]job.WorkerInfo, error) {
	if err := cmp.Or(who.may(operate, drain.App), checkScope(drain.App, ""), checkText("worker", drain.Worker, job.MaxLabelLength)); err != nil {
		return nil, err
	}
	if drain.Worker == "" {
		return nil, wrong("worker", "is required: give a worker's name or id")
	}
	return withHandlers(engine.Drain.Do(ctx, s.cfg.Engine, core.Drain{App: drain.App, Worker: drain.Worker}))
}

// withHandlers keeps null out of the answer.
func withHandlers(workers []job.WorkerInfo, err error) ([]job.WorkerInfo, error) {
	for i := range workers {
		if workers[i].Handlers == nil {
			workers[i].Handlers = []string{}
		}
	}
	return workers, err
}
