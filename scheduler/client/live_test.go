package client_test

import (
	"context"
	"encoding/json"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler"
	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
	"github.com/jetjob/jetjob/worker"
)

// live is a client of a real scheduler in this process.
type live struct {
	*client.Client
	t      *testing.T
	ctx    context.Context
	config scheduler.Config
	stop   func()
}

var ref = job.Ref{App: "billing", Name: "settle"}

func startLive(t *testing.T) *live {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	// The addresses are reserved, so that nothing else takes them during a restart.
	l := &live{t: t, ctx: ctx, config: scheduler.Config{Data: t.TempDir(), HTTP: harness.Address(t), NATSListen: harness.Address(t), Version: "test"}}
	t.Cleanup(func() { l.stop() }) // after the workers
	ready := l.start()
	var err error
	l.Client, err = client.New(client.Config{URL: ready.URL, Token: ready.AdminToken})
	require.NoError(t, err)
	t.Cleanup(l.Close)
	return l
}

func (l *live) start() scheduler.Ready {
	ready := make(chan scheduler.Ready, 1)
	config := l.config
	config.OnReady = func(r scheduler.Ready) { ready <- r }
	l.stop = background(l.t, func(ctx context.Context) error {
		defer close(ready)
		return scheduler.Run(ctx, config)
	})
	r, ok := <-ready
	require.True(l.t, ok, "the scheduler did not start")
	return r
}

func background(t *testing.T, run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, run(ctx)) })
	return func() { cancel(); running.Wait() }
}

// define saves the job billing/settle.
func (l *live) define(spec job.Spec) {
	spec.App, spec.Name, spec.Handler = ref.App, ref.Name, "settle"
	must(l.Apply(l.ctx, api.Apply{Jobs: []*job.Spec{&spec}}))(l.t)
}

type run = worker.Run[json.RawMessage]

// work starts a worker for billing/settle.
func (l *live) work(handle func(context.Context, *run) error) {
	token := must(l.WorkerToken(l.ctx, ref.App))(l.t)
	config := worker.Config{URL: token.NATSURL, App: ref.App, Token: token.Token, Name: "w1", Drain: time.Second, Logger: zap.NewNop()}
	l.t.Cleanup(background(l.t, must(worker.New(config, worker.Func("settle", handle)))(l.t).Run))
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

func errOf[T any](_ T, err error) error { return err }
