package audit

import (
	"context"
	"errors"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// What one call of Search may read, and return.
const (
	searchFrames = 5000
	searchBytes  = 64 << 20
	pageBytes    = 8 << 20
)

type frame struct {
	subjects.AuditFrame
	seq  uint64
	size int
}

// Search gives up to filter.Limit entries, newest first. If there may be more, next is the Before
// that finds them. A page can be short, even empty, because one call reads only so much.
func (t *Trail) Search(ctx context.Context, filter job.AuditFilter) (found []*job.AuditEntry, next int64, err error) {
	if err := t.Flush(ctx); err != nil {
		return nil, 0, err
	}
	f, err := t.last(ctx, func(f *frame) bool {
		oldest := f.Entries[0]
		return (filter.Before == 0 || oldest.ID < filter.Before) && (filter.Until.IsZero() || oldest.At.Before(filter.Until))
	})
	for frames, read, kept := 0, 0, 0; f != nil && err == nil; f, err = t.before(ctx, f.seq) {
		if frames == searchFrames || read > searchBytes || kept > pageBytes {
			return found, f.Entries[len(f.Entries)-1].ID + 1, nil
		}
		frames, read = frames+1, read+f.size
		for _, e := range slices.Backward(f.Entries) {
			switch {
			case e.At.Before(filter.Since):
				return found, 0, nil
			case !filter.Matches(e):
			case len(found) == filter.Limit:
				return found, e.ID + 1, nil
			default:
				found, kept = append(found, e), kept+f.size/len(f.Entries)
			}
		}
	}
	return found, 0, err
}

// before finds the last frame below a sequence, or nil.
func (t *Trail) before(ctx context.Context, seq uint64) (*frame, error) {
	if seq <= 1 {
		return nil, nil
	}
	if f, err := t.from(ctx, seq-1); err != nil || f != nil && f.seq < seq {
		return f, err
	}
	return t.last(ctx, func(f *frame) bool { return f.seq < seq })
}

// last bisects for the last frame that is early, since a stream can be read only forwards and a
// trim leaves holes in it. It returns nil if there is none.
func (t *Trail) last(ctx context.Context, early func(*frame) bool) (found *frame, err error) {
	state, err := t.state(ctx)
	// The newest frame is tried first, as that is what most searches begin with.
	for low, high, middle := max(state.FirstSeq, 1), state.LastSeq, state.LastSeq; low <= high && err == nil; middle = low + (high-low)/2 {
		var f *frame
		if f, err = t.from(ctx, middle); f != nil && early(f) {
			found, low = f, f.seq+1
		} else {
			high = middle - 1
		}
	}
	return found, err
}

// from finds the first frame at or after a sequence, or nil. It passes over foreign messages.
func (t *Trail) from(ctx context.Context, seq uint64) (*frame, error) {
	for {
		msg, err := t.stream.GetMsg(ctx, seq, jetstream.WithGetMsgSubject(subjects.AllAudit))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		f := &frame{seq: msg.Sequence, size: len(msg.Data)}
		switch err := subjects.Decode(msg.Data, &f.AuditFrame); {
		case errors.Is(err, subjects.ErrNewer):
			return nil, err
		case err == nil && len(f.Entries) > 0 && !slices.Contains(f.Entries, nil):
			return f, nil
		}
		seq = msg.Sequence + 1
	}
}
