package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/logs"
	"github.com/jetjob/jetjob/subjects/job"
)

// attemptPoll is how often a follower looks for an attempt that has yet to start.
const attemptPoll = 200 * time.Millisecond

// RunLog is a request for a run's log that has been checked.
//
// It gives one attempt after another, in the order of their ids. An attempt that starts later has
// a higher id, so one position is enough to resume from, however many shards the run has.
type RunLog struct {
	service *Service
	who     Principal
	run     *job.Run // as last seen
	query   api.LogQuery
}

// OpenLog checks a request for a log, so that a face can refuse it before it begins to stream.
func (s *Service) OpenLog(ctx context.Context, who Principal, id int64, q api.LogQuery) (*RunLog, error) {
	if err := cmp.Or(
		checkNotNegative("attempt", q.Attempt), checkNotNegative("from_attempt", q.From.Attempt), checkNotNegative("from_line", q.From.Line),
	); err != nil {
		return nil, err
	}
	if q.From.Line != 0 && q.From.Attempt == 0 {
		return nil, wrong("from_line", "needs from_attempt: give the attempt of the last line read")
	}
	run, err := s.runFor(ctx, who, view, id)
	if err != nil {
		return nil, err
	}
	log := &RunLog{service: s, who: who, run: run, query: q}
	mayYetStart := q.Follow && !run.Status.Ended()
	if (q.Shard != nil || q.Attempt != 0) && !mayYetStart && !slices.ContainsFunc(run.Attempts, log.selects) {
		return nil, job.Refuse(job.ErrNotFound, "run %d has no such shard or attempt: shards count from 0, and attempts from 1", id)
	}
	return log, nil
}

func (l *RunLog) selects(a job.Attempt) bool {
	return (l.query.Shard == nil || *l.query.Shard == a.Shard) && (l.query.Attempt == 0 || l.query.Attempt == a.Number)
}

// Read gives emit every line once, a few at a time. An error from emit ends it, and so does the loss of the right to read.
func (l *RunLog) Read(ctx context.Context, emit func([]job.LogLine) error) error {
	return l.read(ctx, func(lines []job.LogLine) error {
		if err := l.service.stillMay(ctx, l.who, view, l.run.App); err != nil {
			return err
		}
		return emit(lines)
	})
}

func (l *RunLog) read(ctx context.Context, emit func([]job.LogLine) error) error {
	for from := l.query.From; ; {
		// A run that had ended before this pass has no attempts but those in it.
		last := !l.query.Follow || l.run.Status.Ended()
		attempts := slices.DeleteFunc(slices.Clone(l.run.Attempts), func(a job.Attempt) bool { return a.ID < from.Attempt || !l.selects(a) })
		slices.SortFunc(attempts, func(a, b job.Attempt) int { return cmp.Compare(a.ID, b.ID) })
		for _, attempt := range attempts {
			query := logs.Query{App: l.run.App, Job: l.run.Job, Attempt: attempt.ID, Follow: l.query.Follow, Current: l.current(attempt)}
			if attempt.ID == from.Attempt {
				query.From = from.Line
			}
			if err := l.service.cfg.Logs.Read(ctx, query, emit); err != nil {
				return fromStore(err)
			}
			from = api.LogPosition{Attempt: attempt.ID + 1}
		}
		if last {
			return nil
		}
		if len(attempts) == 0 {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(attemptPoll):
			}
		}
		if err := l.refresh(ctx); err != nil {
			return err
		}
	}
}

func (l *RunLog) refresh(ctx context.Context) error {
	run, err := l.service.find(ctx, l.run.ID)
	if err == nil {
		l.run = run
	}
	return err
}

// current tells the reader how an attempt stands. It asks the engine only while that can matter.
func (l *RunLog) current(seen job.Attempt) func(context.Context) (job.Attempt, error) {
	return func(ctx context.Context) (job.Attempt, error) {
		if !l.query.Follow || seen.Status.Ended() {
			return seen, nil
		}
		if err := l.refresh(ctx); err != nil {
			return seen, err
		}
		if at := slices.IndexFunc(l.run.Attempts, func(a job.Attempt) bool { return a.ID == seen.ID }); at >= 0 {
			seen = l.run.Attempts[at]
		} else {
			seen.Status = job.Cancelled // it was handed back unstarted, so its log is empty and whole
		}
		return seen, nil
	}
}
