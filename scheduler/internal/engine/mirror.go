package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/kvstore"
	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
)

// mirror keeps the buckets that people read in step with the leader: it lists the jobs, and takes
// departed workers off the registry. Nothing waits for it.
type mirror struct {
	*Engine
	wake chan struct{}
	all  []core.Listing // as the term began, by app and name

	mu       sync.Mutex
	jobs     map[int64]core.Listing // to write, by uid
	departed []core.Address
}

func newMirror(e *Engine, all []core.Listing) *mirror {
	return &mirror{Engine: e, wake: make(chan struct{}, 1), all: all, jobs: map[int64]core.Listing{}}
}

func (m *mirror) update(listings []core.Listing) {
	if len(listings) > 0 {
		m.change(func() {
			for _, listing := range listings {
				m.jobs[listing.Definition.UID] = listing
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

func (m *mirror) take() (map[int64]core.Listing, []core.Address) {
	m.mu.Lock()
	defer m.mu.Unlock()
	jobs, departed := m.jobs, m.departed
	m.jobs, m.departed = map[int64]core.Listing{}, nil
	return jobs, departed
}

func (m *mirror) run(ctx context.Context) error {
	m.mend(ctx)
	for {
		select {
		case <-m.wake:
		case <-ctx.Done():
			return nil
		}
		jobs, departed := m.take()
		for _, w := range departed {
			_ = m.registry.Remove(ctx, w.App, w.Worker) // or it expires
		}
		// Deletions go first, since a new job may have taken the name.
		for _, deleted := range []bool{true, false} {
			for _, listing := range jobs {
				if listing.Deleted == deleted {
					m.insist(ctx, keyOf(listing), listing)
				}
			}
		}
	}
}

func keyOf(listing core.Listing) string {
	ref := listing.Definition.Ref()
	return ref.App + "." + ref.Name
}

// mend writes what the bucket has wrong of the jobs as the term began.
func (m *mirror) mend(ctx context.Context) {
	all := m.all
	m.all = nil
	right, strays := m.compare(ctx, all)
	for _, key := range strays {
		m.insist(ctx, key, core.Listing{Deleted: true})
	}
	for i, listing := range all {
		if !right[i] {
			m.insist(ctx, keyOf(listing), listing)
		}
	}
}

// compare tells which of the listings the bucket has right, and which of its keys name no job.
func (m *mirror) compare(ctx context.Context, all []core.Listing) (right []bool, strays []string) {
	ctx, done := context.WithCancel(ctx)
	defer done()
	right = make([]bool, len(all))
	_ = m.listings.Watch(ctx, func(stored kvstore.Entry[subjects.Listing]) {
		app, name, _ := strings.Cut(stored.Key, ".")
		i, exists := slices.BinarySearchFunc(all, name, func(l core.Listing, name string) int {
			ref := l.Definition.Ref()
			return cmp.Or(strings.Compare(ref.App, app), strings.Compare(ref.Name, name))
		})
		if exists {
			has, want := &stored.Value, all[i]
			right[i] = has.UID == want.Definition.UID && has.Number == want.Definition.Number &&
				(has.Pause == nil && want.Pause == nil || has.Pause != nil && want.Pause != nil && has.Pause.At.Equal(want.Pause.At))
		} else if !stored.Deleted {
			strays = append(strays, stored.Key)
		}
	}, done) // it ends with ctx
	return right, strays
}

// insist gives up only when ctx ends, or on a stray key that the client refuses to name.
func (m *mirror) insist(ctx context.Context, key string, listing core.Listing) {
	for ctx.Err() == nil {
		if err := m.write(ctx, key, listing); err == nil || errors.Is(err, jetstream.ErrInvalidKey) {
			return
		}
		pause(ctx, storeTimeout)
	}
}

func (m *mirror) write(ctx context.Context, key string, listing core.Listing) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	if listing.Deleted {
		return m.listings.Delete(ctx, key)
	}
	_, err := m.listings.Put(ctx, key, subjects.Listing{Header: subjects.Current, Revision: *listing.Definition.Revision(), Paused: listing.Pause != nil, Pause: listing.Pause})
	return err
}
