package backup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/scheduler/internal/auth"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/scheduler/internal/streams"
	"github.com/jetjob/jetjob/subjects"
)

// Options say what goes into a backup.
type Options struct {
	// Release is that of the scheduler that writes it.
	Release string
	NoLogs  bool
}

// Write copies an installation while it runs. It holds nothing up, not even a trim.
func Write(ctx context.Context, js jetstream.JetStream, to io.Writer, options Options) error {
	return writeFile(to, header{format, subjects.Version, options.Release}, func(e encoder) error {
		if err := writeState(ctx, js, e); err != nil {
			return err
		}
		// These come after the state, so they have the credentials and the logs of all that is in it.
		all, err := listOurs(ctx, js)
		if err != nil {
			return err
		}
		for _, config := range all {
			if standsAlone(config) && (!options.NoLogs || config.Name != subjects.LogStream) {
				if err := writeStream(ctx, js, config.Name, e); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func ours(stream string) bool {
	return strings.HasPrefix(stream, "JETJOB_") || strings.HasPrefix(stream, streams.OfBucket("jetjob_"))
}

func listOurs(ctx context.Context, js jetstream.JetStream) (all []jetstream.StreamConfig, err error) {
	list := js.ListStreams(ctx)
	for info := range list.Info() {
		if ours(info.Config.Name) {
			all = append(all, info.Config)
		}
	}
	if err := list.Err(); err != nil {
		return nil, fmt.Errorf("list the streams: %w", err)
	}
	return all, nil
}

// fleeting is the longest life of an entry that tells only who is there right now.
const fleeting = 10 * time.Minute

// standsAlone reports whether a stream is worth keeping, and is no part of the state. One that
// nobody has thought of here is kept.
func standsAlone(config jetstream.StreamConfig) bool {
	madeAnew := []string{subjects.ResultStream, streams.OfBucket(subjects.JobBucket), streams.OfBucket(subjects.WorkerBucket)}
	ofState := []string{subjects.HistoryStream, subjects.CheckpointStream, subjects.JournalStream}
	lasts := config.MaxAge == 0 || config.MaxAge > fleeting || config.Name == subjects.LogStream
	return lasts && !slices.Contains(madeAnew, config.Name) && !slices.Contains(ofState, config.Name)
}

func writeStream(ctx context.Context, js jetstream.JetStream, name string, e encoder) error {
	s, err := openSource(ctx, js, name)
	if err != nil {
		return err
	}
	held, err := s.span(ctx)
	if err != nil {
		return err
	}
	last := held.Last
	if s.config.MaxMsgsPerSubject > 0 {
		last = math.MaxUint64 // a key that is written meanwhile moves to the end
	}
	if err := e.line(line{Section: &section{s.config}}); err != nil {
		return err
	}
	err = s.copyThrough(ctx, last, func(msg *jetstream.RawStreamMsg) error {
		if auth.IsAdminEntry(msg.Subject) {
			return nil
		}
		return e.message(msg)
	})
	if err != nil {
		return err
	}
	return e.line(line{Range: &span{held.First, max(held.Last, s.next-1)}})
}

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
