// Package scheduler runs a jetjob scheduler: the engine, history and the HTTP API, on an embedded
// NATS server or an existing one. It is only wiring.
package scheduler

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"github.com/cenkalti/backoff/v5"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/jetjob/jetjob/scheduler/internal/alert"
	"github.com/jetjob/jetjob/scheduler/internal/auth"
	"github.com/jetjob/jetjob/scheduler/internal/console"
	"github.com/jetjob/jetjob/scheduler/internal/datadir"
	"github.com/jetjob/jetjob/scheduler/internal/diskguard"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/scheduler/internal/history"
	"github.com/jetjob/jetjob/scheduler/internal/httpapi"
	"github.com/jetjob/jetjob/scheduler/internal/logs"
	"github.com/jetjob/jetjob/scheduler/internal/outputs"
	"github.com/jetjob/jetjob/scheduler/internal/service"
	"github.com/jetjob/jetjob/scheduler/internal/streams"
)

// Run serves until ctx ends, and then stops cleanly and returns nil.
func Run(ctx context.Context, config Config) error {
	if err := errors.Join(config.fillIn(), config.Access.check(), config.checkXXLJob(), config.checkStore()); err != nil {
		return err
	}
	unlock, node, err := datadir.Lock(config.Data)
	if err != nil {
		return err
	}
	defer unlock()
	return outlastFullDisk(ctx, config, func(config Config, guard *diskguard.Guard) error { return runNode(ctx, config, node, guard) })
}

// runNode has no guard on an existing NATS.
func runNode(ctx context.Context, config Config, node string, guard *diskguard.Guard) error {
	adminToken, err := auth.AdminToken(config.Data)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", config.HTTP)
	if err != nil {
		return fmt.Errorf("cannot serve HTTP: %w", err)
	}
	listener, url := config.secure(listener)
	front := newFront(config.Log)
	// The API stops before the engine, which can so answer the requests that are under way.
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	working, stopWorking := context.WithCancel(context.WithoutCancel(ctx))
	group, alive := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer stopWorking()
		return serve(serving, listener, front, config.Log)
	})
	group.Go(func() error {
		defer stopServing()
		b, err := openBus(alive, &config, node, front.waiting)
		if err != nil {
			return unlessStopping(ctx, err)
		}
		defer b.close()
		n := &parts{config: &config, name: node, adminToken: adminToken, bus: b, front: front, guard: guard, url: url}
		if err := n.open(alive); err != nil {
			return unlessStopping(ctx, err)
		}
		return n.run(alive, working, stopServing)
	})
	return group.Wait()
}

func unlessStopping(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil //nolint:nilerr // the start failed because it was cut short
	}
	return err
}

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
	p.history, err = history.Open(ctx, history.Config{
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
	return p.patiently(ctx, func() (err error) {
		p.engine, err = streams.Hedge(ctx, func(ctx context.Context) (*engine.Engine, error) {
			return engine.New(ctx, engine.Config{
				JS: b.js, Node: p.name, Alone: b.server != nil && config.cluster() == nil,
				Core: config.core(), History: p.history, CheckpointBytes: config.CheckpointBytes, Log: config.Log,
				Alerts: p.alerter(), Observers: p.monitors.observers(), Room: p.guard.Room, AuditMaxBytes: config.Access.AuditMaxBytes,
			})
		})
		return err
	})
}

func (p *parts) alerter() *alert.Alerter {
	return alert.New(alert.Config{
		JS: p.bus.js, Node: p.name, History: p.history, PublicURL: p.access.PublicURL.String(),
		NoWorkersAfter: p.config.core().MisfireAfter, Log: p.config.Log,
	})
}

// patiently repeats a step of the start for as long as NATS is not up to it.
func (p *parts) patiently(ctx context.Context, step func() error) error {
	return waitForNATS(ctx, p.config, p.front.waiting, step)
}

func waitForNATS(ctx context.Context, config *Config, waiting func(reason string), step func() error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := step()
		switch {
		case config.cluster() != nil && streams.Passing(err):
			waiting("waiting for the cluster: " + err.Error())
		case config.NATSURL != "" && streams.Away(err):
			// The error is left out: it names a new local port at each try, and would fill the log.
			waiting("waiting for NATS at " + withoutCredentials(config.NATSURL) + ": it does not answer, or some of its servers are down")
			config.Log.Debug("NATS is away", zap.Error(err))
		default:
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(200*time.Millisecond)), backoff.WithMaxElapsedTime(0))
	return err
}

// run works until working ends. When ctx ends, or the engine fails, it calls stop to bring that about.
func (p *parts) run(ctx, working context.Context, stop func()) error {
	config, b := p.config, p.bus
	p.front.open(httpapi.New(service.New(service.Config{
		Engine: p.engine, Meter: p.monitors.meter, History: p.history, Logs: logs.NewReader(b.js), Tokens: b.tokens, IssuesTokens: b.server != nil,
		Alerts: &alert.Client{Conn: b.js.Conn(), Engine: p.engine}, AdminToken: p.adminToken, Version: config.Version, NATSURL: b.workerURLs, Access: p.access,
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

// stopGrace is how long requests may go on at a stop. Long polls and followed logs are cut off
// after it, and their clients resume them.
const stopGrace = 300 * time.Millisecond

func serve(ctx context.Context, listener net.Listener, handler http.Handler, log *zap.Logger) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10, ErrorLog: zap.NewStdLog(log)}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopGrace)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
