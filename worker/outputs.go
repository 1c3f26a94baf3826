package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker/internal/link"
)

// ErrNoOutputs means that a parent's outputs cannot be had, now or later, as when they have expired.
var ErrNoOutputs = errors.New("the outputs cannot be read")

// Output is what the last attempt of one shard of a parent left.
type Output[T any] struct {
	Shard  int
	Status job.Status
	// Value is decoded by encoding/json. It is zero if the shard set no output.
	Value T
	Error string
}

// Outputs walks the outputs of one of the run's Parents in the order of its shards, leaving out
// those that never started. If the parent was resumed, that includes the shards it did not repeat.
//
// They come a page at a time, so their total size does not matter. An outage is waited out until
// ctx ends. An error ends the walk.
func Outputs[T any](ctx context.Context, run *Info, parent job.Parent) iter.Seq2[Output[T], error] {
	return func(yield func(Output[T], error) bool) {
		fail := func(err error) { yield(Output[T]{}, fmt.Errorf("parent %s, run %d: %w", parent.Job, parent.Run, err)) }
		query := subjects.OutputQuery{Header: subjects.Current, Attempt: run.attempt.start.ID, Parent: parent.Run}
		for {
			page, err := run.attempt.executor.outputs(ctx, query)
			if err != nil {
				fail(err)
				return
			}
			for _, shard := range page.Outputs {
				output := Output[T]{Shard: shard.Shard, Status: shard.Status, Error: shard.Error}
				if err := decodeIfSet(shard.Output, &output.Value); err != nil {
					fail(Permanent(fmt.Errorf("the output of shard %d does not fit: %w", shard.Shard, err)))
					return
				}
				if !yield(output, nil) {
					return
				}
			}
			if query.From = page.Next; page.Next == 0 {
				return
			}
		}
	}
}

func decodeIfSet(value json.RawMessage, into any) error {
	if len(value) == 0 {
		return nil
	}
	return json.Unmarshal(value, into)
}

// outputsFunc gets a page. It fails only if trying again would not help, or ctx has ended.
type outputsFunc func(context.Context, subjects.OutputQuery) (subjects.OutputPage, error)

// maxAsking is how many pages a worker waits for at once, so that they do not crowd out its triggers.
const maxAsking = 4

func askForOutputs(l *link.Link, subject string) outputsFunc {
	turns := make(chan struct{}, maxAsking)
	return func(ctx context.Context, query subjects.OutputQuery) (page subjects.OutputPage, err error) {
		select {
		case turns <- struct{}{}:
			defer func() { <-turns }()
		case <-ctx.Done():
			return page, context.Cause(ctx)
		}
		err = l.Ask(ctx, subject, encode(&query), func(answer []byte) error {
			page = subjects.OutputPage{}
			if err := subjects.Decode(answer, &page); err != nil || !page.Again {
				return err
			}
			return errors.New(page.Problem)
		})
		if err == nil && page.Problem != "" {
			err = Permanent(fmt.Errorf("%w: %s", ErrNoOutputs, page.Problem))
		}
		return page, err
	}
}

// fixedOutputs serves outputs by the id of their run.
func fixedOutputs(outputs map[int64][]subjects.ShardOutput) outputsFunc {
	return func(_ context.Context, query subjects.OutputQuery) (subjects.OutputPage, error) {
		shards, ok := outputs[query.Parent]
		if !ok {
			return subjects.OutputPage{}, Permanent(fmt.Errorf("%w: run %d is not a parent of this one", ErrNoOutputs, query.Parent))
		}
		return subjects.OutputPage{Outputs: shards}, nil
	}
}
