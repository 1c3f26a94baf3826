package engine

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/scheduler/internal/streams"
	"github.com/jetjob/jetjob/subjects"
)

// checkpointEvery bounds the journal of a quiet installation, whose many small messages are slow to replay.
const checkpointEvery = 50_000

func checkpointIn(entry *subjects.Entry) *subjects.CheckpointRef {
	for i := range entry.Records {
		if ref := entry.Records[i].Checkpoint; ref != nil {
			return ref
		}
	}
	return nil
}

func (f *follower) loadCheckpoint(ctx context.Context) error {
	ref, err := f.engine.lastCheckpoint(ctx)
	if err != nil {
		return err
	}
	restorer, chunks := core.NewRestorer(), 0
	for next := ref.First; chunks < ref.Chunks; {
		count, err := f.engine.checkpoints.read(ctx, next, func(msg *jetstream.RawStreamMsg) error {
			if next = msg.Sequence + 1; msg.Subject != subjects.Checkpoint(ref.Name) || chunks == ref.Chunks {
				return nil
			}
			if msg.Header.Get(positionHeader) != strconv.Itoa(chunks) {
				return nil // a repeat or, if one before it is missing, of no use
			}
			chunks++
			var chunk core.Snapshot
			if err := subjects.Decode(msg.Data, &chunk); err != nil {
				return fmt.Errorf("%w: checkpoint %s: %w", errCorrupt, ref.Name, err)
			}
			return restorer.Add(&chunk)
		})
		if err != nil {
			return err
		}
		if count == 0 {
			return fmt.Errorf("only %d of the %d chunks of checkpoint %s can be read", chunks, ref.Chunks, ref.Name)
		}
	}
	f.state, f.position, f.checkpoint = restorer.State(), ref.Position, ref
	f.engine.stored(f.position, subjects.Facts{})
	return nil
}

// lastCheckpoint is zero if there has been none.
func (e *Engine) lastCheckpoint(ctx context.Context) (subjects.CheckpointRef, error) {
	msg, err := streams.Hedge(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return e.journal.api.GetLastMsgForSubject(ctx, subjects.JournalCheckpoints)
	})
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return subjects.CheckpointRef{}, nil
	}
	// A foreign message may be the last on the subject. Then look at each in turn.
	if err == nil && !fenced(msg) {
		msg, err = e.lastFencedCheckpoint(ctx)
	}
	if err != nil || msg == nil {
		return subjects.CheckpointRef{}, err
	}
	var entry subjects.Entry
	if err := subjects.Decode(msg.Data, &entry); err != nil || checkpointIn(&entry) == nil {
		return subjects.CheckpointRef{}, fmt.Errorf("%w: message %d of the journal names no checkpoint: %w", errCorrupt, msg.Sequence, err)
	}
	return *checkpointIn(&entry), nil
}

func (e *Engine) lastFencedCheckpoint(ctx context.Context) (last *jetstream.RawStreamMsg, err error) {
	for from := uint64(1); ; {
		msg, err := e.journal.api.GetMsg(ctx, from, jetstream.WithGetMsgSubject(subjects.JournalCheckpoints))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return last, nil
		}
		if err != nil {
			return nil, err
		}
		if from = msg.Sequence + 1; fenced(msg) {
			last = msg
		}
	}
}

// checkpointDue reports whether replaying the journal would cost more than a checkpoint does.
func (t *term) checkpointDue() bool {
	if t.checkpointing || t.bytes < t.config.CheckpointBytes && t.position-t.checkpoint.Position < checkpointEvery {
		return false
	}
	// While a backlog is being submitted, a checkpoint would only write it all a second time.
	return t.bytes >= max(t.checkpoint.Bytes, 2*t.leader.LiveBytes())
}

// saveCheckpoint stores a snapshot, has the journal name it, and trims what is no longer needed.
// It runs beside the leader's loop.
func (t *term) saveCheckpoint(ctx context.Context, snapshot *core.Snapshot, position, inbox uint64, previous subjects.CheckpointRef) {
	ref, err := t.storeChunks(ctx, snapshot, position)
	if err == nil {
		err = errors.Join(t.config.History.Flush(ctx, position), t.trail.Flush(ctx))
	}
	if err == nil {
		_, err = t.call(ctx, writes, func(l *core.Leader, now subjects.Millis) {
			l.NameCheckpoint(now, ref)
			t.checkpoint = ref
		})
	}
	if err == nil {
		// One checkpoint more than is needed stays, for a standby that is a little behind or is just starting.
		err = errors.Join(t.journal.trim(ctx, previous.Position+1), t.checkpoints.trim(ctx, previous.First), t.results.trim(ctx, inbox+1))
	}
	if err != nil && ctx.Err() == nil {
		t.log.Warn("could not save a checkpoint", zap.Error(err))
		t.dropChunks(ctx, ref)
		pause(ctx, storeTimeout)
	}
	t.post(ctx, func(*core.Leader, subjects.Millis) { t.checkpointing = false })
}

func (t *term) storeChunks(ctx context.Context, snapshot *core.Snapshot, position uint64) (subjects.CheckpointRef, error) {
	ref := subjects.CheckpointRef{Name: fmt.Sprintf("%d-%d", position, time.Now().UnixMilli()), Position: position}
	err := snapshot.Encode(func(chunk []byte) error {
		msg := newMessage(subjects.Checkpoint(ref.Name), chunk, uint64(ref.Chunks))
		ack, err := t.store(ctx, msg)
		if err != nil {
			return err
		}
		if ref.Chunks == 0 {
			ref.First = ack.Sequence
		}
		ref.Chunks++
		ref.Bytes += int64(len(chunk))
		return nil
	})
	return ref, err
}

// dropChunks removes a checkpoint that failed, so that repeated failures do not fill the disk.
func (t *term) dropChunks(ctx context.Context, ref subjects.CheckpointRef) {
	named := true
	_, err := t.call(ctx, reads, func(*core.Leader, subjects.Millis) { named = t.checkpoint.Name == ref.Name })
	if err == nil && !named {
		_ = t.checkpoints.api.Purge(ctx, jetstream.WithPurgeSubject(subjects.Checkpoint(ref.Name))) // or the next trim does it
	}
}
