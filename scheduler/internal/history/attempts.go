package history

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jetjob/jetjob/subjects/job"
)

// Attempts reads the attempts of an ended run a frame at a time, so that a run of any size takes
// little memory. It is not safe for concurrent use.
type Attempts struct {
	// Run lacks its details unless InMemory. It is shared, and must not be changed.
	Run *job.Run
	// InMemory says that Run is whole, and perhaps very large, so this should not be kept.
	InMemory bool

	store   *Store
	details uint64        // the sequence of the run's frame, or 0 if Run has it all
	spilled int           // how many frames before that one have the attempts
	firsts  map[int]int   // the index of the first attempt of each such frame that has been read
	window  []job.Attempt // those of the frame that was read last
	offset  int           // the index of window[0]
}

// Attempts finds a run as Get does, without reading its details.
func (s *Store) Attempts(ctx context.Context, id int64) (*Attempts, error) {
	run, details, err := s.locate(ctx, id)
	if err != nil {
		return nil, err
	}
	return &Attempts{Run: run, InMemory: details == 0 && hasDetails(run), store: s, details: details}, nil
}

// Last returns the latest attempt of a shard, whole, or nil if it has had none. It is fastest
// for shards in their order.
func (a *Attempts) Last(ctx context.Context, shard int) (*job.Attempt, error) {
	next, _ := slices.BinarySearchFunc(a.Run.Attempts, shard+1, func(a job.Attempt, shard int) int { return cmp.Compare(a.Shard, shard) })
	i := next - 1
	switch {
	case i < 0 || a.Run.Attempts[i].Shard != shard:
		return nil, nil
	case a.details == 0:
		return &a.Run.Attempts[i], nil
	}
	if err := a.seek(ctx, i); err != nil {
		return nil, job.Refuse(job.ErrUnavailable, "cannot read run %d from NATS, try again shortly: %v", a.Run.ID, err)
	}
	return &a.window[i-a.offset], nil
}

func (a *Attempts) holds(i int) bool { return a.offset <= i && i < a.offset+len(a.window) }

// seek moves the window over an attempt. It bisects the frames and remembers what it saw, so
// reading them all in order fetches each at most twice.
func (a *Attempts) seek(ctx context.Context, i int) error {
	if a.firsts == nil {
		run, spilled, err := a.store.fetchHead(ctx, a.Run.ID, a.details)
		if err != nil {
			return err
		}
		a.window, a.spilled, a.firsts = run.Attempts, spilled, map[int]int{}
	}
	for low, high := 0, a.spilled; !a.holds(i); {
		if low == high {
			return fmt.Errorf("its frames lack attempt %d", a.Run.Attempts[i].ID)
		}
		middle := (low + high) / 2
		if _, known := a.firsts[middle]; !known || middle == low {
			if err := a.load(ctx, middle); err != nil {
				return err
			}
		}
		switch {
		case a.firsts[middle] > i:
			high = middle
		case middle == low:
			low++
		default:
			low = middle
		}
	}
	return nil
}

func (a *Attempts) load(ctx context.Context, n int) error {
	frame, err := a.store.fetchFrame(ctx, a.details-uint64(a.spilled-n))
	if err != nil {
		return err
	}
	if len(frame.Attempts) == 0 {
		return fmt.Errorf("its frame %d has no attempts", n)
	}
	a.window = frame.Attempts
	a.offset, _ = slices.BinarySearchFunc(a.Run.Attempts, a.window[0], func(x, y job.Attempt) int {
		return cmp.Or(cmp.Compare(x.Shard, y.Shard), cmp.Compare(x.Number, y.Number))
	})
	a.firsts[n] = a.offset
	return nil
}
