package worker

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync/atomic"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/subjects"
)

// Worker runs the attempts that the scheduler hands it. It runs once.
type Worker struct {
	config   Config
	id       string
	host     string
	handlers map[string]Next
	log      *zap.Logger
	used     atomic.Bool
	seat     *Seat // nil unless it stands in for another machine

	schemas     map[string]json.RawMessage
	declaration []byte // a Report; nil if it declares no job
}

var errUsed = errors.New("this worker has already run: make another with New")

// New checks the configuration and the handlers. It does not touch the network.
func New(config Config, handlers ...Handler) (*Worker, error) {
	host, _ := os.Hostname() // only shown to people
	config = config.withDefaults(host)
	if err := config.validate(); err != nil {
		return nil, err
	}
	if len(handlers) == 0 {
		return nil, errors.New("a worker needs at least one handler")
	}
	chains, err := chain(handlers, config.Middleware)
	if err != nil {
		return nil, err
	}
	id := newID(config.Name)
	log := config.Logger.With(zap.String("app", config.App), zap.String("worker", id))
	schemas := schemasOf(handlers, log)
	declaration, err := declarationOf(config, handlers, schemas)
	if err != nil {
		return nil, err
	}
	return &Worker{config: config, id: id, host: host, handlers: chains, log: log, schemas: schemas, declaration: declaration}, nil
}

var notInID = regexp.MustCompile(`[^A-Za-z0-9_]+`)

func newID(name string) string {
	stem := strings.Trim(notInID.ReplaceAllString(name, "-"), "-")
	if stem == "" {
		stem = "worker"
	}
	return fmt.Sprintf("%.40s-%.10s", stem, strings.ToLower(rand.Text()))
}

// ID names the worker in subjects and in the registry. No other worker has had it.
func (w *Worker) ID() string { return w.id }

// Run serves until ctx ends or the scheduler tells the worker to drain. It waits for NATS and the
// scheduler however long they are away.
//
// It then takes nothing new, lets attempts run on for Config.Drain, cancels the rest with
// [ErrShutdown], waits up to Config.Grace for them, stores results and logs, and leaves the
// registry. It returns nil unless handlers were still running or results could not be stored.
//
// Handlers' contexts have the values of ctx, and do not end with it.
func (w *Worker) Run(ctx context.Context) error {
	if w.used.Swap(true) {
		return errUsed
	}
	s, err := w.newSession(ctx)
	if err != nil {
		return err
	}
	return s.run(ctx)
}

// Rehearse stands in for Run with no server: it runs the given attempts, and hands each message
// that it would have stored to record, which must be safe for concurrent use. If ctx ends they are
// cancelled with its cause. Parents has the outputs that they may read, by run.
// Package workertest is the convenient way to call it.
func (w *Worker) Rehearse(ctx context.Context, work subjects.Work, parents map[int64][]subjects.ShardOutput, record func(subject string, data []byte)) error {
	if w.used.Swap(true) {
		return errUsed
	}
	e := w.newExecutor(ctx, func(_ context.Context, subject string, data []byte) error {
		record(subject, data)
		return nil
	})
	e.outputs = fixedOutputs(parents)
	e.launch(&work)
	defer context.AfterFunc(ctx, func() {
		cause := context.Cause(ctx)
		switch {
		case errors.Is(cause, context.Canceled):
			cause = ErrCancelled
		case errors.Is(cause, context.DeadlineExceeded):
			cause = ErrTimeout
		}
		e.stopAll(cause)
	})()
	for e.running() > 0 {
		<-e.changed
	}
	e.close(e.base)
	return nil
}
