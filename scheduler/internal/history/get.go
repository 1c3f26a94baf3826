package history

import (
	"context"
	"fmt"
	"slices"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Get returns an ended run, whole unless only its summary is kept. It returns job.ErrNotFound if
// there is none, and job.ErrUnavailable if it cannot tell.
func (s *Store) Get(ctx context.Context, id int64) (*job.Run, error) {
	run, details, err := s.locate(ctx, id)
	if err != nil {
		return nil, err
	}
	if details == 0 {
		return clone(run), nil
	}
	if run, err = s.fetchRun(ctx, id, details); err != nil {
		return nil, job.Refuse(job.ErrUnavailable, "cannot read run %d from NATS, try again shortly: %v", id, err)
	}
	return run, nil
}

// Summary is Get for a caller that needs no details.
func (s *Store) Summary(ctx context.Context, id int64) (*job.Run, error) {
	run, _, err := s.locate(ctx, id)
	if err != nil {
		return nil, err
	}
	return summarize(run), nil
}

// locate is index.find, with an error for a run that is not there.
func (s *Store) locate(ctx context.Context, id int64) (run *job.Run, details uint64, err error) {
	var expired bool
	err = s.read(ctx, func(recent []record) (err error) {
		run, details, err = s.index.find(id, recent)
		expired = run == nil && s.index.mayHaveRemoved(id)
		return err
	})
	switch {
	case err != nil:
		return nil, 0, err
	case expired:
		return nil, 0, job.Refuse(job.ErrNotFound, "there is no run %d: it has probably expired or been purged", id)
	case run == nil:
		return nil, 0, job.Refuse(job.ErrNotFound, "there is no run %d", id)
	}
	return run, details, nil
}

// find returns the latest record of a run, or nil. If that is only a summary of what the stream
// has, details is the sequence of the frame.
func (x *index) find(id int64, recent []record) (run *job.Run, details uint64, err error) {
	for _, rec := range slices.Backward(recent) {
		if rec.run != nil && rec.run.ID == id {
			return rec.run, 0, nil
		}
	}
	err = x.scan(x.segments, runTable, func(v *view) {
		if run != nil || v.ceiling(area{bounds{id, id}, unbounded}) == noID {
			return
		}
		ids := v.part(idColumn)
		for row := range ids.len() {
			if ids.at(row) == id && !x.superseded(v, row) {
				run = decode(v, row, codeSummary)
				run.SummaryOnly = v.segment.Kept
				if v.at(keyColumn, row)&detailBit != 0 {
					details = uint64(v.at(seqColumn, row))
				}
				return
			}
		}
	})
	if err != nil {
		return nil, 0, err
	}
	return run, details, nil
}

// mayHaveRemoved reports whether there has been a trim or a purge, and a later run than id is known.
func (x *index) mayHaveRemoved(id int64) bool {
	return id > 0 && slices.ContainsFunc(x.segments, func(s *segment) bool { return s.Kept }) &&
		slices.ContainsFunc(x.segments, func(s *segment) bool { return s.Tables[runTable].IDs.Max > id })
}

// fetchHead returns a run as its frame has it, and how many frames before that hold its attempts.
func (s *Store) fetchHead(ctx context.Context, id int64, seq uint64) (run *job.Run, spilled int, err error) {
	frame, err := s.fetchFrame(ctx, seq)
	if err != nil {
		return nil, 0, err
	}
	i := slices.IndexFunc(frame.Runs, func(r *job.Run) bool { return r.ID == id })
	if i < 0 {
		return nil, 0, fmt.Errorf("message %d does not have it", seq)
	}
	return frame.Runs[i], frame.Spilled, nil
}

func (s *Store) fetchRun(ctx context.Context, id int64, seq uint64) (*job.Run, error) {
	run, spilled, err := s.fetchHead(ctx, id, seq)
	if err != nil {
		return nil, err
	}
	for at := seq - uint64(spilled); at < seq; at++ {
		spill, err := s.fetchFrame(ctx, at)
		if err != nil {
			return nil, err
		}
		run.Attempts = append(run.Attempts, spill.Attempts...)
	}
	return run, nil
}

func (s *Store) fetchFrame(ctx context.Context, seq uint64) (*subjects.Frame, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	msg, err := (*s.stream.Load()).GetMsg(ctx, seq)
	if err != nil {
		return nil, err
	}
	var frame subjects.Frame
	return &frame, subjects.Decode(msg.Data, &frame)
}
