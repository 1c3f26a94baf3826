package backup

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/subjects"
)

// cutter finds one moment in the three streams that must agree. History has to reach at least the
// checkpoint, since the facts before that are nowhere else, and no further than the journal, since
// it ignores facts at positions that it has seen. Noting the checkpoint, history's end and the
// journal's end, in that order, gives both.
type cutter struct {
	history, checkpoints, journal *source
}

const maxCuts = 50

var errOvertaken = errors.New("the leader kept trimming what the backup had yet to read: try again, or raise --checkpoint-bytes and --history-max-bytes")

func writeState(ctx context.Context, js jetstream.JetStream, e encoder) (err error) {
	var c cutter
	for name, s := range map[string]**source{subjects.HistoryStream: &c.history, subjects.CheckpointStream: &c.checkpoints, subjects.JournalStream: &c.journal} {
		if *s, err = openSource(ctx, js, name); err != nil {
			return err
		}
	}
	if err := e.line(line{Section: &section{c.history.config}}); err != nil {
		return err
	}
	for range maxCuts {
		if err = c.try(ctx, e); !errors.Is(err, errOvertaken) {
			break
		}
	}
	return err
}

// try ends history's section, and writes the checkpoint and the journal. If it is overtaken, it has
// written only more of history.
func (c *cutter) try(ctx context.Context, e encoder) error {
	history, err := c.history.span(ctx)
	if err != nil {
		return err
	}
	if err := c.history.copyThrough(ctx, history.Last, e.message); err != nil {
		return err
	}
	// The state is gathered at the pace of NATS, so that a slow receiver is not overtaken for ever.
	var state bytes.Buffer
	packed := s2.NewWriter(&state, s2.WriterConcurrency(1))
	history, err = c.gather(ctx, encoder{packed})
	if err = errors.Join(err, packed.Close()); err != nil {
		return err
	}
	needed := max(c.history.next, history.First)
	if err := c.history.copyThrough(ctx, history.Last, e.message); err != nil {
		return err
	}
	if needed <= history.Last {
		if err := c.history.stillHas(ctx, needed); err != nil {
			return err
		}
	}
	if err := e.line(line{Range: &history}); err != nil {
		return err
	}
	_, err = io.Copy(e, s2.NewReader(&state))
	return err
}

// gather writes the checkpoint and the journal, and returns the range of history that goes with them.
func (c *cutter) gather(ctx context.Context, e encoder) (history span, err error) {
	ref, err := c.lastCheckpoint(ctx, math.MaxUint64)
	if err != nil {
		return span{}, err
	}
	history, historyErr := c.history.span(ctx)
	journal, journalErr := c.journal.span(ctx)
	at := time.Now().UTC()
	chunks, chunksErr := c.checkpoints.span(ctx)
	named, err := c.lastCheckpoint(ctx, journal.Last)
	if err := errors.Join(historyErr, journalErr, chunksErr, err); err != nil {
		return span{}, err
	}
	if named != ref {
		return span{}, errOvertaken
	}
	if ref.Chunks == 0 {
		chunks = span{}
	}
	chunks.First, journal.First = ref.First, ref.Position+1
	if err := e.line(line{Cut: &cut{at, ref}}); err != nil {
		return span{}, err
	}
	if err := c.checkpoints.writeRange(ctx, e, chunks, subjects.Checkpoint(ref.Name)); err != nil {
		return span{}, err
	}
	return history, c.journal.writeRange(ctx, e, journal, "")
}

// lastCheckpoint is the last that the journal names up to a position, or zero.
func (c *cutter) lastCheckpoint(ctx context.Context, through uint64) (last subjects.CheckpointRef, err error) {
	for from := uint64(1); ; {
		msg, err := c.journal.first(ctx, from, subjects.JournalCheckpoints)
		if msg == nil || msg.Sequence > through {
			return last, err
		}
		if ref := engine.CheckpointNamed(msg); ref != nil {
			last = *ref
		}
		from = msg.Sequence + 1
	}
}

// writeRange writes a section with all of a range, or all of it that is on one subject.
func (s *source) writeRange(ctx context.Context, e encoder, wanted span, subject string) error {
	if err := e.line(line{Section: &section{s.config}}); err != nil {
		return err
	}
	s.next = max(wanted.First, 1)
	err := s.copyThrough(ctx, wanted.Last, func(msg *jetstream.RawStreamMsg) error {
		if subject != "" && msg.Subject != subject {
			return nil
		}
		return e.message(msg)
	})
	if err == nil && wanted.Last > 0 {
		err = s.stillHas(ctx, wanted.First)
	}
	if err != nil {
		return err
	}
	return e.line(line{Range: &wanted})
}

// stillHas proves that no trim has cut into what was read from a sequence on.
func (s *source) stillHas(ctx context.Context, first uint64) error {
	held, err := s.span(ctx)
	if err == nil && held.First > first {
		return errOvertaken
	}
	return err
}
