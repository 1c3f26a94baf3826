package engine

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
)

// CheckpointNamed is the checkpoint that a message of the journal makes valid, or nil.
func CheckpointNamed(msg *jetstream.RawStreamMsg) *subjects.CheckpointRef {
	var entry subjects.Entry
	if msg.Subject != subjects.JournalCheckpoints || !fenced(msg) || subjects.Decode(msg.Data, &entry) != nil {
		return nil
	}
	return checkpointIn(&entry)
}

// Replay folds a copy of a checkpoint and of the journal after it, away from any NATS.
type Replay struct {
	follower
	restorer *core.Restorer
	chunks   int
}

// NewReplay starts at a checkpoint, which is zero if the journal is whole.
func NewReplay(from subjects.CheckpointRef) *Replay {
	return &Replay{follower: follower{checkpoint: from, position: from.Position}, restorer: core.NewRestorer()}
}

// AddChunk takes the next message of the checkpoint.
func (r *Replay) AddChunk(msg *jetstream.RawStreamMsg) error {
	if r.chunks == r.checkpoint.Chunks || msg.Header.Get(positionHeader) != strconv.Itoa(r.chunks) {
		return nil
	}
	r.chunks++
	var chunk core.Snapshot
	if err := subjects.Decode(msg.Data, &chunk); err != nil {
		return err
	}
	return r.restorer.Add(&chunk)
}

// Add takes the next message of the journal.
func (r *Replay) Add(msg *jetstream.RawStreamMsg) error {
	if err := r.closeCheckpoint(); err != nil {
		return err
	}
	if r.position++; msg.Sequence != r.position {
		return fmt.Errorf("message %d of the journal is missing", r.position)
	}
	if err := r.apply(msg); err != nil && !errors.Is(err, core.ErrForeign) {
		return fmt.Errorf("message %d of the journal: %w", r.position, err)
	}
	r.state.TakeFacts()
	return nil
}

func (r *Replay) closeCheckpoint() error {
	if r.state != nil {
		return nil
	}
	if r.chunks < r.checkpoint.Chunks {
		return fmt.Errorf("checkpoint %s has only %d of its %d chunks", r.checkpoint.Name, r.chunks, r.checkpoint.Chunks)
	}
	r.state = r.restorer.State()
	return nil
}

// Restore ends the replay. It returns the messages that must follow the copy in a restored journal.
func (r *Replay) Restore(at time.Time) ([]*nats.Msg, core.Restored, error) {
	if err := r.closeCheckpoint(); err != nil {
		return nil, core.Restored{}, err
	}
	entries, done := core.Restore(r.state, subjects.At(at))
	messages, _, err := encode(&core.Output{Entries: entries}, r.position)
	return messages, done, err
}

// JetStream is where the engine keeps its journal.
func (e *Engine) JetStream() jetstream.JetStream { return e.config.JS }
