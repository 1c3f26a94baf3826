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

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/jetjob/jetjob/scheduler/internal/auth"
	"github.com/jetjob/jetjob/scheduler/internal/datadir"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/scheduler/internal/history"
	"github.com/jetjob/jetjob/scheduler/internal/httpapi"
	"github.com/jetjob/jetjob/scheduler/internal/logs"
	"github.com/jetjob/jetjob/scheduler/internal/service"
)

// Run serves until ctx ends, and then stops cleanly and returns nil.
func Run(ctx context.Context, config Config) error {
	if err := config.fillIn(); err != nil {
		return err
	}
	unlock, node, err := datadir.Lock(config.Data)
	if err != nil {
		return err
	}
	defer unlock()
	adminToken, err := auth.AdminToken(config.Data)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", config.HTTP)
	if err != nil {
		return fmt.Errorf("cannot serve HTTP: %w", err)
	}
	defer listener.Close()
	b, err := openBus(ctx, &config, node)
	if err != nil {
		return err
	}
	defer b.close()

	store, err := history.Open(ctx, history.Config{
		JS: b.js, Dir: filepath.Join(config.Data, "index"), MaxAge: config.HistoryMaxAge, MaxBytes: config.HistoryMaxBytes, Log: config.Log,
	})
	if err != nil {
		return err
	}
	eng, err := engine.New(ctx, engine.Config{
		JS: b.js, Node: node, Alone: b.server != nil, Core: config.core(), History: store, CheckpointBytes: config.CheckpointBytes, Log: config.Log,
	})
	if err != nil {
		return err
	}
	api := httpapi.New(service.New(service.Config{
		Engine: eng, History: store, Logs: logs.NewReader(b.js), Tokens: b.tokens, AdminToken: adminToken, Version: config.Version, NATSURL: b.url,
	}), config.Log)

	// The API stops first, so that the engine can answer the requests that are under way.
	group, serving := errgroup.WithContext(ctx)
	working, stopWorking := context.WithCancel(context.WithoutCancel(ctx))
	group.Go(func() error { return store.Run(working) })
	group.Go(func() error { return eng.Run(working) })
	group.Go(func() error {
		defer stopWorking()
		return serve(serving, listener, api, config.Log)
	})
	if eng.AwaitLeader(serving) == nil {
		ready := Ready{URL: "http://" + listener.Addr().String(), NATSURL: b.url, AdminToken: adminToken, ObserverFile: b.observerFile}
		config.Log.Info("ready", zap.String("node", node), zap.String("url", ready.URL), zap.String("nats", ready.NATSURL))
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
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, ErrorLog: zap.NewStdLog(log)}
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
