package xxljob_test

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler"
	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
	"github.com/jetjob/jetjob/worker/xxljob"
)

const (
	app         = "billing"
	appName     = "billing.executor"
	accessToken = "a-long-random-token"
	patience    = time.Minute
)

// rig is a real scheduler, in this process.
type rig struct {
	*testing.T
	api *client.Client
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	ready := make(chan scheduler.Ready, 1)
	r, data := &rig{T: t}, t.TempDir()
	// NATS may write a consumer's state a moment after it has stopped.
	t.Cleanup(func() { r.await("the data to be removed", func() bool { return os.RemoveAll(data) == nil }) })
	r.background(func(ctx context.Context) error {
		defer close(ready)
		return scheduler.Run(ctx, scheduler.Config{
			Data: data, HTTP: "127.0.0.1:0", NATSListen: "127.0.0.1:0", OnReady: func(r scheduler.Ready) { ready <- r },
		})
	})
	started, ok := <-ready
	require.True(t, ok, "the scheduler did not start")
	var err error
	r.api, err = client.New(client.Config{URL: started.URL, Token: started.AdminToken})
	require.NoError(t, err)
	t.Cleanup(r.api.Close)
	return r
}

func (r *rig) background(run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(r, run(ctx)) })
	stop = func() {
		cancel()
		running.Wait()
	}
	r.Cleanup(stop)
	return stop
}

func (r *rig) await(what string, done func() bool) {
	r.Helper()
	require.Eventually(r, done, patience, 5*time.Millisecond, "waiting for %s", what)
}

func (r *rig) access(name string) worker.Config {
	_, _ = r.api.CreateApp(r.Context(), job.AppSpec{Name: name}) // it may exist
	token, err := r.api.WorkerToken(r.Context(), name)
	require.NoError(r, err)
	return worker.Config{URL: token.NATSURL, App: name, Token: token.Token, Logger: zap.NewNop()}
}

// bridge is a running bridge, whose line to NATS can be cut.
type bridge struct {
	url  string
	stop func()

	mu    sync.Mutex
	down  bool
	conns []net.Conn
}

func (b *bridge) Dial(network, address string) (net.Conn, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.down {
		return nil, errors.New("the line is cut")
	}
	conn, err := net.Dial(network, address)
	if err == nil {
		b.conns = append(b.conns, conn)
	}
	return conn, err
}

func (b *bridge) cut(down bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, conn := range b.conns {
		_ = conn.Close()
	}
	b.down, b.conns = down, nil
}

// startBridge serves billing, and another app that has the same access token.
func (r *rig) startBridge(options ...func(*xxljob.Config)) *bridge {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(r, err)
	b := &bridge{url: "http://" + listener.Addr().String()}
	config := xxljob.Config{LostAfter: 10 * time.Second, Apps: []xxljob.App{
		{Worker: r.access(app), Name: appName, AccessToken: accessToken},
		{Worker: r.access("other"), AccessToken: accessToken},
	}}
	config.Apps[0].Worker.NATSOptions = []nats.Option{nats.SetCustomDialer(b)}
	for _, option := range options {
		option(&config)
	}
	running, err := xxljob.New(config)
	require.NoError(r, err)
	b.stop = r.background(func(ctx context.Context) error { return running.Run(ctx, listener) })
	return b
}

func impatient(c *xxljob.Config) { c.LostAfter = time.Second }

func (r *rig) workers() []job.WorkerInfo {
	workers, _ := r.api.Workers(r.Context(), app)
	return workers
}

func (r *rig) awaitWorker(name string, state job.WorkerState) {
	r.Helper()
	r.await(name+" to be "+string(state), func() bool {
		return slices.ContainsFunc(r.workers(), func(w job.WorkerInfo) bool { return w.Name == name && w.State == state })
	})
}

func (r *rig) define(spec job.Spec) {
	r.Helper()
	if spec.App = app; spec.Handler == "" && spec.Script == nil {
		spec.Handler = "settle"
	}
	_, err := r.api.Apply(r.Context(), api.Apply{Jobs: []*job.Spec{&spec}})
	require.NoError(r, err)
}

func (r *rig) trigger(name, param string) int64 {
	r.Helper()
	params, _ := json.Marshal(param)
	run, err := r.api.Trigger(r.Context(), job.Trigger{App: app, Job: name, Params: params})
	require.NoError(r, err)
	return run.ID
}

func (r *rig) cancel(id int64) {
	_, err := r.api.Cancel(r.Context(), id)
	require.NoError(r, err)
}

func (r *rig) awaitRunTo(id int64, what string, done func(*job.Run) bool) (run *job.Run) {
	r.Helper()
	r.await("the run to "+what, func() bool {
		run, _ = r.api.Run(r.Context(), id)
		return run != nil && done(run)
	})
	return run
}

// expect returns the one attempt of a run that must end with a status.
func (r *rig) expect(id int64, status job.Status) job.Attempt {
	r.Helper()
	run := r.awaitRunTo(id, "end", func(run *job.Run) bool { return run.Status.Ended() })
	require.Equal(r, status, run.Status, "%s", run.Reason)
	require.Len(r, run.Attempts, 1)
	return run.Attempts[0]
}

func (r *rig) awaitHeld(id int64) {
	r.Helper()
	r.awaitRunTo(id, "be held", func(run *job.Run) bool {
		return len(run.Attempts) == 1 && run.Attempts[0].Progress != nil && run.Attempts[0].Progress.Held
	})
}

// awaitLog waits until a run's log is these lines. A notice is written as "!".
func (r *rig) awaitLog(id int64, want ...string) {
	r.Helper()
	require.EventuallyWithT(r, func(t *assert.CollectT) {
		lines, err := client.Collect(r.api.Logs(r.Context(), id, api.LogQuery{}))
		require.NoError(t, err)
		var texts []string
		for _, line := range lines {
			if line.Level == subjects.LevelNotice {
				line.Text = "!"
			}
			texts = append(texts, line.Text)
		}
		assert.Equal(t, want, texts)
	}, patience, 10*time.Millisecond)
}

func (r *rig) logHas(id int64, snippet string) bool {
	lines, _ := client.Collect(r.api.Logs(r.Context(), id, api.LogQuery{}))
	return slices.ContainsFunc(lines, func(line job.LogLine) bool { return strings.Contains(line.Text, snippet) })
}
