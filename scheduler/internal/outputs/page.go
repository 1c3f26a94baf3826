package outputs

import (
	"context"
	"sync"
	"time"

	"github.com/jetjob/jetjob/scheduler/internal/history"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

const (
	// maxOpenRuns bounds memory: each holds its summary and one frame.
	maxOpenRuns = 16
	// openFor bounds how long a purge goes unnoticed.
	openFor = time.Minute

	shardFields = 80
	escaped     = 6 // the most that a byte of text becomes in JSON
	// pageBytes leaves room for the shard that crosses it.
	pageBytes = subjects.MaxMessageBytes - job.MaxOutputBytes - escaped*job.MaxErrorBytes - 4<<10
)

// source is a run whose outputs are being read.
type source struct {
	mu       sync.Mutex
	attempts *history.Attempts
	opened   time.Time
}

func (s *server) source(ctx context.Context, id int64) (*source, error) {
	if src, ok := s.open.Get(id); ok && time.Since(src.opened) < openFor {
		return src, nil
	}
	attempts, err := s.history.Attempts(ctx, id)
	if err != nil {
		return nil, err
	}
	if attempts.Run.SummaryOnly {
		return nil, job.Refuse(job.ErrNotFound, "the outputs of run %d have expired or been purged", id)
	}
	src := &source{attempts: attempts, opened: time.Now()}
	if !attempts.InMemory {
		s.open.Add(id, src)
	}
	return src, nil
}

// lineage is a run and, as far as each repeated only some shards, the runs that it repeated.
func (s *server) lineage(ctx context.Context, id int64) (newestFirst []*source, err error) {
	for {
		src, err := s.source(ctx, id)
		if err != nil {
			return nil, err
		}
		if newestFirst = append(newestFirst, src); src.attempts.Run.Only == nil {
			return newestFirst, nil
		}
		id = src.attempts.Run.Origin
	}
}

func (s *server) page(ctx context.Context, id int64, from int) (page subjects.OutputPage, err error) {
	lineage, err := s.lineage(ctx, id)
	if err != nil {
		return page, err
	}
	// Held for the whole page, so that another reader does not move the frame. Everyone locks newest first.
	for _, src := range lineage {
		src.mu.Lock()
		defer src.mu.Unlock()
	}
	size := 0
	for shard := from; shard < max(lineage[0].attempts.Run.Shards, 1); shard++ {
		if size > pageBytes {
			page.Next = shard
			break
		}
		var last *job.Attempt
		for i := 0; last == nil && i < len(lineage); i++ {
			if last, err = lineage[i].attempts.Last(ctx, shard); err != nil {
				return page, err
			}
		}
		if last != nil {
			page.Outputs = append(page.Outputs, subjects.ShardOutput{Shard: shard, Status: last.Status, Output: last.Output, Error: last.Error})
			size += shardFields + len(last.Output) + escaped*len(last.Error)
		}
	}
	return page, nil
}
