// Package xxljob lets XXL-JOB executors serve jetjob unchanged. Toward them a [Bridge] plays
// XXL-JOB's admin, and toward the scheduler it stands in for each of them as a worker.
//
// A bridge stores nothing. The scheduler knows which executors there are and what they are
// running, and lets one bridge at a time speak for each.
package xxljob

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/jetjob/jetjob/worker"
)

// Bridge serves the executors of some apps. It runs once.
type Bridge struct {
	config    Config
	apps      []*app
	transport *http.Transport
	// complaints is for what executors repeat until someone mends it.
	complaints *zap.Logger

	mu       sync.Mutex
	attempts map[int64]*attempt // those that may have reached an executor, by log id
}

// New checks the configuration. It does not touch the network.
func New(config Config) (*Bridge, error) {
	if err := config.complete(); err != nil {
		return nil, err
	}
	return &Bridge{
		config: config, transport: newTransport(), attempts: map[int64]*attempt{},
		complaints: config.Logger.WithOptions(zap.WrapCore(func(core zapcore.Core) zapcore.Core {
			return zapcore.NewSamplerWithOptions(core, time.Minute, 5, 0)
		})),
	}, nil
}

// lastCallsWait is how long a bridge that has handed its executors over goes on storing their callbacks.
const lastCallsWait = 3 * time.Second

// Run serves executors on the listener, which it closes, until ctx ends. It stops no run: it
// leaves them to another bridge, or to its own next start.
func (b *Bridge) Run(ctx context.Context, listener net.Listener) error {
	defer listener.Close()
	defer b.transport.CloseIdleConnections()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for _, config := range b.config.Apps {
		standIn, err := worker.NewStandIn(config.Worker)
		if err != nil {
			return fmt.Errorf("app %q: %w", config.Worker.App, err)
		}
		defer standIn.Close()
		b.apps = append(b.apps, newApp(ctx, b, config, standIn))
	}
	var apps sync.WaitGroup
	for _, a := range b.apps {
		apps.Go(a.run)
	}

	server := &http.Server{
		Handler: b.routes(), ErrorLog: zap.NewStdLog(b.complaints),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	served := make(chan error, 1)
	go func() {
		served <- server.Serve(listener)
		stop()
	}()
	apps.Wait()

	lastCalls, cancel := context.WithTimeout(context.Background(), lastCallsWait)
	defer cancel()
	if server.Shutdown(lastCalls) != nil {
		_ = server.Close() // a callback that gets no answer is the executor's to repeat
	}
	if err := <-served; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// expect makes an attempt known to callbacks, until forget is called.
func (b *Bridge) expect(a *attempt) (forget func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.attempts[a.run.Fence] = a
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.attempts, a.run.Fence)
	}
}

func (b *Bridge) attempt(logID int64) *attempt {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.attempts[logID]
}

// siblings are the other attempts that a kill of this one would hit.
func (b *Bridge) siblings(a *attempt) (others []*attempt) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, other := range b.attempts {
		if other != a && other.executor == a.executor && other.jobID == a.jobID {
			others = append(others, other)
		}
	}
	return others
}
