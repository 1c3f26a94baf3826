package backup

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/subjects"
)

// Contents is a backup that has been read through and found whole.
type Contents struct {
	// TakenAt is the moment that it shows.
	TakenAt time.Time
	Release string
	// Restored is what a restore does, as of the inspection.
	Restored core.Restored

	streams []*part
	sequel  []*nats.Msg // of the journal
}

// part is one stream of a backup.
type part struct {
	config jetstream.StreamConfig
	span   *span // nil until the section is closed
	read   uint64
	bytes  uint64
}

// HasLogs reports whether the logs of runs are in it.
func (c *Contents) HasLogs() bool { return c.part(subjects.LogStream) != nil }

func (c *Contents) part(stream string) *part {
	for _, p := range c.streams {
		if p.config.Name == stream {
			return p
		}
	}
	return nil
}

// Inspect reads a backup to its end, and folds the state in it as a scheduler would.
func Inspect(from io.Reader) (*Contents, error) {
	var in inspection
	// The checksum has the first word, since damage can look like any other fault.
	var fault error
	h, err := readFile(from, func(l *line) error {
		if fault == nil {
			fault = in.take(l)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if fault == nil && (in.open != nil || in.part(subjects.JournalStream) == nil) {
		fault = errors.New("it lacks the journal, or the end of a stream")
	}
	if fault == nil {
		in.sequel, in.Restored, fault = in.replay.Restore(time.Now())
	}
	if fault != nil {
		return nil, fmt.Errorf("the backup cannot be used: %w", fault)
	}
	in.Release = h.Release
	contents := in.Contents // without the state, which may be large
	return &contents, nil
}

type inspection struct {
	Contents
	open   *part
	replay *engine.Replay
}

func (in *inspection) take(l *line) error {
	switch {
	case l.Cut != nil && in.replay == nil:
		in.TakenAt, in.replay = l.Cut.At, engine.NewReplay(l.Cut.Checkpoint)
	case l.Section != nil && in.open == nil:
		name := l.Section.Config.Name
		if !ours(name) || in.part(name) != nil || in.replay == nil && name != subjects.HistoryStream {
			return fmt.Errorf("stream %.80q has no place in it", name)
		}
		in.open = &part{config: l.Section.Config}
		in.streams = append(in.streams, in.open)
	case l.Message != nil && in.open != nil && l.Message.Sequence > in.open.read:
		in.open.read = l.Message.Sequence
		in.open.bytes += uint64(l.Message.Size)
		switch in.open.config.Name {
		case subjects.CheckpointStream:
			return in.replay.AddChunk(l.Message.stored())
		case subjects.JournalStream:
			return in.replay.Add(l.Message.stored())
		}
	case l.Range != nil && in.open != nil && l.Range.Last >= in.open.read:
		in.open.span, in.open = l.Range, nil
	default:
		return errors.New("its lines are out of order")
	}
	return nil
}
