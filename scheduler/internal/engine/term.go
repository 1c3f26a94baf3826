package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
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

// commit is an Output on its way to the journal.
type commit struct {
	out      core.Output
	after    uint64
	waiting  []func(position uint64)
	snapshot *core.Snapshot
	inbox    uint64

	position uint64
	triggers []*nats.Msg
	bytes    int64
	took     time.Duration
	err      error
}

const (
	// maxBacklog is how much may await the next commit before requests are held back.
	maxBacklog = 4 << 20
	// eventsPerTurn is how many events may be taken before the next commit is considered.
	eventsPerTurn = 1024
	// claimWait is how long a commit waits for a claim, which would spare the worker a second one.
	claimWait = time.Millisecond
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
	if stalled || t.leader.Backlog() >= maxBacklog {
		return stall / 3
	}
	wait := min(time.Until(t.leader.NextTick().Time()), stall/3)
	if !t.nudgedAt.IsZero() {
		return min(wait, claimWait-time.Since(t.nudgedAt))
	}
	return wait
}

// awaitsClaim holds the next commit back while a worker that has been nudged for it may still answer.
func (t *term) awaitsClaim() bool {
	if t.nudgedAt.IsZero() {
		if nudges := t.leader.Nudge(now()); len(nudges) > 0 {
			t.signal(nudges)
			t.nudgedAt = time.Now()
		}
	} else if t.leader.Claimed() || time.Since(t.nudgedAt) >= claimWait {
		t.nudgedAt = time.Time{}
	}
	return !t.nudgedAt.IsZero()
}

// startCommit reports whether there was anything to commit.
func (t *term) startCommit(outbox chan<- *commit) bool {
	if t.leader.Idle() && len(t.waiting) == 0 {
		return false
	}
	c := &commit{out: t.leader.Flush(now()), after: t.position, waiting: t.waiting}
	t.waiting = nil
	t.signal(c.out.Nudges)
	t.refuse(c.out.NoWork)
	if t.checkpointDue() {
		c.snapshot, c.inbox, t.checkpointing, t.bytes = t.leader.Snapshot(), t.leader.Inbox(), true, 0
	}
	outbox <- c
	return true
}

func (t *term) committed(ctx context.Context, c *commit) {
	t.position = c.position
	t.bytes += c.bytes
	if previous := t.checkpoint; c.snapshot != nil {
		t.group.Go(func() error {
			t.saveCheckpoint(ctx, c.snapshot, c.position, c.inbox, previous)
			return nil
		})
	}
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

// commitEach encodes and stores beside the loop, which goes on deciding the next batch meanwhile.
func (t *term) commitEach(ctx context.Context, outbox <-chan *commit) error {
	line := watchLine(t.conn)
	defer line.close()
	for {
		select {
		case c := <-outbox:
			if c.err = t.write(ctx, c, line); c.err == nil {
				t.release(c)
			}
			t.commits <- c
		case <-ctx.Done():
			return nil
		}
	}
}

func (t *term) write(ctx context.Context, c *commit, line *line) error {
	messages, triggers, err := encode(&c.out, c.after)
	if err != nil {
		return err
	}
	c.position, c.triggers = c.after+uint64(len(messages)), triggers
	for _, msg := range messages {
		c.bytes += int64(len(msg.Data))
	}
	began := time.Now()
	if t.replicas() > 1 {
		err = t.append(ctx, c.after, messages) // which sends again what gets no answer
	} else {
		err = line.unlessDropped(ctx, func(ctx context.Context) error { return t.append(ctx, c.after, messages) })
	}
	c.took = time.Since(began)
	return err
}

// release does what had to wait until the commit was on disk.
func (t *term) release(c *commit) {
	for _, trigger := range c.triggers {
		_ = t.conn.PublishMsg(trigger) // if it goes astray, the worker's next claim says so
	}
	if c.position > c.after {
		t.observe(c)
		t.stored(c.after+uint64(len(c.out.Entries)), c.out.Facts)
		t.stored(c.position, subjects.Facts{})
		t.announce(c.position)
	}
	t.signal(c.out.AfterCommit)
	t.mirror.update(c.out.Changed)
	t.mirror.remove(c.out.Departed)
	for _, done := range c.waiting {
		done(c.position)
	}
}

// post queues an event, unless the term is over.
func (t *term) post(ctx context.Context, e event) {
	select {
	case t.events <- e:
	case <-ctx.Done():
	}
}
