// Package logs reads and purges the logs that workers have stored.
//
// The chunks of all of a job's attempts share one subject, and nothing indexes them. So a reader
// seeks to about the time at which the attempt started, and goes by the chunks' numbers from there.
package logs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/scheduler/internal/streams"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Reader reads logs. It keeps no state, and may be shared.
type Reader struct {
	js jetstream.JetStream
}

// Query names the log of one attempt.
type Query struct {
	App, Job string
	Attempt  int64 // its id
	// From is zero, or one more than the Line of the last line read.
	From int64
	// Follow waits for new lines until the attempt has ended.
	Follow bool
	// Current gives the attempt as it stands now. While following, it is asked ten times a second.
	Current func(context.Context) (job.Attempt, error)
}

// NewReader makes a Reader.
func NewReader(js jetstream.JetStream) *Reader { return &Reader{js: js} }

// Read gives emit every line once and in order, a few at a time, with a notice wherever some are
// missing. emit may keep them. An error from emit or from Current ends the read and is returned.
func (r *Reader) Read(ctx context.Context, query Query, emit func([]job.LogLine) error) error {
	if err := errors.Join(job.ValidateName(query.App), job.ValidateName(query.Job)); err != nil {
		return err
	}
	if query.From < 0 {
		return job.Refuse(job.ErrInvalid, "a log has no line %d: start from 0", query.From)
	}
	attempt, err := query.Current(ctx)
	if err != nil {
		return err
	}
	read := &reading{query: query, emit: emit, attempt: attempt, wanted: query.From / stride}
	if read.complete() {
		return nil
	}
	stream, err := r.stream(ctx)
	if err != nil {
		return err
	}
	read.stream = stream.CachedInfo()
	read.cursor = cursor{js: r.js, subject: subjects.Logs(query.App, query.Job), since: read.firstGuess()}
	return read.run(ctx)
}

// Purge removes what was stored before a time, by the server's clock. An empty app or name means every one.
func (r *Reader) Purge(ctx context.Context, app, name string, before time.Time) error {
	scope := [2]string{app, name}
	for i, part := range scope {
		if part == "" {
			scope[i] = subjects.Any
		} else if err := job.ValidateName(part); err != nil {
			return err
		}
	}
	stream, err := r.stream(ctx)
	if err != nil {
		return err
	}
	state := stream.CachedInfo().State
	if state.Msgs == 0 || !before.After(state.FirstTime) {
		return nil
	}
	subject := subjects.Logs(scope[0], scope[1])
	keepFrom := state.LastSeq + 1
	if !before.After(state.LastTime) {
		kept, err := (&cursor{js: r.js, subject: subject, since: before}).next(ctx, 1)
		if err != nil {
			return err
		}
		if len(kept) > 0 {
			keepFrom = kept[0].Sequence
		}
	}
	if keepFrom <= state.FirstSeq { // to the server, a sequence of 0 would mean everything
		return nil
	}
	if err := stream.Purge(ctx, jetstream.WithPurgeSubject(subject), jetstream.WithPurgeSequence(keepFrom)); err != nil {
		return fmt.Errorf("purge logs: %w", err)
	}
	return nil
}

func (r *Reader) stream(ctx context.Context) (jetstream.Stream, error) {
	stream, err := streams.LookUp(ctx, r.js, subjects.LogStream)
	if err != nil {
		return nil, fmt.Errorf("open the log stream: %w", err)
	}
	return stream, nil
}
