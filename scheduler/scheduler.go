// Package scheduler runs a jetjob scheduler: the engine, history and the HTTP API, on an embedded
// NATS server or an existing one. It is only wiring.
package scheduler

import (
	"context"
	"errors"
	"fmt"
	"net"

	"golang.org/x/sync/errgroup"

	"github.com/jetjob/jetjob/scheduler/internal/auth"
	"github.com/jetjob/jetjob/scheduler/internal/datadir"
	"github.com/jetjob/jetjob/scheduler/internal/diskguard"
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
