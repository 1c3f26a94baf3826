package history

import (
	"context"
	"slices"

	"github.com/synadia-io/orbit.go/jetstreamext"

	"github.com/jetjob/jetjob/scheduler/internal/streams"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Replay calls each with the facts that follow a bookmark, as far as they are kept, until each
// returns false. They reach at least to a position, which Add must have had, and may go further.
// They come a frame at a time, with no Position. Amended runs, revisions and deletions from just
// before the bookmark may come again.
func (s *Store) Replay(ctx context.Context, after subjects.Bookmark, through uint64, each func(*subjects.Facts) bool) error {
	if err := s.Flush(ctx, through); err != nil {
		return err
	}
	seen := subjects.Mark{Position: after.Position}
	var next, last uint64
	if err := s.read(ctx, func([]record) error {
		if at := slices.IndexFunc(s.index.segments, func(seg *segment) bool { return !seg.Kept && !seen.Covers(seg.Reached) }); at >= 0 {
			next, last = s.index.segments[at].ID, s.index.last.Seq
		}
		return nil
	}); err != nil {
		return err
	}
	for next != 0 && next <= last {
		batch, err := streams.Read(ctx, s.cfg.JS, subjects.HistoryStream, batchMessages, jetstreamext.GetBatchSeq(next), jetstreamext.GetBatchMaxBytes(batchBytes))
		if err != nil {
			return err
		} else if len(batch) == 0 {
			return errBehind
		}
		for _, msg := range batch {
			next = msg.Sequence + 1
			var frame subjects.Frame
			if msg.Subject != subjects.HistoryFacts || subjects.Decode(msg.Data, &frame) != nil || seen.Covers(frame.Reached) {
				continue
			}
			if !each(factsOf(&frame, after.Run)) || frame.Reached.Covers(subjects.Mark{Position: through}) {
				return nil
			}
		}
	}
	return nil
}

// factsOf leaves out the runs up to one that was seen, if the frame has that.
func factsOf(frame *subjects.Frame, seenRun int64) *subjects.Facts {
	facts := &subjects.Facts{Deleted: frame.Deleted}
	facts.Revisions = slices.DeleteFunc(frame.Revisions, func(r *job.Revision) bool { return r == nil || r.Spec == nil })
	for _, run := range frame.Runs {
		switch {
		case isAmendment(frame, run):
			facts.Amended = append(facts.Amended, run)
		case run.ID == seenRun:
			facts.Ended, facts.Amended = nil, nil
		default:
			facts.Ended = append(facts.Ended, run)
		}
	}
	return facts
}

// isAmendment reports whether a run of the frame replaces an earlier record.
func isAmendment(frame *subjects.Frame, run *job.Run) bool {
	return slices.ContainsFunc(frame.Amends, func(a subjects.Amendment) bool { return a.Run == run.ID })
}
