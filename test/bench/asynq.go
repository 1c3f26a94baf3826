package main

import (
	"context"
	"encoding/binary"
	"strconv"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"
)

// A server dequeues one task per round trip whatever its concurrency, so it takes many to keep
// Redis busy and to share its fsyncs.
const (
	asynqServers     = 64
	asynqConcurrency = 8
	asynqSubmitters  = 64
)

type asynqSystem struct {
	server  *process
	address string
	redis   *redis.Client
	client  *asynq.Client
}

func redisInstalled(*options) error {
	return need("redis-server", "Asynq needs Redis. Install it (apt-get install redis-server), or leave asynq out of -systems")
}

func startAsynq(ctx context.Context, t *trial, _ layout) (system, error) {
	free, err := freeAddresses(1)
	if err != nil {
		return nil, err
	}
	a := &asynqSystem{address: free[0].String(), server: &process{name: "redis", ready: "Ready to accept connections", argv: []string{
		"redis-server", "--bind", "127.0.0.1", "--port", strconv.Itoa(free[0].Port), "--dir", t.folder, "--save", "",
		"--appendonly", "yes", "--appendfsync", "always", "--auto-aof-rewrite-min-size", "1gb",
	}}}
	if err := startAll(ctx, t.folder, a.server); err != nil {
		return nil, err
	}
	a.redis = a.connect(asynqSubmitters)
	a.client = asynq.NewClientFromRedisClient(a.redis)
	return a, nil
}

func (a *asynqSystem) connect(connections int) *redis.Client {
	return redis.NewClient(&redis.Options{Addr: a.address, PoolSize: connections})
}

// asynqTask has a payload of 100 B: its number, the due second and padding.
func asynqTask(i int) *asynq.Task {
	payload := make([]byte, 100)
	binary.BigEndian.PutUint64(payload, uint64(i))
	return asynq.NewTask("noop", payload, asynq.Retention(24*time.Hour))
}

func (a *asynqSystem) Servers() []*process { return []*process{a.server} }

func (a *asynqSystem) Work(_ context.Context, h handler) error {
	for range asynqServers {
		server := asynq.NewServerFromRedisClient(a.connect(asynqConcurrency+4), asynq.Config{
			Concurrency:              asynqConcurrency,
			TaskCheckInterval:        20 * time.Millisecond,
			DelayedTaskCheckInterval: 100 * time.Millisecond,
			LogLevel:                 asynq.WarnLevel,
		})
		err := server.Start(asynq.HandlerFunc(func(_ context.Context, t *asynq.Task) error {
			i, due := binary.BigEndian.Uint64(t.Payload()), binary.BigEndian.Uint64(t.Payload()[8:])
			h(int(i), time.Unix(int64(due), 0))
			return nil
		}))
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *asynqSystem) Submit(ctx context.Context, i int) error {
	_, err := a.client.EnqueueContext(ctx, asynqTask(i))
	return err
}

// SubmitMany enqueues in parallel, as Asynq has no batch call.
func (a *asynqSystem) SubmitMany(ctx context.Context, n int, at time.Time) error {
	var opts []asynq.Option
	if !at.IsZero() {
		opts = append(opts, asynq.ProcessAt(at))
	}
	var g errgroup.Group
	for first := range asynqSubmitters {
		g.Go(func() error {
			for i := first; i < n; i += asynqSubmitters {
				if _, err := a.client.EnqueueContext(ctx, asynqTask(i), opts...); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return g.Wait()
}

func (a *asynqSystem) Schedule(_ context.Context, n int, c cadence) error {
	scheduler := asynq.NewSchedulerFromRedisClient(a.redis, &asynq.SchedulerOpts{
		LogLevel: asynq.WarnLevel,
		// Asynq does not tell a handler when its fire was due, so stamp it here.
		// The same goroutine copies the payload next, before any network call.
		PreEnqueueFunc: func(t *asynq.Task, _ []asynq.Option) {
			binary.BigEndian.PutUint64(t.Payload()[8:], uint64(time.Now().Unix()))
		},
	})
	spec := "@every 1s" // on whole seconds
	if c == daily {
		spec = "@every 24h"
	}
	for i := range n {
		if _, err := scheduler.Register(spec, asynqTask(i)); err != nil {
			return err
		}
	}
	return scheduler.Start()
}

func (a *asynqSystem) Completed(ctx context.Context) (int, error) {
	n, err := a.redis.ZCard(ctx, "asynq:{default}:completed").Result()
	return int(n), err
}
