package history

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/subjects"
)

// A segment ends at the first of these bounds, or at a share of the allowance. They bound the
// memory of the open segment, and what a restart reads again.
const (
	segmentRows   = 32 << 10
	segmentFrames = 8 << 10
	segmentBytes  = 32 << 20
	segmentShare  = 32
)

// term is one stretch as leader. Its methods need the turn.
type term struct {
	*Store
	// synced says that the index is at the end of the stream, as far as this leader knows.
	synced bool
	// trimmed is the floor up to which the stream is known to be purged.
	trimmed uint64
}

// Lead archives the backlog, enforces retention and serves purges until ctx ends. Two schedulers
// may lead at once without harm.
func (s *Store) Lead(ctx context.Context) {
	s.leading.Add(1)
	defer s.leading.Add(-1)
	t := &term{Store: s}
	var serving sync.Mutex
	purges, err := s.cfg.JS.Conn().QueueSubscribe(subjects.PurgeRequests, "leader", func(msg *nats.Msg) {
		serving.Lock()
		defer serving.Unlock()
		t.servePurge(ctx, msg)
	})
	if err != nil {
		s.cfg.Log.Error("cannot serve purges of history", zap.Error(err))
	} else {
		defer purges.Unsubscribe() //nolint:errcheck // it fails only if the connection is closed
	}
	s.repeat(ctx, "cannot archive history, and will keep trying", s.backlog.urgent, func(ctx context.Context) error {
		return t.fenced(ctx, t.retain)
	})
	// A purge may still be writing. It stops soon, because ctx has ended.
	serving.Lock()
	defer serving.Unlock()
}

// fenced archives the backlog and then does f. If another's message came in between, it reads
// that and tries once more.
func (t *term) fenced(ctx context.Context, f func(context.Context) error) error {
	attempt := func() error {
		if !t.synced || t.index.damaged.Load() || !t.backlog.isCurrent() {
			if err := t.catchUp(ctx); err != nil {
				return err
			}
		}
		if err := t.archive(ctx); err != nil {
			return err
		}
		return f(ctx)
	}
	err := attempt()
	var refusal *jetstream.APIError
	if t.synced = err == nil; errors.As(err, &refusal) {
		err = attempt()
		t.synced = err == nil
	}
	return err
}

// archive writes the backlog as it is now.
func (t *term) archive(ctx context.Context) (err error) {
	for records := t.backlog.after(t.index.reached); len(records) > 0 && err == nil; {
		w := writer{Store: t.Store, subject: subjects.HistoryFacts, segment: t.index.seq + 1}
		if open := t.index.open(); open != nil && !t.full(open) {
			w.segment = open.ID
		}
		records, err = w.writeSome(ctx, records)
	}
	return err
}

func (t *term) full(open *segment) bool {
	return open.Tables[runTable].Rows >= segmentRows || t.index.seq-open.ID >= segmentFrames ||
		open.bytes() >= t.segmentBytes() || time.Since(open.Opened) >= t.cfg.MaxAge/segmentShare
}

func (s *Store) segmentBytes() int64 { return min(segmentBytes, s.cfg.MaxBytes/segmentShare) }

// transact writes records as a segment on subjects.HistoryKept.
func (t *term) transact(ctx context.Context, records []record, commit subjects.Commit) (err error) {
	w := writer{Store: t.Store, subject: subjects.HistoryKept, segment: t.index.seq + 1}
	for len(records) > 0 {
		if records, err = w.writeSome(ctx, records); err != nil {
			return err
		}
	}
	return w.publish(ctx, &subjects.Frame{Commit: &commit})
}
