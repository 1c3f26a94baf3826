package logs

import (
	"context"
	"math"
	"time"
)

const (
	// slack is how far clocks may differ at no cost. Beyond it a search is needed.
	slack = 2 * time.Second
	// runningSlack is wider, because no search follows when a running attempt has no chunks: it may not have logged yet.
	runningSlack = time.Minute
	// Each step of a search looks this many times further back.
	widening = 8
)

// firstGuess is a time, by the server's clock, shortly before the attempt's first chunk.
func (r *reading) firstGuess() time.Time {
	now, started := r.stream.TimeStamp, r.attempt.StartedAt
	// Until its result comes, the start is by a scheduler's clock, most likely this one.
	if ahead := time.Since(now); ahead > 0 {
		started = started.Add(-ahead)
	}
	if r.attempt.Status.Ended() {
		started = started.Add(-slack)
	} else {
		started = started.Add(-runningSlack)
	}
	switch first := r.stream.State.FirstTime; {
	case started.After(now): // the clock that said so is wrong
		return now.Add(-runningSlack)
	case started.Before(first):
		return first
	default:
		return started
	}
}

// searchBack is for a chunk that is not where the clocks said. It reads ever wider stretches before
// the first guess, and moves the cursor back to the earliest chunk of the attempt that it finds.
func (r *reading) searchBack(ctx context.Context) error {
	r.searched = true
	until, oldest := r.cursor.since, r.stream.State.FirstTime
	for span := slack; r.stream.State.Msgs > 0 && until.After(oldest); span = min(span, math.MaxInt64/widening) * widening {
		since := until.Add(-min(span, until.Sub(oldest)))
		sequence, number, err := r.firstChunk(ctx, since, until)
		if err != nil {
			return err
		}
		if sequence > 0 {
			r.cursor.sequence = sequence
			if number <= r.wanted {
				break
			}
		}
		until = since
	}
	return nil
}

// firstChunk finds the first of the attempt's chunks in a stretch of time. Its sequence is zero if there is none.
func (r *reading) firstChunk(ctx context.Context, since, until time.Time) (sequence uint64, number int64, err error) {
	scan := cursor{js: r.cursor.js, subject: r.cursor.subject, since: since}
	for {
		batch, err := scan.next(ctx, batchMessages)
		if err != nil {
			return 0, 0, err
		}
		for _, msg := range batch {
			if !msg.Time.Before(until) {
				return 0, 0, nil
			}
			if number, ours := chunkOf(r.query.Attempt, msg.Data); ours {
				return msg.Sequence, number, nil
			}
		}
		if !hasMore(batch) {
			return 0, 0, nil
		}
	}
}
