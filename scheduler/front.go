package scheduler

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/console"
	"github.com/jetjob/jetjob/scheduler/internal/httpapi"
	"github.com/jetjob/jetjob/subjects/job"
)

// front answers HTTP from the first moment. Until there is an API, it says what the start is waiting for.
type front struct {
	log    *zap.Logger
	reason atomic.Pointer[string]
	api    atomic.Pointer[http.Handler]
}

func newFront(log *zap.Logger) *front {
	f := &front{log: log}
	f.reason.Store(new("starting"))
	return f
}

func (f *front) waiting(reason string) {
	if *f.reason.Swap(&reason) != reason {
		f.log.Info(reason)
	}
}

func (f *front) open(handler http.Handler) { f.api.Store(&handler) }

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch handler := f.api.Load(); {
	case handler != nil:
		(*handler).ServeHTTP(w, r)
	case r.URL.Path == "/healthz":
		fmt.Fprintln(w, "ok")
	case httpapi.WantsPage(r):
		console.Starting(w, r, *f.reason.Load())
	default:
		problem := api.ProblemOf(job.Refuse(job.ErrUnavailable, "not ready: %s", *f.reason.Load()))
		w.Header().Set("Content-Type", "application/problem+json")
		w.WriteHeader(problem.Status)
		_ = json.NewEncoder(w).Encode(problem) // it fails if the caller has gone
	}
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
