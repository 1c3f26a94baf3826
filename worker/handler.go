package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/subjects/params"
	"github.com/jetjob/jetjob/worker/internal/idle"
)

// Handler is a named piece of work that jobs can ask for. [Func] and [StatefulFunc] make one.
type Handler struct {
	name      string
	onInit    func(context.Context) error
	onDestroy func(context.Context) error
	call      Next
	schema    *params.Schema
	jobs      []job.Spec
}

// Name is what a job gives as its handler.
func (h Handler) Name() string { return h.name }

// Next is the rest of an attempt: further middleware, then decoding, set-up and the handler.
type Next func(ctx context.Context, run *Info) error

// Middleware wraps attempts. It must pass on the *Info that it was given, and may change its Log and Traceparent.
type Middleware func(next Next) Next

// HandlerOption adjusts a handler.
type HandlerOption func(*Handler)

// OnInit sets up what all jobs of a handler share. It is called before the handler's first run on
// a worker, and before the first after each OnDestroy, with that attempt's context; other attempts
// wait for it. If it fails, so does that attempt, and the next one calls it again.
func OnInit(hook func(context.Context) error) HandlerOption {
	return func(h *Handler) { h.onInit = hook }
}

// OnDestroy undoes OnInit. It is called when no job has used the handler for Config.Idle, and at
// shutdown, and never while the handler runs. Its context ends after Config.Grace.
func OnDestroy(hook func(context.Context) error) HandlerOption {
	return func(h *Handler) { h.onDestroy = hook }
}

// Func makes a handler of a function, whose error is the attempt's verdict. Parameters that do not
// decode into P fail the attempt permanently; a P of [json.RawMessage] takes any.
// The scheduler learns the shape of P, and refuses triggers and edits that would not decode, or that
// lack a field tagged required:"true". The tag doc:"..." describes a field to people.
//
// A handler named "*" gets the runs of every name that has no other, but for the built-in ones.
//
// The goroutine may go on to other attempts, so fn must not leave it locked to its thread.
func Func[P any](name string, fn func(context.Context, *Run[P]) error, options ...HandlerOption) Handler {
	if fn == nil {
		return Handler{name: name}
	}
	return newHandler(name, options, func(ctx context.Context, run *Run[P], _ *idle.Lease) error { return fn(ctx, run) })
}

// JobState says how to keep a value of type S for each job that uses a handler.
type JobState[S any] struct {
	// Open is called on a job's first use on a worker, after OnInit, and fails as that does.
	Open func(context.Context, *Info) (S, error)
	// Close, if set, is called when the job has not run for Config.Idle, and at shutdown. That is
	// before OnDestroy, and never while a run has the value.
	Close func(context.Context, S) error
}

// StatefulFunc is [Func] for a handler that keeps a value for each job. Runs of one job that
// overlap on a worker share it, and it outlives edits of the job.
func StatefulFunc[P, S any](name string, state JobState[S], fn func(context.Context, *Run[P], S) error, options ...HandlerOption) Handler {
	if fn == nil || state.Open == nil {
		return Handler{name: name}
	}
	return newHandler(name, options, func(ctx context.Context, run *Run[P], shared *idle.Lease) error {
		key := idle.Key{Handler: name, Job: run.attempt.work.UID, PerJob: true}
		lease, err := run.attempt.executor.states.Acquire(ctx, key, shared, func() (idle.State, error) {
			value, err := state.Open(ctx, run.Info)
			opened := idle.State{Value: &value}
			if state.Close != nil {
				opened.Close = func(ctx context.Context) error { return state.Close(ctx, value) }
			}
			return opened, err
		})
		if err != nil {
			return fmt.Errorf("set up the job's state: %w", err)
		}
		defer lease.Release()
		return fn(ctx, run, *lease.Value.(*S))
	})
}

func newHandler[P any](name string, options []HandlerOption, fn func(context.Context, *Run[P], *idle.Lease) error) Handler {
	h := Handler{name: name, schema: params.For(reflect.TypeFor[P]())}
	for _, option := range options {
		option(&h)
	}
	h.call = func(ctx context.Context, info *Info) error {
		run := &Run[P]{Info: info}
		if params := info.attempt.params(); len(params) > 0 && string(params) != "null" {
			if err := json.Unmarshal(params, &run.Params); err != nil {
				return Permanent(fmt.Errorf("the parameters do not fit handler %q: %w", name, err))
			}
		}
		if h.onInit == nil && h.onDestroy == nil {
			return fn(ctx, run, nil)
		}
		shared, err := info.attempt.executor.states.Acquire(ctx, idle.Key{Handler: name}, nil, func() (idle.State, error) {
			if h.onInit == nil {
				return idle.State{Close: h.onDestroy}, nil
			}
			return idle.State{Close: h.onDestroy}, h.onInit(ctx)
		})
		if err != nil {
			return fmt.Errorf("set up handler %q: %w", name, err)
		}
		defer shared.Release()
		return fn(ctx, run, shared)
	}
	return h
}

// chain checks the handlers, and wraps each in the middleware.
func chain(handlers []Handler, middleware []Middleware) (map[string]Next, error) {
	chains := make(map[string]Next, len(handlers))
	for _, h := range handlers {
		if err := checkLabel("handler name", h.name); err != nil {
			return nil, err
		}
		switch _, taken := chains[h.name]; {
		case taken:
			return nil, fmt.Errorf("two handlers are named %q", h.name)
		case strings.Contains(strings.TrimPrefix(h.name, "builtin:"), ":"):
			return nil, fmt.Errorf("handler name %q: leave out the colon, which marks built-in handlers", h.name)
		case h.call == nil:
			return nil, fmt.Errorf("handler %q has a nil function", h.name)
		}
		next := h.call
		for _, wrap := range slices.Backward(middleware) {
			next = wrap(next)
		}
		chains[h.name] = next
	}
	return chains, nil
}
