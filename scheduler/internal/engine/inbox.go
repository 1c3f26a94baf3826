package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
)

// redeliverAfter is how long a report stays with a leader that has not acknowledged it. It is no
// longer than an election, so the next leader gets it at once.
const redeliverAfter = 2 * time.Second

// maxMisses is how often a report is asked for again, in case the replica that answered was behind.
const maxMisses = 10

// inbox passes workers' reports to the loop in order, each once, and acknowledges one only when
// its outcomes are in the journal.
//
// The durable consumer brings them. Whatever it leaves out, because it gave it to another leader or
// is electing a leader of its own, is read from the stream.
type inbox struct {
	*term
	passed uint64
}

// inboxEnd asks twice if the stream seems to end before the last report that was read. The core takes
// that for a new stream, but it is also what a server says that has just woken and thinks that it still leads.
func (e *Engine) inboxEnd(ctx context.Context, read uint64) (uint64, error) {
	end, err := e.results.end(ctx)
	if err != nil || end >= read || e.replicas() <= 1 {
		return end, err
	}
	pause(ctx, askTimeout)
	return e.results.end(ctx)
}

func (t *term) readInbox(ctx context.Context, position uint64) error {
	in := &inbox{term: t, passed: position}
	deliveries := make(chan jetstream.Msg, 16)
	t.group.Go(func() error {
		for failures := 1; ; failures++ {
			err := in.consume(ctx, deliveries)
			if !pause(ctx, retryAfter) {
				return nil
			}
			if failures&(failures-1) == 0 {
				t.log.Warn("results are slow to arrive without their consumer", zap.Error(err))
			}
		}
	})
	ticker := time.NewTicker(t.config.Core.InboxEvery)
	defer ticker.Stop()
	// The first check brings what the last leader was given and did not get to.
	for err := in.check(ctx); ; {
		if err != nil {
			t.status.trouble(err)
		}
		select {
		case msg := <-deliveries:
			err = in.deliver(ctx, msg)
		case <-ticker.C:
			err = in.check(ctx)
		case <-ctx.Done():
			return nil
		}
	}
}

// consume returns nil when ctx ends.
func (in *inbox) consume(ctx context.Context, deliveries chan<- jetstream.Msg) error {
	setup, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	consumer, err := in.results.api.CreateOrUpdateConsumer(setup, jetstream.ConsumerConfig{
		Durable:       subjects.ResultConsumer,
		Description:   "The leader acknowledges a report once it is in the journal",
		AckPolicy:     jetstream.AckAllPolicy,
		AckWait:       redeliverAfter,
		MaxAckPending: 10_000,
	})
	if err != nil {
		return err
	}
	consuming, err := consumer.Consume(func(msg jetstream.Msg) {
		select {
		case deliveries <- msg:
		case <-ctx.Done():
		}
	}, jetstream.PullMaxBytes(16<<20), jetstream.PullExpiry(5*time.Second), jetstream.PullHeartbeat(time.Second))
	if err != nil {
		return err
	}
	defer consuming.Stop()
	select {
	case <-consuming.Closed():
		return errors.New("the consumer is gone")
	case <-ctx.Done():
		return nil
	}
}

func (in *inbox) deliver(ctx context.Context, msg jetstream.Msg) error {
	meta, err := msg.Metadata()
	if err != nil {
		return err
	}
	if err := in.readThrough(ctx, meta.Sequence.Stream-1); err != nil {
		return err
	}
	in.pass(ctx, meta.Sequence.Stream, msg.Subject(), msg.Data())
	in.post(ctx, func(*core.Leader, subjects.Millis) {
		in.waiting = append(in.waiting, func(uint64) { _ = msg.Ack() }) // or it comes again, and is known
	})
	return nil
}

func (in *inbox) pass(ctx context.Context, sequence uint64, subject string, data []byte) {
	if sequence <= in.passed {
		return
	}
	in.passed = sequence
	report := &subjects.Report{}
	if err := subjects.Decode(data, report); err != nil {
		in.discard(subject, err)
		report = nil
	}
	in.post(ctx, func(l *core.Leader, now subjects.Millis) { l.Report(now, sequence, sender(subject), report) })
}

func (in *inbox) readThrough(ctx context.Context, end uint64) error {
	for misses := 0; in.passed < end; {
		count, err := in.results.read(ctx, in.passed+1, func(msg *jetstream.RawStreamMsg) error {
			in.pass(ctx, msg.Sequence, msg.Subject, msg.Data)
			return ctx.Err()
		})
		if err != nil {
			return err
		}
		if count > 0 {
			continue
		}
		if misses++; misses > maxMisses {
			return in.skipRemoved(ctx, end)
		}
		pause(ctx, time.Duration(misses)*time.Millisecond)
	}
	return nil
}

// skipRemoved goes past reports that someone has purged. If there are none, a replica was behind.
func (in *inbox) skipRemoved(ctx context.Context, end uint64) error {
	state, err := in.results.state(ctx)
	if err == nil && state.FirstSeq <= end {
		err = fmt.Errorf("report %d cannot be read yet", in.passed+1)
	}
	if err == nil {
		in.passed = end
	}
	return err
}

// check reads what the consumer has not brought, and tells the core that it has had every report.
func (in *inbox) check(ctx context.Context) error {
	asOf := now()
	end, err := in.results.end(ctx)
	if err == nil {
		err = in.readThrough(ctx, end)
	}
	if err != nil {
		return err
	}
	in.post(ctx, func(l *core.Leader, now subjects.Millis) {
		l.InboxRead(now, asOf)
		if in.mayHaveRival() {
			l.Fence(now)
		}
		in.waiting = append(in.waiting, func(position uint64) {
			in.status.advancing()
			in.announce(position)
		})
	})
	return nil
}
