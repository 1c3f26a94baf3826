package xxljob

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/worker"
)

const (
	maxExecutors = 2000 // of an app
	// registrationLife is how long a bridge remembers an executor that it neither holds nor hears of.
	registrationLife = 90 * time.Second
)

// app keeps the list of an app's executors.
type app struct {
	App
	bridge  *Bridge
	ctx     context.Context // the bridge's
	standIn *worker.StandIn
	token   digest
	header  http.Header
	running sync.WaitGroup

	mu        sync.Mutex
	executors map[string]*executor // by address
	closed    bool
}

func newApp(ctx context.Context, b *Bridge, config App, standIn *worker.StandIn) *app {
	a := &app{
		App: config, bridge: b, ctx: ctx, standIn: standIn, token: digestOf(config.AccessToken), executors: map[string]*executor{},
		header: http.Header{"Content-Type": {jsonType}, tokenHeader: {config.AccessToken}, appHeader: {config.Name}},
	}
	for _, text := range config.Executors {
		address, _ := parseAddress(text) // the configuration has been checked
		a.executors[address] = a.newExecutor(address)
	}
	return a
}

func (a *app) manual() bool { return len(a.Executors) > 0 }

func (a *app) run() {
	if a.manual() { // so the list never changes
		for _, e := range a.executors {
			a.running.Go(e.attend)
		}
	}
	a.standIn.Listen(a.ctx, func(key string) {
		if address, ok := a.addressOf(key); ok {
			_, _ = a.notice(address) // if there are too many, their registrations are told so
		}
	})
	a.mu.Lock()
	a.closed = true
	a.mu.Unlock()
	a.running.Wait()
}

// notice has the bridge bid for an executor. It returns nil for one that the app does not take.
func (a *app) notice(address string) (*executor, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	e := a.executors[address]
	switch {
	case e != nil:
		select {
		case e.wake <- struct{}{}:
		default:
		}
	case a.manual() || a.closed:
		return nil, nil
	case len(a.executors) >= maxExecutors:
		return nil, fmt.Errorf("the app has %d executors, which is the limit", maxExecutors)
	default:
		e = a.newExecutor(address)
		a.executors[address] = e
		a.running.Go(e.attend)
	}
	e.seenAt = time.Now()
	return e, nil
}

func (a *app) register(address string) error {
	e, err := a.notice(address)
	if e != nil {
		e.setRemoved(false)
	}
	return err
}

func (a *app) remove(address string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if e := a.executors[address]; e != nil && !a.manual() {
		e.setRemoved(true)
	}
}

// forget drops an executor that has left or has not been heard of for long, and reports whether it did.
func (a *app) forget(e *executor) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.manual() || !e.isRemoved() && time.Since(e.seenAt) < registrationLife {
		return false
	}
	delete(a.executors, e.address)
	return true
}

func (a *app) newExecutor(address string) *executor {
	fields := []zap.Field{zap.String("app", a.Worker.App), zap.String("worker", address)}
	return &executor{
		app: a, client: client{transport: a.bridge.transport, address: address, header: a.header},
		log: a.bridge.config.Logger.With(fields...), wake: make(chan struct{}, 1),
	}
}
