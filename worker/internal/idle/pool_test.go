package idle_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/worker/internal/idle"
)

// resource takes a second to open and to close, and counts both.
type resource struct{ opened, closed atomic.Int64 }

func (r *resource) open() (idle.State, error) {
	if r.opened.Add(1)-r.closed.Load() > 1 {
		return idle.State{}, errors.New("open twice")
	}
	time.Sleep(time.Second)
	return idle.State{Close: func(context.Context) error {
		time.Sleep(time.Second)
		r.closed.Add(1)
		return nil
	}}, nil
}

func newPool() *idle.Pool {
	return idle.NewPool(context.Background(), time.Minute, 15*time.Second, zap.NewNop())
}

func TestStateIsSharedAndRetiredOnlyWhenIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := newPool()
		var r resource
		use := func(d time.Duration) {
			lease, err := pool.Acquire(t.Context(), idle.Key{}, nil, r.open)
			if assert.NoError(t, err) {
				time.Sleep(d)
				lease.Release()
			}
		}
		var users sync.WaitGroup
		users.Go(func() { use(0) })
		users.Go(func() { use(time.Hour) })
		users.Wait()
		time.Sleep(59 * time.Second)
		use(0)
		time.Sleep(time.Minute + time.Second/2)
		assert.Equal(t, int64(1), r.opened.Load())
		assert.Zero(t, r.closed.Load())

		use(0) // while it closes
		assert.Equal(t, int64(2), r.opened.Load())
		pool.Close()
		assert.Equal(t, int64(2), r.closed.Load())
	})
}

func TestFailedOpenIsTriedAgainAndFreesItsParent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := newPool()
		var shared, own resource
		parent, err := pool.Acquire(t.Context(), idle.Key{}, nil, shared.open)
		require.NoError(t, err)
		key := idle.Key{PerJob: true}
		_, err = pool.Acquire(t.Context(), key, parent, func() (idle.State, error) { return idle.State{}, assert.AnError })
		require.ErrorIs(t, err, assert.AnError)
		assert.Panics(t, func() {
			_, _ = pool.Acquire(t.Context(), key, parent, func() (idle.State, error) { panic("boom") })
		})
		child, err := pool.Acquire(t.Context(), key, parent, own.open)
		require.NoError(t, err)
		child.Release()
		parent.Release()

		time.Sleep(time.Minute + 3*time.Second/2)
		assert.Equal(t, int64(1), own.closed.Load())
		assert.Zero(t, shared.closed.Load(), "the parent goes last")
		time.Sleep(time.Second)
		assert.Equal(t, int64(1), shared.closed.Load())
	})
}

func TestCloseOutlivesBadHooks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := newPool()
		hang := make(chan struct{})
		defer close(hang)
		for name, hook := range map[string]func(context.Context) error{
			"panics": func(context.Context) error { panic("boom") },
			"hangs":  func(context.Context) error { <-hang; return nil },
		} {
			lease, err := pool.Acquire(t.Context(), idle.Key{Handler: name}, nil, func() (idle.State, error) { return idle.State{Close: hook}, nil })
			require.NoError(t, err)
			lease.Release()
		}
		start := time.Now()
		pool.Close()
		assert.Equal(t, 15*time.Second, time.Since(start))
	})
}
