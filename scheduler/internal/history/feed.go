package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/streams"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// feedBytes bounds what one reader of the feed holds of the stream.
const feedBytes = 2 << 20

// cursor is a place in the stream. Its checksum tells it from the same place in another stream,
// as after a restore.
type cursor struct {
	seq  uint64
	sum  uint32
	left int // runs of that message that are still to come
}

const cursorFormat = "%d-%x-%d"

func (c cursor) String() string { return fmt.Sprintf(cursorFormat, c.seq, c.sum, c.left) }

var (
	errCursorExpired = job.Refuse(job.ErrConflict, "history no longer reaches back to the cursor, so events may be lost: go on from the cursor %q", api.OldestCursor)
	errCursorForeign = job.Refuse(job.ErrConflict, "the cursor is from another installation, or newer than the backup that this one was restored from: begin again without it")
)

// Feed reads ended runs in the order in which the stream has them. It is not safe for concurrent use.
type Feed struct {
	store *Store
	at    cursor
	// oldest lets the first read begin wherever the stream does.
	oldest bool
	// end is the stream's last message when the feed was opened.
	end      uint64
	archived subjects.Mark // when the last read began
}

// Feed opens a feed after a cursor, as api.EventQuery describes it. It returns job.ErrConflict
// if it cannot go on from there without a loss.
func (s *Store) Feed(ctx context.Context, after string) (*Feed, error) {
	f := &Feed{store: s, oldest: after == api.OldestCursor}
	given := after != "" && !f.oldest
	if given {
		if _, err := fmt.Sscanf(after, cursorFormat, &f.at.seq, &f.at.sum, &f.at.left); err != nil || f.at.String() != after || f.at.left < 0 || f.at.seq == 0 && f.at.left > 0 {
			return nil, &job.FieldError{Field: "cursor", Message: fmt.Sprintf("is not a cursor: give that of an event, or %q", api.OldestCursor)}
		}
	}
	if err := s.read(ctx, func([]record) error { return nil }); err != nil {
		return nil, err
	}
	stream, err := s.lookUp(ctx)
	if err != nil {
		return nil, err
	}
	state := stream.CachedInfo().State
	if f.end = state.LastSeq; after == "" {
		f.at.seq = f.end
	}
	if f.oldest {
		f.at.seq = max(state.FirstSeq, 1) - 1
	}
	switch {
	case f.at.seq > f.end:
		return nil, errCursorForeign
	case f.next() < state.FirstSeq:
		return nil, errCursorExpired
	case f.at.seq == 0 || f.at.seq < state.FirstSeq:
		return f, nil
	}
	return f, f.anchor(ctx, stream, given)
}

// anchor checks the cursor's checksum if it was given, and fills it in otherwise.
func (f *Feed) anchor(ctx context.Context, stream jetstream.Stream, given bool) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	msg, err := stream.GetMsg(ctx, f.at.seq)
	if err != nil {
		if deleted, _ := f.store.deleted(ctx); slices.Contains(deleted, f.at.seq) {
			return nil
		}
		return err
	}
	if given && f.at.sum != checksum(msg.Data) {
		return errCursorForeign
	}
	f.at.sum = checksum(msg.Data)
	return nil
}

// Cursor resumes after all that Read has returned or passed over.
func (f *Feed) Cursor() string { return f.at.String() }

// CaughtUp reports whether it has read all that there was when it was opened.
func (f *Feed) CaughtUp() bool { return f.next() > f.end }

func (f *Feed) next() uint64 {
	if f.at.left > 0 {
		return f.at.seq
	}
	return f.at.seq + 1
}

// Read returns the next few events whose runs are wanted. If the stream has nothing new, it waits
// a little and returns none. After an error the feed is of no more use.
func (f *Feed) Read(ctx context.Context, wanted func(*job.Run) bool) (events []api.Event, err error) {
	messages, err := f.fetch(ctx)
	if err != nil {
		return nil, err
	}
	if len(messages) == 0 {
		wait, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		_ = f.store.backlog.await(wait, func() bool { return f.store.backlog.archived != f.archived })
		return nil, ctx.Err()
	}
	if messages[0].Sequence != f.next() && !f.oldest {
		// Retention has overtaken the reader, unless someone has deleted a message by hand.
		stream, err := f.store.lookUp(ctx)
		if err != nil {
			return nil, err
		}
		if f.next() < stream.CachedInfo().State.FirstSeq {
			return nil, errCursorExpired
		}
	}
	f.oldest = false
	for i, msg := range messages {
		if i > 0 && msg.Sequence != f.next() {
			break // for the next read to judge
		}
		if events, err = f.appendEvents(ctx, events, msg, wanted); err != nil {
			return nil, err
		}
	}
	return events, nil
}

func (f *Feed) fetch(ctx context.Context) ([]*jetstream.RawStreamMsg, error) {
	f.store.backlog.mu.Lock()
	f.archived = f.store.backlog.archived
	f.store.backlog.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return streams.Read(ctx, f.store.cfg.JS, subjects.HistoryStream, batchMessages, jetstreamext.GetBatchSeq(f.next()), jetstreamext.GetBatchMaxBytes(feedBytes))
}

// appendEvents passes over kept frames, which repeat runs, and over malformed ones, as the index does.
func (f *Feed) appendEvents(ctx context.Context, events []api.Event, msg *jetstream.RawStreamMsg, wanted func(*job.Run) bool) ([]api.Event, error) {
	var frame subjects.Frame
	if msg.Subject == subjects.HistoryFacts {
		if err := subjects.Decode(msg.Data, &frame); errors.Is(err, subjects.ErrNewer) && frame.Segment != 0 {
			return nil, err
		} else if err != nil || frame.Segment == 0 {
			frame.Runs = nil
		}
	}
	runs := frame.Runs
	if msg.Sequence == f.at.seq {
		runs = runs[max(len(runs)-f.at.left, 0):]
	}
	f.at = cursor{seq: msg.Sequence, sum: checksum(msg.Data)}
	for i, run := range runs {
		if !wanted(run) {
			continue
		}
		if frame.Spilled > 0 {
			var err error
			if run, err = f.store.fetchRun(ctx, run.ID, msg.Sequence); err != nil {
				return nil, err
			}
		}
		event := api.Event{Kind: api.RunEnded, Cursor: cursor{f.at.seq, f.at.sum, len(runs) - 1 - i}.String(), Run: summarize(run)}
		if isAmendment(&frame, run) {
			event.Kind = api.RunAmended
		}
		events = append(events, event)
	}
	return events, nil
}
