package history

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// purgePatience bounds the wait for a leader that may have died during a purge.
const purgePatience = 10 * time.Minute

// Purge selects the runs that ended before a time: all of them, an app's or a job's.
type Purge = subjects.Purge

// Purge has the leader remove runs, and returns once they are gone from this scheduler's reads.
// Each existing job keeps summaries of its last 20 runs and its last failure, which do not count
// as removed. After job.ErrUnavailable some of the runs may be gone, and the purge can be repeated.
func (s *Store) Purge(ctx context.Context, p Purge) (removed int64, err error) {
	if err := checkScope(p.App, p.Job); err != nil {
		return 0, err
	}
	if p.Before.IsZero() {
		return 0, job.Refuse(job.ErrInvalid, "a purge needs the time before which runs are removed")
	}
	request, err := encode(&subjects.PurgeRequest{Header: subjects.Current, Purge: p})
	if err != nil {
		return 0, job.Refuse(job.ErrInvalid, "cannot purge: %v", err)
	}
	ctx, cancel := context.WithTimeout(ctx, purgePatience)
	defer cancel()
	var reply subjects.PurgeReply
	msg, err := s.cfg.JS.Conn().RequestWithContext(ctx, subjects.PurgeRequests, request)
	if errors.Is(err, nats.ErrNoResponders) {
		return 0, job.Refuse(job.ErrUnavailable, "no scheduler is leading, so nothing was purged: try again shortly")
	}
	if err == nil {
		err = subjects.Decode(msg.Data, &reply)
	}
	if err == nil && reply.Error != "" {
		err = errors.New(reply.Error)
	}
	if err == nil {
		err = s.inTurn(ctx, s.catchUp)
	}
	if err != nil {
		return reply.Removed, job.Refuse(job.ErrUnavailable, "the purge may not be complete, so repeat it: %v", err)
	}
	return reply.Removed, nil
}

func (t *term) servePurge(ctx context.Context, msg *nats.Msg) {
	var request subjects.PurgeRequest
	reply := subjects.PurgeReply{Header: subjects.Current}
	err := subjects.Decode(msg.Data, &request)
	if err == nil {
		err = t.inTurn(ctx, func(ctx context.Context) error {
			return t.fenced(ctx, func(ctx context.Context) error { return t.purge(ctx, &request.Purge, &reply.Removed) })
		})
	}
	if err != nil {
		reply.Error = err.Error()
	}
	data, err := encode(&reply)
	if err == nil {
		err = msg.Respond(data)
	}
	if err != nil {
		t.cfg.Log.Warn("cannot answer a request to purge history", zap.Error(err))
	}
}

// purge removes runs, and adds their number to removed as it goes.
func (t *term) purge(ctx context.Context, p *Purge, removed *int64) error {
	k, err := t.index.keepers()
	if err != nil {
		return err
	}
	var (
		old     = slices.Clone(t.index.segments)
		commit  = subjects.Commit{Purge: p}
		carried load
		gone    int64
	)
	for i, seg := range old {
		kept := len(carried.records)
		n, err := t.index.sift(seg, p, k, &carried)
		if err != nil {
			return err
		}
		if gone += n; n > 0 || len(carried.records) > kept {
			commit.Segments = append(commit.Segments, seg.ID)
		}
		if len(commit.Segments) > 0 && (carried.heavy() || len(commit.Segments) == itemsPerCommit || i == len(old)-1) {
			if err := t.transact(ctx, carried.take(), commit); err != nil {
				return err
			}
			*removed += gone
			commit.Segments, gone = nil, 0
		}
	}
	if p.App != "" {
		return nil
	}
	n, err := t.index.emptied()
	if err != nil {
		return err
	}
	return t.trim(ctx, n)
}

// sift carries the runs of a segment that p selects but their jobs keep, and counts the others.
func (x *index) sift(seg *segment, p *Purge, k keepers, carried *load) (gone int64, err error) {
	if !seg.FirstEnd.Before(p.Before) {
		return 0, nil
	}
	names := patternOf(&job.RunFilter{App: p.App, Job: p.Job})
	err = x.eachRun(seg, func(v *view, row int) {
		if v.at(keyColumn, row)&names.mask != names.want {
			return
		}
		switch run := decode(v, row, codeSummary); {
		case !p.Matches(run):
		case k.keepsRun(run.JobUID, run.ID):
			carried.add(record{run: run})
		default:
			gone++
		}
	})
	return gone, err
}

// emptied counts the oldest segments that have no run.
func (x *index) emptied() (n int, err error) {
	for _, seg := range x.segments {
		empty := true
		if err := x.eachRun(seg, func(*view, int) { empty = false }); err != nil || !empty {
			return n, err
		}
		n++
	}
	return n, nil
}
