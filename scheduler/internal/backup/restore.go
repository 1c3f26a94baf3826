package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nuid"

	"github.com/jetjob/jetjob/scheduler/internal/streams"
	"github.com/jetjob/jetjob/subjects"
)

// restorer is where a restore answers for as long as it lives, which tells its streams from those
// of one that was killed.
const restorer = "jetjob-restore.alive"

// Restore reads the backup a second time, into a NATS that has none of jetjob's streams. If it fails
// it removes what it made. If it is killed, no scheduler starts on what is left, and the next
// restore clears that away.
func (c *Contents) Restore(ctx context.Context, js jetstream.JetStream, from io.Reader, replicas int) error {
	if err := checkServer(js.Conn()); err != nil {
		return err
	}
	replicas = cmp.Or(replicas, streams.DefaultReplicas(js.Conn()))
	release, err := occupy(ctx, js)
	if err != nil {
		return err
	}
	defer release()
	if err = c.load(ctx, js, from, replicas); err == nil {
		return js.DeleteStream(ctx, streams.Restoring)
	}
	if undoErr := undo(context.WithoutCancel(ctx), js); undoErr != nil {
		return fmt.Errorf("%w; the next restore removes what is left, which this one could not: %w", err, undoErr)
	}
	return fmt.Errorf("nothing was restored: %w", err)
}

// occupy marks an empty NATS as being restored.
func occupy(ctx context.Context, js jetstream.JetStream) (release func(), err error) {
	existing, err := listOurs(ctx, js)
	switch {
	case err != nil:
		return nil, err
	case slices.ContainsFunc(existing, func(s jetstream.StreamConfig) bool { return s.Name == streams.Restoring }):
		if _, err := js.Conn().Request(restorer, nil, patience); !errors.Is(err, nats.ErrNoResponders) {
			return nil, errors.New("another restore into this NATS is under way")
		}
		if err := undo(ctx, js); err != nil {
			return nil, fmt.Errorf("remove what an unfinished restore left: %w", err)
		}
	case len(existing) > 0:
		return nil, fmt.Errorf("this NATS is not empty: it has jetjob's stream %s; restore into another NATS or account", existing[0].Name)
	}
	alive, err := js.Conn().Subscribe(restorer, func(msg *nats.Msg) { _ = msg.Respond(nil) })
	if err != nil {
		return nil, err
	}
	release = func() { _ = alive.Unsubscribe() }
	// The id makes the second of two such requests fail.
	_, err = js.CreateStream(ctx, jetstream.StreamConfig{
		Name: streams.Restoring, Description: "A restore has not finished", Metadata: map[string]string{"jetjob.restore": nuid.Next()},
	})
	if err != nil {
		release()
		return nil, fmt.Errorf("begin the restore: %w", err)
	}
	return release, nil
}

// undo removes jetjob's streams, and the mark last.
func undo(ctx context.Context, js jetstream.JetStream) error {
	made, err := listOurs(ctx, js)
	for _, stream := range made {
		if stream.Name != streams.Restoring {
			err = errors.Join(err, js.DeleteStream(ctx, stream.Name))
		}
	}
	if err != nil {
		return err
	}
	return js.DeleteStream(ctx, streams.Restoring)
}

var errChanged = errors.New("the backup changed while it was read")

func (c *Contents) load(ctx context.Context, js jetstream.JetStream, from io.Reader, replicas int) error {
	var (
		p    *part
		open *snapshot
	)
	_, err := readFile(from, func(l *line) (err error) {
		switch {
		case l.Cut != nil && l.Cut.At.Equal(c.TakenAt):
		case l.Section != nil && open == nil && c.part(l.Section.Config.Name) != nil:
			p = c.part(l.Section.Config.Name)
			open, err = startSnapshot(ctx, js.Conn(), fit(p.config, replicas), c.outline(p))
		case l.Message != nil && open != nil:
			if l.Message.Sequence >= p.span.First {
				err = open.add(l.Message.stored())
			}
		case l.Range != nil && open != nil:
			if err = c.finish(p, open); err == nil {
				open = nil
			}
		default:
			return errChanged
		}
		if err != nil {
			return fmt.Errorf("stream %s: %w", p.config.Name, err)
		}
		return nil
	})
	if open != nil {
		open.upload.Abort()
	}
	return err
}

func (c *Contents) sequelOf(p *part) []*nats.Msg {
	if p.config.Name != subjects.JournalStream {
		return nil
	}
	return c.sequel
}

func (c *Contents) outline(p *part) streams.Outline {
	outline := streams.Outline{First: p.span.First, Last: p.span.Last + uint64(len(c.sequelOf(p))), Bytes: p.bytes}
	if outline.Last > 0 {
		outline.First = max(outline.First, 1)
	}
	return outline
}

func (c *Contents) finish(p *part, s *snapshot) error {
	for i, msg := range c.sequelOf(p) {
		stored := &jetstream.RawStreamMsg{Subject: msg.Subject, Header: msg.Header, Data: msg.Data, Sequence: p.span.Last + uint64(i) + 1, Time: time.Now()}
		if err := s.add(stored); err != nil {
			return err
		}
	}
	return s.finish()
}

// fit drops from a stream's configuration what belonged to the NATS that it came from.
func fit(config jetstream.StreamConfig, replicas int) jetstream.StreamConfig {
	config.Replicas, config.Placement = replicas, nil
	if config.Name == subjects.LogStream {
		config.MaxBytes, config.PersistMode = -1, jetstream.AsyncPersistMode // a scheduler sets the size as it starts
	}
	if replicas > 1 {
		config.PersistMode = jetstream.DefaultPersistMode
	}
	return config
}
