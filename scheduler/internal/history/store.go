// Package history keeps what outlives the journal: ended runs, revisions and daily counts.
//
// A fact is first a record in the backlog, in memory. The leader archives the backlog as frames in
// the history stream, which is the truth. Every scheduler folds that stream into a disposable
// index, one file for each segment of the stream, and then drops the records that it covers.
// A read merges the index and the backlog.
package history

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// The defaults of Config.
const (
	DefaultMaxAge   = 30 * 24 * time.Hour
	DefaultMaxBytes = 10 << 30
)

const (
	// interval is how often the leader archives a backlog that is short of a frame, and how often
	// the others look for new frames.
	interval = 500 * time.Millisecond
	// leaderCheck is how often the leader makes sure that the stream is still the one that it has written.
	leaderCheck = 5 * time.Second
	// patience bounds one request to NATS, and a read's wait for the index to catch up.
	patience = 5 * time.Second
)

// Config configures a Store.
type Config struct {
	JS jetstream.JetStream
	// Dir holds the index and nothing else. It is made if it is missing.
	Dir    string
	MaxAge time.Duration
	// MaxBytes bounds the stream and the index together.
	MaxBytes int64
	Log      *zap.Logger
}

// Store is one scheduler's view of history. Its methods are safe for concurrent use. The runs that
// it returns may be changed at the top level and in their Reason and Attempts.
type Store struct {
	cfg     Config
	backlog *backlog
	index   *index

	// turn is held to feed the index, whether by reading the stream or by writing it.
	turn *semaphore.Weighted
	// checked is the state of the stream when the index was last found to match it. It needs turn.
	checked streamState
	// leading counts the calls of Lead that are running.
	leading atomic.Int32
	// stream is set by the first catch-up.
	stream atomic.Pointer[jetstream.Stream]
	// squeezed is set by Squeeze.
	squeezed atomic.Int64
}

// Open loads the outline of the local index. It does not use NATS. Reads need Run to be running.
func Open(cfg Config) (*Store, error) {
	if cfg.MaxAge < 0 || cfg.MaxBytes < 0 {
		return nil, job.Refuse(job.ErrInvalid, "the age and the size of history cannot be negative")
	}
	cfg.MaxAge = cmp.Or(cfg.MaxAge, DefaultMaxAge)
	cfg.MaxBytes = cmp.Or(cfg.MaxBytes, DefaultMaxBytes)
	cfg.Log = cmp.Or(cfg.Log, zap.NewNop())
	index, err := openIndex(cfg.Dir, cfg.Log)
	if err != nil {
		return nil, fmt.Errorf("open the history index: %w", err)
	}
	return &Store{cfg: cfg, backlog: newBacklog(), index: index, turn: semaphore.NewWeighted(1)}, nil
}

// Add takes the facts of one journal message, in journal order. It does no I/O. It ignores a
// position that it has had before or that is archived.
func (s *Store) Add(f subjects.Facts) { s.backlog.add(f) }

// Flush returns once Add has reached position and all facts up to it are in the stream.
func (s *Store) Flush(ctx context.Context, position uint64) error {
	s.backlog.hurry()
	return s.backlog.await(ctx, func() bool { return s.backlog.flushed(position) })
}

// Watch delivers the run when Add brings it. It may have ended already, so call Get afterwards.
func (s *Store) Watch(id int64) (ended <-chan *job.Run, stop func()) { return s.backlog.watch(id) }

// Usage is the size of history.
type Usage struct {
	Runs        int64     `json:"runs" doc:"Records of runs. A run that a late result changed has two."`
	StreamBytes int64     `json:"stream_bytes"`
	IndexBytes  int64     `json:"index_bytes"`
	Oldest      time.Time `json:"oldest,omitzero" doc:"When the oldest run that is kept in full ended."`
}

// Usage measures history as far as this scheduler has indexed it.
func (s *Store) Usage() Usage {
	s.index.mu.RLock()
	defer s.index.mu.RUnlock()
	var u Usage
	older := func(t time.Time) {
		if !t.IsZero() && (u.Oldest.IsZero() || t.Before(u.Oldest)) {
			u.Oldest = t
		}
	}
	for _, seg := range s.index.segments {
		u.Runs += seg.Runs
		u.StreamBytes += seg.StreamBytes
		u.IndexBytes += seg.indexBytes()
		if !seg.Kept {
			older(seg.FirstEnd)
		}
	}
	for _, rec := range s.backlog.after(s.index.reached) {
		if rec.run != nil {
			u.Runs++
			older(rec.run.EndedAt)
		}
	}
	return u
}

// read calls f with the backlog, and holds the index still meanwhile, so that f finds each fact
// in exactly one of the two.
func (s *Store) read(ctx context.Context, f func(recent []record) error) error {
	wait, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for s.backlog.await(wait, func() bool { return s.backlog.current }) == nil {
		if done, err := s.readIfCurrent(f); done {
			return err
		}
	}
	return cmp.Or(ctx.Err(), job.Refuse(job.ErrUnavailable, "history is still being read from NATS: try again shortly"))
}

func (s *Store) readIfCurrent(f func(recent []record) error) (done bool, err error) {
	s.index.mu.RLock()
	defer s.index.mu.RUnlock()
	if !s.backlog.isCurrent() {
		return false, nil
	}
	if err := f(s.backlog.after(s.index.reached)); err != nil {
		return true, job.Refuse(job.ErrUnavailable, "cannot read history, try again shortly: %v", err)
	}
	return true, nil
}

// inTurn calls f as the only one that feeds the index.
func (s *Store) inTurn(ctx context.Context, f func(context.Context) error) error {
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.turn.Release(1)
	return f(ctx)
}

// repeat calls pass until ctx ends, at every interval and whenever wake says so. It logs the first
// failure of a streak.
func (s *Store) repeat(ctx context.Context, complaint string, wake <-chan struct{}, pass func(context.Context) error) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for failing := false; ; {
		err := s.inTurn(ctx, pass)
		if ctx.Err() != nil {
			return
		}
		if err != nil && !failing {
			s.cfg.Log.Warn(complaint, zap.Error(err))
		}
		early := wake
		if failing = err != nil; failing {
			early = nil
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-early:
		}
	}
}
