package scheduler

import (
	"context"
	"path/filepath"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/jetjob/jetjob/scheduler/internal/alert"
	"github.com/jetjob/jetjob/scheduler/internal/console"
	"github.com/jetjob/jetjob/scheduler/internal/diskguard"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/scheduler/internal/history"
	"github.com/jetjob/jetjob/scheduler/internal/httpapi"
	"github.com/jetjob/jetjob/scheduler/internal/logs"
	"github.com/jetjob/jetjob/scheduler/internal/outputs"
	"github.com/jetjob/jetjob/scheduler/internal/service"
	"github.com/jetjob/jetjob/scheduler/internal/streams"
)

// parts is a scheduler that has its NATS.
type parts struct {
	config                *Config
	name, adminToken, url string
	bus                   *bus
	front                 *front
	guard                 *diskguard.Guard
	history               *history.Store
	engine                *engine.Engine
	access                service.Access
	monitors              monitors
}

func (p *parts) open(ctx context.Context) (err error) {
	config, b := p.config, p.bus
	p.history, err = history.Open(history.Config{
		JS: b.js, Dir: filepath.Join(config.Data, "index"), MaxAge: config.HistoryMaxAge, MaxBytes: config.HistoryMaxBytes, Log: config.Log,
	})
	if err != nil {
		return err
	}
	if err := p.patiently(ctx, func() error { return b.prepare(ctx, config, p.name, p.adminToken) }); err != nil {
		return err
	}
	if err := p.openAccess(ctx); err != nil {
		return err
	}
	p.monitors = p.newMonitors()
	var whole func(context.Context) []string
	if config.cluster() != nil {
		whole = b.server.Whole
	}
	return p.patiently(ctx, func() (err error) {
		p.engine, err = streams.Hedge(ctx, func(ctx context.Context) (*engine.Engine, error) {
			return engine.New(ctx, engine.Config{
				JS: b.js, Node: p.name, Alone: b.server != nil && config.cluster() == nil, Whole: whole,
				Core: config.core(), History: p.history, CheckpointBytes: config.CheckpointBytes, Log: config.Log,
				Alerts: p.alerter(), Observers: p.monitors.observers(), Room: p.guard.Room, AuditMaxBytes: config.Access.AuditMaxBytes,
			})
		})
		return err
	})
}

func (p *parts) alerter() *alert.Alerter {
	return alert.New(alert.Config{
		JS: p.bus.js, History: p.history, PublicURL: p.access.PublicURL.String(),
		NoWorkersAfter: p.config.core().MisfireAfter, Log: p.config.Log,
	})
}

func (p *parts) patiently(ctx context.Context, step func() error) error {
	return waitForNATS(ctx, p.config, p.front.waiting, step)
}

// run works until working ends. When ctx ends, or the engine fails, it calls stop to bring that about.
func (p *parts) run(ctx, working context.Context, stop func()) error {
	config, b := p.config, p.bus
	p.front.open(httpapi.New(service.New(service.Config{
		Engine: p.engine, Meter: p.monitors.meter, History: p.history, Logs: logs.NewReader(b.js), Tokens: b.tokens, IssuesTokens: b.server != nil,
		AdminToken: p.adminToken, Version: config.Version, NATSURL: b.workerURLs, Access: p.access,
	}), config.Log, config.xxlJobRoutes, console.Routes(config.Log)))

	group, alive := errgroup.WithContext(ctx)
	group.Go(func() error { return p.history.Run(working) })
	group.Go(func() error { return p.engine.Run(working) })
	group.Go(func() error { return p.monitors.run(working) })
	group.Go(func() error { return outputs.Serve(alive, b.js.Conn(), p.engine, p.history) })
	group.Go(func() error { return b.expel(alive) })
	group.Go(func() error { return p.sweepAccess(alive) })
	group.Go(func() error { return p.guard.Run(alive, b.js, p.history) })
	group.Go(func() error {
		defer stop()
		if b.server != nil {
			b.server.Tend(alive, b.tokens.KeepAdmins)
			defer b.server.HandOver() // before the lead, so that the next leader finds the streams settled
		}
		<-alive.Done()
		return nil
	})
	if p.engine.AwaitLeader(alive) == nil {
		ready := Ready{URL: p.url, NATSURL: b.url, AdminToken: p.adminToken, ObserverFile: b.observerFile}
		config.Log.Info("ready", zap.String("node", p.name), zap.String("url", ready.URL), zap.String("nats", ready.NATSURL))
		if config.OnReady != nil {
			config.OnReady(ready)
		}
	}
	return group.Wait()
}
