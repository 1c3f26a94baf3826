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
	return s.saveApp(ctx, who, core.SaveApp{Spec: spec, Create: true, Audit: who.did("app.create", "")})
}

// UpdateApp replaces the settings of an app that exists, if it is at the revision that spec may name.
func (s *Service) UpdateApp(ctx context.Context, who Principal, spec job.AppSpec) (job.AppInfo, error) {
	return s.saveApp(ctx, who, core.SaveApp{Spec: spec, Audit: who.did("app.update", "")})
}

func (s *Service) saveApp(ctx context.Context, who Principal, save core.SaveApp) (job.AppInfo, error) {
	if err := cmp.Or(who.may(administer, save.Spec.Name), save.Spec.Validate()); err != nil {
		return job.AppInfo{}, err
	}
	return engine.SaveApp.Do(ctx, s.cfg.Engine, save)
}

// Apps lists by name the apps that the caller may see.
func (s *Service) Apps(ctx context.Context, who Principal) ([]job.AppInfo, error) {
	apps, err := engine.Apps.Do(ctx, s.cfg.Engine, struct{}{})
	return slices.DeleteFunc(apps, func(app job.AppInfo) bool { return !who.has(view, app.Name) }), err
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

// Workers lists the workers of an app, or of all.
func (s *Service) Workers(ctx context.Context, who Principal, app string) ([]job.WorkerInfo, error) {
	_, err := who.scopes(app)
	if err := cmp.Or(err, checkScope(app, "")); err != nil {
		return nil, err
	}
	workers, err := engine.Workers.Do(ctx, s.cfg.Engine, app)
	return withHandlers(slices.DeleteFunc(workers, func(w job.WorkerInfo) bool { return !who.has(view, w.App) }), err)
}

// Drain tells workers to finish and stop, and lists them.
func (s *Service) Drain(ctx context.Context, who Principal, drain api.Drain) ([]job.WorkerInfo, error) {
	if err := cmp.Or(checkScope(drain.App, ""), checkText("worker", drain.Worker, job.MaxLabelLength)); err != nil {
		return nil, err
	}
	if drain.Worker == "" {
		return nil, wrong("worker", "is required: give a worker's name or id")
	}
	var err error
	if drain.App == allApps && !who.has(operate, allApps) {
		drain.App, err = s.appOfWorker(ctx, who, drain.Worker)
	}
	if err := cmp.Or(err, who.may(operate, drain.App)); err != nil {
		return nil, err
	}
	return withHandlers(engine.Drain.Do(ctx, s.cfg.Engine, core.Drain{App: drain.App, Worker: drain.Worker, Audit: who.did("worker.drain", "")}))
}

// appOfWorker looks only among the workers that the caller may see.
func (s *Service) appOfWorker(ctx context.Context, who Principal, worker string) (string, error) {
	workers, err := s.Workers(ctx, who, allApps)
	workers = slices.DeleteFunc(workers, func(w job.WorkerInfo) bool { return w.ID != worker && w.Name != worker })
	switch {
	case err != nil:
		return "", err
	case len(workers) == 0:
		return "", job.Refuse(job.ErrNotFound, "no live worker has the name or id %q", worker)
	case workers[0].App != workers[len(workers)-1].App:
		return "", job.Refuse(job.ErrConflict, "several apps have a worker %q: name the app", worker)
	}
	return workers[0].App, nil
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
