package history

import (
	"context"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// frameWeight is what the records of a frame may weigh, which leaves room for its other fields.
const frameWeight = subjects.MaxMessageBytes - 1<<10

// writer appends frames to one segment.
type writer struct {
	*Store
	subject string
	segment uint64
}

// writeSome writes the records that fit a frame, at least one, and returns the rest.
func (w *writer) writeSome(ctx context.Context, records []record) ([]record, error) {
	frame := &subjects.Frame{}
	// A small allowance needs small frames, because no less than a frame is trimmed.
	room, n := int(min(frameWeight, 2*w.segmentBytes())), 0
	for ; n < len(records); n++ {
		rec := &records[n]
		room -= rec.weight()
		// Records of one run are told apart by their frames.
		again := rec.amends && slices.ContainsFunc(frame.Runs, func(r *job.Run) bool { return r.ID == rec.run.ID })
		if n > 0 && (room < 0 || again) {
			break
		}
		if err := w.put(frame, rec); err != nil {
			return nil, err
		}
	}
	if records[0].run != nil && records[0].weight() > frameWeight {
		if err := w.spill(ctx, frame); err != nil {
			return nil, err
		}
	}
	return records[n:], w.publish(ctx, frame)
}

func (w *writer) put(frame *subjects.Frame, rec *record) error {
	frame.Reached = rec.mark
	switch {
	case rec.run != nil:
		frame.Runs = append(frame.Runs, rec.run)
	case rec.revision != nil:
		frame.Revisions = append(frame.Revisions, rec.revision)
	case rec.tally != nil:
		frame.Tallies = append(frame.Tallies, *rec.tally)
	default:
		frame.Deleted = append(frame.Deleted, rec.deleted)
	}
	if !rec.amends {
		return nil
	}
	was, err := w.index.shareOf(rec.run.ID, nil)
	frame.Amends = append(frame.Amends, subjects.Amendment{Run: rec.run.ID, Was: was})
	return err
}

// spill moves the attempts of a frame's only run to frames of their own.
func (w *writer) spill(ctx context.Context, frame *subjects.Frame) error {
	run := *frame.Runs[0]
	for rest := run.Attempts; len(rest) > 0; frame.Spilled++ {
		n := 1
		for room := frameWeight - attemptWeight(&rest[0]); n < len(rest); n++ {
			if room -= attemptWeight(&rest[n]); room < 0 {
				break
			}
		}
		if err := w.publish(ctx, &subjects.Frame{Attempts: rest[:n]}); err != nil {
			return err
		}
		rest, run.Attempts = rest[n:], nil
	}
	frame.Runs[0] = &run
	return nil
}

// publish stores a frame right after the last message that the index has, or not at all, and
// then indexes it. A frame that archives no facts need not say what it has reached.
func (w *writer) publish(ctx context.Context, frame *subjects.Frame) error {
	frame.Header, frame.Segment, frame.At = subjects.Current, w.segment, time.Now().UTC()
	if w.index.reached.Covers(frame.Reached) {
		frame.Reached = w.index.reached
	}
	data, err := encodeFrame(frame)
	if err != nil {
		w.cfg.Log.Error("history leaves out what it cannot store", zap.Uint64("position", frame.Reached.Position), zap.Error(err))
		salvage(frame)
		if data, err = encodeFrame(frame); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	ack, err := w.cfg.JS.Publish(ctx, w.subject, data, jetstream.WithExpectLastSequence(w.index.seq))
	if err != nil {
		return err
	}
	return w.apply(newMessage(frame, w.subject, ack.Sequence, data))
}
