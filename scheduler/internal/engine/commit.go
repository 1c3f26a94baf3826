package engine

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
)

// commit is an Output on its way to the journal.
type commit struct {
	out      core.Output
	after    uint64
	waiting  []func(position uint64)
	snapshot *core.Snapshot
	inbox    uint64

	// These are set by the write.
	position uint64
	triggers []*nats.Msg
	bytes    int64
	took     time.Duration
	err      error
}

// claimWait is how long a commit waits for a claim, which would spare the run a second commit.
const claimWait = time.Millisecond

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
		t.stored(c.position, subjects.Facts{}) // further entries hold only triggers
		t.announce(c.position)
	}
	t.signal(c.out.AfterCommit)
	t.mirror.update(c.out.Changed)
	t.mirror.remove(c.out.Departed)
	for _, done := range c.waiting {
		done(c.position)
	}
}
