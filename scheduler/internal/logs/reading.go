package logs

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// The lines of chunk n are numbered from n*stride+1. A count of lines could not be resumed after
// earlier chunks had expired, and would leave no numbers free for notices.
const (
	stride    = 1_000_000 // no message holds that many lines
	maxChunks = 1 << 30
)

const (
	pollInterval = 100 * time.Millisecond
	// stragglerWait is how long a reader waits for a chunk that the attempt's result has overtaken.
	stragglerWait = 3 * time.Second
	// replicaWait is for a chunk that is stored, but not yet on the replica that answered.
	replicaWait = time.Second
)

// reading is one call of Read.
type reading struct {
	query   Query
	emit    func([]job.LogLine) error
	attempt job.Attempt
	stream  *jetstream.StreamInfo // as it was at the start
	cursor  cursor

	wanted   int64 // the number of the next chunk
	searched bool  // there is nothing to find before the cursor
	anyRead  bool
}

// counted reports whether the worker has said how many chunks there are.
func (r *reading) counted() bool {
	return r.attempt.Status.Ended() && r.attempt.LogChunks != subjects.Uncounted &&
		(r.attempt.Status != job.Lost || r.attempt.LateStatus != "" || r.attempt.LogChunks > 0)
}

func (r *reading) complete() bool { return r.counted() && r.wanted >= int64(r.attempt.LogChunks) }

func (r *reading) run(ctx context.Context) error {
	lastNews := time.Now()
	for {
		// The attempt was looked at before the stream, so no chunk slips in between the two.
		before := r.wanted
		if err := r.catchUp(ctx); err != nil || r.complete() {
			return err
		}
		ended := r.attempt.Status.Ended()
		if !ended || r.wanted > before {
			lastNews = time.Now()
		}
		switch {
		case ended && !r.searched:
			if err := r.searchBack(ctx); err != nil {
				return err
			}
			continue
		case ended && r.attempt.LogChunks == subjects.Uncounted:
			if !r.query.Follow || time.Since(lastNews) >= stragglerWait {
				return nil
			}
		case ended && (!r.counted() || r.expired() || time.Since(lastNews) >= r.patience()):
			return r.noteEnd()
		case !ended && !r.query.Follow:
			return nil
		}

		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
		var err error
		if r.attempt, err = r.query.Current(ctx); err != nil {
			return err
		}
	}
}

// patience is how long to wait for the missing chunks of an attempt that has ended.
func (r *reading) patience() time.Duration {
	switch {
	case r.query.Follow, time.Since(r.attempt.EndedAt) < stragglerWait:
		return stragglerWait
	case r.stream.Config.Replicas > 1:
		return replicaWait
	default:
		return 0
	}
}

// catchUp reads to the end of the log, or to where the subject ends now.
func (r *reading) catchUp(ctx context.Context) error {
	for more := true; more && !r.complete(); {
		batch, err := r.cursor.next(ctx, batchMessages)
		if err != nil {
			return err
		}
		lines, gap, err := r.take(batch)
		if err != nil {
			return err
		}
		if err := r.send(lines); err != nil {
			return err
		}
		if gap {
			if err := r.searchBack(ctx); err != nil {
				return err
			}
		}
		more = gap || hasMore(batch)
	}
	return nil
}

// take turns the attempt's chunks into lines. It stops at a gap that a search may yet fill.
func (r *reading) take(batch []*jetstream.RawStreamMsg) (lines []job.LogLine, gap bool, err error) {
	for _, msg := range batch {
		number, ours := chunkOf(r.query.Attempt, msg.Data)
		if !ours || number < r.wanted {
			continue
		}
		var chunk subjects.LogChunk
		switch err := subjects.Decode(msg.Data, &chunk); {
		case errors.Is(err, subjects.ErrNewer):
			return nil, false, err
		case err != nil:
			continue // it counts as missing
		}
		if number > r.wanted && !chunk.Anew {
			if !r.searched {
				r.cursor.sequence = msg.Sequence
				return lines, true, nil
			}
			lines = append(lines, r.line(number*stride-1, msg.Time.UTC(), subjects.LevelNotice, "part of the log is missing here: "+r.whyMissing()))
		}
		for i, line := range chunk.Lines {
			lines = append(lines, r.line(number*stride+1+int64(i), line.At.Time(), line.Level, line.Text))
		}
		r.wanted, r.anyRead = number+1, true
	}
	return lines, false, nil
}

// noteEnd says that the log of an ended attempt is not whole, or may not be.
func (r *reading) noteEnd() error {
	var text string
	switch {
	case !r.counted() && (r.anyRead || !r.expired()):
		text = "the worker was lost, so any lines that it had yet to send are missing"
	case r.wanted == 0:
		text = "the log is missing: " + r.whyMissing()
	default:
		text = "the rest of the log is missing: " + r.whyMissing()
	}
	// The notice takes the free number before the first missing line, so that whoever resumes after it
	// gets that line if it comes late. A reader that has part of that chunk already is past the number.
	number := r.wanted * stride
	if r.query.From > number+1 {
		number += stride
	}
	return r.send([]job.LogLine{r.line(number, r.attempt.EndedAt, subjects.LevelNotice, text)})
}

func (r *reading) whyMissing() string {
	switch {
	case r.anyRead:
		return "it has not arrived from the worker"
	case r.expired():
		return "it has expired"
	default:
		return "it was purged, or has not arrived from the worker"
	}
}

// expired reports whether the stream's limits, of age or of size, have reached the lines that are wanted.
func (r *reading) expired() bool {
	state, limits, started := r.stream.State, r.stream.Config, r.attempt.StartedAt
	tooOld := r.stream.TimeStamp.Sub(started) > limits.MaxAge
	crowdedOut := int64(state.Bytes)+subjects.MaxMessageBytes > limits.MaxBytes && state.FirstTime.After(started)
	return !r.anyRead && (tooOld || crowdedOut)
}

func (r *reading) line(number int64, at time.Time, level, text string) job.LogLine {
	return job.LogLine{Attempt: r.query.Attempt, Shard: r.attempt.Shard, Number: r.attempt.Number, Line: number, At: at, Level: level, Text: text}
}

func (r *reading) send(lines []job.LogLine) error {
	for len(lines) > 0 && lines[0].Line < r.query.From {
		lines = lines[1:]
	}
	if len(lines) == 0 {
		return nil
	}
	return r.emit(lines)
}
