// Package harness runs jetjob's real binaries as processes on loopback, for tests and for programs
// that injure them. It needs Linux.
//
//	s := harness.StartScheduler(t, harness.SchedulerConfig{})
//	w := harness.NewWitness(t)
//	w.StartWorker(s.Access("shop"), "--name", "a")
//	s.Apply(`{app: shop, name: tick, handler: witness, schedule: {every: 1s}}`)
//	w.AwaitEnded("tick", 3)
//	s.Kill()
//	s.Start()
//
// Whatever goes wrong fails the T that the part was made with, and all is removed when that ends.
package harness

import (
	"context"
	"fmt"
	"log"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"
)

// Patience is how long the harness waits for anything. It only bounds a failure, so it is generous.
const Patience = 90 * time.Second

// T is the part of testing.TB that the harness needs. Outside a test, [Run] gives one.
type T interface {
	require.TestingT
	Helper()
	Logf(format string, args ...any)
	Failed() bool
	Cleanup(func())
	TempDir() string
	Context() context.Context
}

// Await polls until done reports true. What names the thing awaited.
func Await(t T, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := 5 * time.Millisecond; !done(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) || t.Context().Err() != nil {
			require.FailNow(t, "gave up waiting for "+what)
		}
		time.Sleep(pause)
	}
}

// Run calls body as a test would be called, cleans up, and reports whether nothing failed.
func Run(ctx context.Context, body func(T)) bool {
	ctx, cancel := context.WithCancel(ctx)
	t := &standalone{ctx: ctx}
	var group sync.WaitGroup // a goroutine for each step, as FailNow ends its own
	group.Go(func() { body(t) })
	group.Wait()
	cancel()
	for cleanup := t.nextCleanup(); cleanup != nil; cleanup = t.nextCleanup() {
		group.Go(cleanup)
		group.Wait()
	}
	return !t.Failed()
}

type standalone struct {
	ctx      context.Context
	failed   atomic.Bool
	mu       sync.Mutex
	cleanups []func()
}

func (*standalone) Helper()                         {}
func (*standalone) Logf(format string, args ...any) { log.Printf(format, args...) }
func (s *standalone) Failed() bool                  { return s.failed.Load() }
func (s *standalone) Context() context.Context      { return s.ctx }

func (s *standalone) Errorf(format string, args ...any) {
	s.failed.Store(true)
	log.Print("FAIL: ", fmt.Sprintf(format, args...))
}

func (s *standalone) FailNow() {
	s.failed.Store(true)
	runtime.Goexit()
}

func (s *standalone) Cleanup(cleanup func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cleanups = append(s.cleanups, cleanup)
}

func (s *standalone) nextCleanup() (cleanup func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.cleanups) - 1; last >= 0 {
		cleanup, s.cleanups = s.cleanups[last], s.cleanups[:last]
	}
	return cleanup
}

func (s *standalone) TempDir() string {
	dir, err := os.MkdirTemp("", "jetjob-")
	require.NoError(s, err)
	s.Cleanup(func() { require.NoError(s, os.RemoveAll(dir)) })
	return dir
}
