package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
)

// follower folds the journal into a State.
type follower struct {
	engine   *Engine
	state    *core.State
	position uint64

	checkpoint subjects.CheckpointRef // the last that was named
	bytes      int64                  // of journal since it
}

// errTrimmed means that the leader has removed messages that this node had yet to read.
var errTrimmed = errors.New("the journal has been trimmed past this node's position")

// recoverState reads the last checkpoint and the journal after it.
func (e *Engine) recoverState(ctx context.Context) (*follower, error) {
	f := &follower{engine: e}
	if err := f.loadCheckpoint(ctx); err != nil {
		return nil, err
	}
	return f, f.catchUp(ctx)
}

// catchUp reads to what is the journal's end as it begins.
func (f *follower) catchUp(ctx context.Context) error {
	end, err := f.engine.journal.end(ctx)
	if err != nil {
		return err
	}
	return f.readThrough(ctx, end)
}

func (f *follower) readThrough(ctx context.Context, end uint64) error {
	for idleSince := time.Now(); f.position < end; {
		count, err := f.engine.journal.read(ctx, f.position+1, f.fold)
		switch {
		case err != nil:
			return err
		case count > 0:
			idleSince = time.Now()
		case time.Since(idleSince) > storeTimeout:
			return errTrimmed
		case !pause(ctx, time.Millisecond): // the replica that answered is a moment behind
			return context.Cause(ctx)
		}
	}
	return nil
}

func (f *follower) fold(msg *jetstream.RawStreamMsg) error {
	if msg.Sequence != f.position+1 {
		return errTrimmed
	}
	switch err := f.apply(msg); {
	case err == nil:
	case errors.Is(err, subjects.ErrNewer) && fenced(msg):
		return fmt.Errorf("message %d of the journal was %w", msg.Sequence, err)
	case errors.Is(err, core.ErrForeign) || !fenced(msg):
		f.engine.discard(msg.Subject, err)
	default:
		return fmt.Errorf("%w: message %d of the journal: %w", errCorrupt, msg.Sequence, err)
	}
	f.position = msg.Sequence
	f.bytes += int64(len(msg.Data))
	f.engine.stored(f.position, f.state.TakeFacts())
	return nil
}

func (f *follower) apply(msg *jetstream.RawStreamMsg) error {
	if !fenced(msg) {
		return core.ErrForeign
	}
	var entry subjects.Entry
	if err := subjects.Decode(msg.Data, &entry); err != nil {
		return err
	}
	if ref := checkpointIn(&entry); ref != nil {
		f.checkpoint, f.bytes = *ref, 0
	}
	return f.state.FoldEntry(&entry)
}

// stored tells history, and those who wait for this node, that the journal has reached a position.
func (e *Engine) stored(position uint64, facts subjects.Facts) {
	facts.Position = position
	if e.config.Alerts != nil {
		e.config.Alerts.Add(facts)
	}
	e.config.History.Add(facts)
	e.trail.Add(facts.Audit)
	e.status.reached(position)
}

// followUntilElected keeps the State current until this node has the lease.
func (e *Engine) followUntilElected(ctx context.Context, f *follower) (held context.Context, release func(), err error) {
	if e.lease == nil {
		return ctx, func() {}, nil
	}
	campaign, abandon := context.WithCancel(ctx)
	following, stopFollowing := context.WithCancel(ctx)
	failure := make(chan error, 1)
	go func() {
		err := f.follow(following)
		if err != nil {
			abandon()
		}
		failure <- err
	}()
	held, giveBack, err := e.lease.Acquire(campaign)
	stopFollowing()
	release = func() {
		if giveBack != nil {
			giveBack()
		}
		abandon()
	}
	if cause := <-failure; cause != nil || err != nil {
		release()
		return nil, nil, errors.Join(cause, err)
	}
	return held, release, nil
}

// follow reads whatever the leader's notices announce. It fails only if the State is of no more use.
func (f *follower) follow(ctx context.Context) error {
	for {
		announced, news := f.engine.status.announced()
		err := f.readThrough(ctx, announced)
		if errors.Is(err, errTrimmed) || errors.Is(err, errCorrupt) || errors.Is(err, subjects.ErrNewer) {
			return err
		}
		select {
		case <-news:
		case <-ctx.Done():
			return nil
		}
	}
}
