package worker

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/release"
	"github.com/jetjob/jetjob/worker/internal/link"
)

// heart keeps the worker's entry in the registry.
type heart struct {
	wake     chan struct{} // asks for a heartbeat now
	draining atomic.Bool
	cancel   context.CancelFunc
	done     chan struct{}
}

func (w *Worker) startHeart(to *link.Link, running func() int) *heart {
	ctx, cancel := context.WithCancel(context.Background())
	h := &heart{wake: make(chan struct{}, 1), cancel: cancel, done: make(chan struct{})}
	beat := subjects.Heartbeat{
		Header: subjects.Current, Name: w.config.Name, Handlers: slices.Sorted(maps.Keys(w.handlers)),
		Labels: w.config.Labels, Slots: w.config.Slots, Version: release.Version(), Host: w.host, StartedAt: time.Now().UTC(),
		Schemas: w.schemas,
	}
	go func() {
		defer close(h.done)
		for {
			select {
			case <-ctx.Done():
				return
			case <-h.wake:
			case <-time.After(subjects.HeartbeatInterval):
			}
			_ = to.StoreLatest(ctx, subjects.Heartbeats(w.config.App, w.id), func() []byte { // fails only as the worker stops
				beat.Running, beat.Draining = running(), h.draining.Load()
				return encode(&beat)
			})
		}
	}()
	return h
}

func (h *heart) stop() {
	h.cancel()
	<-h.done
}
