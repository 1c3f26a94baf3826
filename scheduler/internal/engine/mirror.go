package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/jetjob/jetjob/kvstore"
	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// mirror keeps the buckets that people read in step with the leader: it lists the jobs, and takes
// departed workers off the registry. Nothing waits for it.
type mirror struct {
	*Engine
	wake chan struct{}
	all  []core.Listing // as the term began, by app and name

	mu       sync.Mutex
	jobs     map[job.Ref]listed // to write
	departed []core.Address
}

// listed has no revision if the job is gone.
type listed struct {
	revision *job.Revision
	pause    *job.Pause
}

func newMirror(e *Engine, all []core.Listing) *mirror {
	return &mirror{Engine: e, wake: make(chan struct{}, 1), all: all, jobs: map[job.Ref]listed{}}
}

func (m *mirror) update(listings []core.Listing) {
	if len(listings) > 0 {
		m.change(func() {
			for _, listing := range listings {
				m.jobs[listing.Ref] = listed{listing.Revision, listing.Pause}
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

func (m *mirror) take() (map[job.Ref]listed, []core.Address) {
	m.mu.Lock()
	defer m.mu.Unlock()
	jobs, departed := m.jobs, m.departed
	m.jobs, m.departed = map[job.Ref]listed{}, nil
	return jobs, departed
}

func (m *mirror) run(ctx context.Context) error {
	for _, listing := range m.outdated(ctx) {
		if !m.insist(ctx, listing.Ref, listed{listing.Revision, listing.Pause}) {
			return nil
		}
	}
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
		for ref, listing := range jobs {
			if !m.insist(ctx, ref, listing) {
				return nil
			}
		}
	}
}

// outdated finds what the bucket has wrong of the jobs as the term began.
func (m *mirror) outdated(ctx context.Context) (wrong []core.Listing) {
	ctx, done := context.WithCancel(ctx)
	defer done()
	all, right := m.all, make([]bool, len(m.all))
	m.all = nil
	_ = m.listings.Watch(ctx, func(stored kvstore.Entry[subjects.Listing]) {
		app, name, _ := strings.Cut(stored.Key, ".")
		i, exists := slices.BinarySearchFunc(all, job.Ref{App: app, Name: name}, func(l core.Listing, ref job.Ref) int {
			return cmp.Or(strings.Compare(l.Ref.App, ref.App), strings.Compare(l.Ref.Name, ref.Name))
		})
		if exists {
			has, want := &stored.Value, all[i]
			right[i] = has.UID == want.Revision.UID && has.Number == want.Revision.Number &&
				(has.Pause == nil && want.Pause == nil || has.Pause != nil && want.Pause != nil && has.Pause.At.Equal(want.Pause.At))
		} else if !stored.Deleted {
			wrong = append(wrong, core.Listing{Ref: job.Ref{App: app, Name: name}})
		}
	}, done) // it ends with ctx
	for i, listing := range all {
		if !right[i] {
			wrong = append(wrong, listing)
		}
	}
	return wrong
}

// insist reports false if ctx ends first.
func (m *mirror) insist(ctx context.Context, ref job.Ref, listing listed) bool {
	key := strings.TrimSuffix(ref.App+"."+ref.Name, ".") // a stray one may have no dot
	for m.write(ctx, key, listing) != nil {
		if !pause(ctx, storeTimeout) {
			return false
		}
	}
	return true
}

func (m *mirror) write(ctx context.Context, key string, listing listed) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	if listing.revision == nil {
		return m.listings.Delete(ctx, key)
	}
	_, err := m.listings.Put(ctx, key, subjects.Listing{Header: subjects.Current, Revision: *listing.revision, Paused: listing.pause != nil, Pause: listing.pause})
	return err
}
