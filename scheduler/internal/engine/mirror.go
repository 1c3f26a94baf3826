package engine

import (
	"context"
	"sync"

	"github.com/jetjob/jetjob/kvstore"
	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
)

// mirror keeps the buckets that people read in step with the leader: it lists the jobs, and takes
// departed workers off the registry. Nothing waits for it.
type mirror struct {
	*Engine
	wake chan struct{}

	mu       sync.Mutex
	jobs     map[string]core.Listing // to write, by key
	departed []core.Address
}

func newMirror(e *Engine) *mirror {
	return &mirror{Engine: e, wake: make(chan struct{}, 1), jobs: map[string]core.Listing{}}
}

func (m *mirror) update(listings []core.Listing) {
	if len(listings) > 0 {
		m.change(func() {
			for _, listing := range listings {
				m.jobs[listing.Ref.App+"."+listing.Ref.Name] = listing
			}
		})
	}
}

func (m *mirror) remove(workers []core.Address) {
	if len(workers) > 0 {
		m.change(func() { m.departed = append(m.departed, workers...) })
	}
}

func (m *mirror) change(edit func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	edit()
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

func (m *mirror) take() (map[string]core.Listing, []core.Address) {
	m.mu.Lock()
	defer m.mu.Unlock()
	jobs, departed := m.jobs, m.departed
	m.jobs, m.departed = map[string]core.Listing{}, nil
	return jobs, departed
}

// run starts from every job, and leaves out those that the bucket already has right.
func (m *mirror) run(ctx context.Context) error {
	jobs, departed := m.take()
	m.compare(ctx, jobs)
	for {
		for _, w := range departed {
			_ = m.registry.Remove(ctx, w.App, w.Worker) // or it expires
		}
		for key, listing := range jobs {
			for m.write(ctx, key, listing) != nil {
				if !pause(ctx, storeTimeout) {
					return nil
				}
			}
		}
		select {
		case <-m.wake:
			jobs, departed = m.take()
		case <-ctx.Done():
			return nil
		}
	}
}

func (m *mirror) compare(ctx context.Context, jobs map[string]core.Listing) {
	ctx, done := context.WithCancel(ctx)
	defer done()
	_ = m.listings.Watch(ctx, func(stored kvstore.Entry[subjects.Listing]) {
		want, exists := jobs[stored.Key]
		switch has := stored.Value; {
		case stored.Deleted:
		case !exists:
			jobs[stored.Key] = core.Listing{}
		case want.Revision != nil && has.UID == want.Revision.UID && has.Number == want.Revision.Number &&
			(has.Pause == nil && want.Pause == nil || has.Pause != nil && want.Pause != nil && has.Pause.At.Equal(want.Pause.At)):
			delete(jobs, stored.Key)
		}
	}, done) // it ends with ctx
}

func (m *mirror) write(ctx context.Context, key string, listing core.Listing) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	if listing.Revision == nil {
		return m.listings.Delete(ctx, key)
	}
	_, err := m.listings.Put(ctx, key, subjects.Listing{Header: subjects.Current, Revision: *listing.Revision, Paused: listing.Pause != nil, Pause: listing.Pause})
	return err
}
