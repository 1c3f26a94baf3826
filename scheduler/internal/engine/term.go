package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
)

// event runs on the leader's loop, the only place where the core and the term's fields may be touched.
type event func(l *core.Leader, now subjects.Millis)

// term is one stretch as leader.
type term struct {
	*Engine
	leader *core.Leader
	group  *errgroup.Group
	over   <-chan struct{}

	// Requests have a channel of their own, so that they can be held back while workers are still heard.
	events, requests chan event
	commits          chan *commit
	mirror           *mirror

	waiting       []func(position uint64) // for the next commit
	nudgedAt      time.Time               // while the next commit waits for a claim
	position      uint64
	bytes         int64 // of journal since the last snapshot
	checkpoint    subjects.CheckpointRef
	checkpointing bool
	tenure        uint64 // of the lease, when last looked at
}

const (
	// maxBacklog is how much may await the next commit before requests are held back.
	maxBacklog = 4 << 20
	// eventsPerTurn is how many events may be taken before the next commit is considered.
	eventsPerTurn = 1024
	// stall is a pause of the loop, or of a commit, after which the leader no longer trusts its own view.
	stall = 1500 * time.Millisecond
)

var errFrozen = errors.New("this process was frozen, so its waiting fires must be judged again")

// lead runs until ctx or the lease ends, or a commit fails.
func (e *Engine) lead(ctx, held context.Context, f *follower) error {
	inboxEnd, err := e.inboxEnd(held, f.state.Inbox())
	if err != nil {
		return err
	}
	leader, err := core.NewLeader(f.state, e.config.Core, e.config.Node, inboxEnd, now())
	if err != nil {
		return fmt.Errorf("%w: %w", errCorrupt, err)
	}
	// The term's own context outlives ctx, so that a clean stop can finish the commit that is in flight.
	group, life := errgroup.WithContext(context.WithoutCancel(ctx))
	t := &term{
		Engine: e, leader: leader, group: group, over: life.Done(),
		events: make(chan event, 256), requests: make(chan event), commits: make(chan *commit, 1), mirror: newMirror(e, leader.Listings()),
		position: f.position, bytes: f.bytes, checkpoint: f.checkpoint,
	}
	inbox := leader.Inbox()
	t.waiting = append(t.waiting, func(uint64) { t.begin(life, inbox) })
	group.Go(func() error { return t.loop(life, held) })
	err = group.Wait()
	e.status.stoppedLeading()
	return err
}

// begin starts everything around the loop, once the journal has accepted the new epoch.
func (t *term) begin(ctx context.Context, inbox uint64) {
	t.log.Info("leading", zap.String("node", t.config.Node))
	t.group.Go(func() error { return t.hearWorkers(ctx) })
	t.group.Go(func() error { return t.readInbox(ctx, inbox) })
	t.group.Go(func() error { return t.mirror.run(ctx) })
	t.group.Go(func() error { return t.alert(ctx) })
	t.startObservers(ctx)
	t.group.Go(func() error {
		t.config.History.Lead(ctx)
		return nil
	})
}

func (t *term) loop(ctx, held context.Context) error {
	outbox := make(chan *commit, 1)
	t.group.Go(func() error { return t.commitEach(ctx, outbox) })
	alarm := time.NewTimer(0)
	defer alarm.Stop()

	var inFlightSince time.Time
	for turned := time.Now(); ; {
		inFlight := !inFlightSince.IsZero()
		var requests <-chan event
		if t.leader.Backlog() < maxBacklog {
			requests = t.requests
		}
		var next event
		select {
		case next = <-t.events:
		case next = <-requests:
		case <-alarm.C:
		case c := <-t.commits:
			if inFlight, inFlightSince = false, (time.Time{}); c.err != nil {
				return c.err
			}
			t.committed(ctx, c)
		case <-held.Done():
			return t.finish(held, outbox, inFlight)
		case <-ctx.Done():
			return nil
		}
		if err := t.mindPause(&turned); err != nil {
			return err
		}
		t.turn(next, inFlight && time.Since(inFlightSince) > stall)
		if !inFlight && !t.awaitsClaim() && t.startCommit(outbox) {
			inFlightSince = time.Now()
		}
		alarm.Reset(t.untilTick(!inFlightSince.IsZero() && time.Since(inFlightSince) > stall))
	}
}

// mindPause allows for the loop having stood still, as under SIGSTOP or in a suspended machine.
func (t *term) mindPause(turned *time.Time) error {
	paused := time.Now().Round(0).Sub(turned.Round(0)) // by the wall clock, which goes on through a suspend
	*turned = time.Now()
	if paused > max(t.config.Core.MisfireAfter, storeTimeout) {
		return errFrozen
	}
	if paused > stall {
		t.leader.Fence(now())
	}
	return nil
}

// turn takes an event and those that are queued behind it. While the store is stalled no fire is
// decided, so that the misfire policy has its say about them afterwards.
func (t *term) turn(next event, stalled bool) {
	if !stalled && t.leader.Backlog() < maxBacklog {
		t.leader.Tick(now())
	}
	for range eventsPerTurn {
		if next != nil {
			next(t.leader, now())
		}
		select {
		case next = <-t.events:
		default:
			return
		}
	}
	next(t.leader, now())
}

func (t *term) untilTick(stalled bool) time.Duration {
	wait := stall / 3
	if !stalled && t.leader.Backlog() < maxBacklog {
		wait = min(wait, time.Until(t.leader.NextTick().Time()))
	}
	if !t.nudgedAt.IsZero() {
		return min(wait, claimWait-time.Since(t.nudgedAt))
	}
	return wait
}

// finish ends the term. On a clean stop it first stores what has been decided, so that requests get their answers.
func (t *term) finish(held context.Context, outbox chan<- *commit, inFlight bool) error {
	cause := context.Cause(held)
	if !errors.Is(cause, context.Canceled) {
		return cause
	}
	await := func() error {
		select {
		case c := <-t.commits:
			t.position = c.position
			return c.err
		case <-t.over:
			return cause
		}
	}
	if inFlight && await() != nil {
		return cause
	}
	if t.startCommit(outbox) {
		_ = await() // the next leader finds out what was stored
	}
	return cause
}

// post queues an event, unless the term is over.
func (t *term) post(ctx context.Context, e event) {
	select {
	case t.events <- e:
	case <-ctx.Done():
	}
}
