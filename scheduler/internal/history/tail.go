package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/internal/streams"
	"github.com/jetjob/jetjob/subjects"
)

// The bounds of one read of the stream.
const (
	batchMessages = 1000
	batchBytes    = 8 << 20
)

var errForeign = errors.New("it does not match the stream")

// streamState differs between any two streams, and any two lengths of one.
type streamState struct {
	created, modified time.Time
	first, last       uint64
}

// Run keeps the index up with the stream until ctx ends, and then returns nil. No file stays open.
func (s *Store) Run(ctx context.Context) error {
	var caughtUp time.Time
	s.repeat(ctx, "cannot read the history stream, and will keep trying", nil, func(ctx context.Context) error {
		// A leader indexes what it writes, and its next write finds any other's.
		if s.leading.Load() > 0 && time.Since(caughtUp) < leaderCheck {
			return nil
		}
		err := s.catchUp(ctx)
		if err == nil {
			caughtUp = time.Now()
		}
		return err
	})
	return nil
}

// catchUp indexes the stream to its end. It needs the turn.
func (s *Store) catchUp(ctx context.Context) error {
	err := errDamaged
	if !s.index.damaged.Load() {
		err = s.readToEnd(ctx)
	}
	if !errors.Is(err, errForeign) && !errors.Is(err, errDamaged) {
		return err
	}
	s.cfg.Log.Warn("rebuilding the history index", zap.Error(err))
	s.checked = streamState{}
	s.backlog.setCurrent(false)
	s.backlog.release(subjects.Mark{})
	if err := s.index.reset(); err != nil {
		return err
	}
	return s.readToEnd(ctx)
}

func (s *Store) readToEnd(ctx context.Context) error {
	stream, err := s.lookUp(ctx)
	if err != nil {
		return err
	}
	x, info := s.index, stream.CachedInfo()
	state := streamState{info.Created, info.State.LastTime, info.State.FirstSeq, info.State.LastSeq}
	switch {
	case state == s.checked && x.seq == state.last:
		return nil
	case x.seq > state.last, x.last.Seq != 0 && x.last.Seq < state.first:
		return errForeign
	case info.State.Msgs == 0:
		x.seq = state.last
	}
	for more := info.State.Msgs > 0; more; more = x.seq < state.last {
		before := x.seq
		if err := s.readBatch(ctx); err != nil {
			return err
		}
		if x.seq == before && x.seq < state.last {
			if err := s.passDeleted(ctx); err != nil {
				return err
			}
		}
	}
	s.checked = state
	s.stream.Store(&stream)
	s.backlog.release(x.reached)
	s.backlog.setCurrent(true)
	return nil
}

func (s *Store) lookUp(ctx context.Context) (jetstream.Stream, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return streams.LookUp(ctx, s.cfg.JS, subjects.HistoryStream)
}

// readBatch indexes some messages. It begins with the last one that the index has, to prove that
// the index was made from this stream.
func (s *Store) readBatch(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	known := s.index.last
	batch, err := jetstreamext.GetBatch(ctx, s.cfg.JS, subjects.HistoryStream, batchMessages,
		jetstreamext.GetBatchSeq(max(known.Seq, 1)), jetstreamext.GetBatchMaxBytes(batchBytes))
	if err != nil {
		return err
	}
	for msg, err := range batch {
		switch {
		case errors.Is(err, jetstreamext.ErrNoMessages) && known.Seq != 0:
			return s.checkNotDeleted(ctx, known.Seq)
		case err != nil:
			return err
		case known.Seq == 0:
			if err := s.take(msg); err != nil {
				return err
			}
		case known != anchor{msg.Sequence, checksum(msg.Data)}:
			return errForeign
		}
		known = anchor{}
	}
	if known.Seq != 0 {
		return errBehind
	}
	return nil
}

func (s *Store) take(msg *jetstream.RawStreamMsg) error {
	m := newMessage(&subjects.Frame{}, msg.Subject, msg.Sequence, msg.Data)
	err := errors.New("its subject is unknown")
	if m.kept || msg.Subject == subjects.HistoryFacts {
		err = subjects.Decode(msg.Data, m.Frame)
	}
	if errors.Is(err, subjects.ErrNewer) && m.Segment != 0 {
		// To pass over it would be to archive its facts twice, or to trim what it keeps.
		return fmt.Errorf("message %d: %w", m.Seq, err)
	}
	if err == nil {
		err = s.index.vet(m)
	}
	if err != nil {
		s.cfg.Log.Warn("skipped a malformed message in the history stream", zap.Uint64("sequence", m.Seq), zap.Error(err))
		s.index.skip(m.anchor)
		return nil
	}
	return s.apply(m)
}

func (s *Store) apply(m message) error {
	if err := s.index.apply(m); err != nil {
		return fmt.Errorf("index message %d: %w", m.Seq, err)
	}
	s.backlog.release(s.index.reached)
	return nil
}

// A message that a read did not find was deleted by hand, or the replica that answered is behind.
var errBehind = errors.New("a replica of the stream is behind")

func (s *Store) deleted(ctx context.Context) ([]uint64, error) {
	stream, err := s.lookUp(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	info, err := stream.Info(ctx, jetstream.WithDeletedDetails(true))
	if err != nil {
		return nil, err
	}
	return info.State.Deleted, nil
}

// checkNotDeleted explains why the index's last message was not found.
func (s *Store) checkNotDeleted(ctx context.Context, seq uint64) error {
	deleted, err := s.deleted(ctx)
	if slices.Contains(deleted, seq) {
		return errForeign
	}
	return errors.Join(errBehind, err)
}

// passDeleted moves past deleted messages at the end of the stream, which the fence counts too.
func (s *Store) passDeleted(ctx context.Context) error {
	deleted, err := s.deleted(ctx)
	if !slices.Contains(deleted, s.index.seq+1) {
		return errors.Join(errBehind, err)
	}
	for slices.Contains(deleted, s.index.seq+1) {
		s.index.seq++
	}
	return nil
}
