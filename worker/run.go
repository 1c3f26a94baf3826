package worker

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Run is what a handler is given: one attempt at one shard of a run.
type Run[P any] struct {
	// Params are decoded by encoding/json. They are zero if the run has none.
	Params P
	*Info
}

// Shard is an attempt's part of a run. A run that is not split has index 0 of total 1.
type Shard struct {
	Index int
	Total int
}

// Info is all of a [Run] but its parameters. Its methods are safe for concurrent use, never wait
// for the network, and have no effect once the handler has returned.
type Info struct {
	ID       int64 // of the run
	App      string
	Job      string
	Handler  string
	Revision int // of the job
	// ScheduledAt is when the run was due, in UTC. It is the same for every attempt.
	ScheduledAt time.Time
	Attempt     int // from 1
	Shard       Shard
	// Fence rises with every attempt. A store that refuses lower numbers than the highest it has
	// seen is safe from an attempt that was given up as lost and still runs.
	Fence int64

	// Parents are the runs that this one follows. [Outputs] reads what they returned.
	Parents []job.Parent
	// Parent is the one whose end started this run, or zero. If the job has no other parent, Input
	// is its output, or the array of its shards' outputs if that is within 64 KiB.
	Parent int64
	Input  json.RawMessage
	// Item is this shard's item of the parent's list, in a fan-out. There is then no Input.
	Item json.RawMessage

	// Traceparent is the W3C trace context to pass on to what the handler calls. It is empty unless
	// the run is traced. Package workerotel makes a span of it.
	Traceparent string

	// Log writes to the attempt's central log. Its Fatal fails the attempt, not the process.
	Log *zap.Logger
	// Action is set for built-in handlers. Attempts share it, so it must not be changed.
	Action *subjects.Action

	attempt *attempt
}

// IdempotencyKey is the same for every attempt at this shard of this run, and differs for any other.
func (i *Info) IdempotencyKey() string {
	work, start := i.attempt.work, i.attempt.start
	if start.Fire {
		return fmt.Sprintf("%d-t%d-%d", work.UID, start.ScheduledAt, start.Shard)
	}
	return fmt.Sprintf("%d-r%d-%d", work.UID, start.Run, start.Shard)
}

// Progress says how far the attempt has come. Call it freely: the newest is sent about once a
// second. The message is cut at 512 bytes.
func (i *Info) Progress(done, total int64, message string) {
	message = job.Cut(message, subjects.MaxProgressBytes)
	i.attempt.updateProgress(func(p *job.Progress) { p.Done, p.Total, p.Message = done, total, message })
}

// SetOutput records a value with the result, as at most 64 KiB of JSON. Children get it as their
// Input. After an error the earlier output, if any, stands.
func (i *Info) SetOutput(value any) error {
	output, err := encodeOutput(value)
	if err == nil {
		i.attempt.setOutput(output)
	}
	return err
}

func encodeOutput(value any) (json.RawMessage, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, fmt.Errorf("the output is not JSON: %w", err)
	}
	output := json.RawMessage(bytes.TrimSpace(encoded.Bytes()))
	if err := job.CheckValue(output, job.MaxOutputBytes); err != nil {
		return nil, fmt.Errorf("the output %w", err)
	}
	// Reports go through another encoder. What that refuses must not get into one.
	if _, err := subjects.Marshal(output); err != nil {
		return nil, fmt.Errorf("the output cannot be stored: %w", err)
	}
	return output, nil
}

// Stdout writes lines of level "stdout" to the attempt's central log.
func (i *Info) Stdout() io.Writer { return i.attempt.log.Writer(subjects.LevelStdout) }

// Stderr writes lines of level "stderr" to the attempt's central log.
func (i *Info) Stderr() io.Writer { return i.attempt.log.Writer(subjects.LevelStderr) }
