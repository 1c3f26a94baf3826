package engine

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go"

	"github.com/jetjob/jetjob/kvstore"
	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
)

// maxClaimBytes has room for subjects.MaxClaimScripts. The leader keeps a claim of each worker.
const maxClaimBytes = 8 << 10

// hearWorkers feeds claims, heartbeats and absences to the loop. Once the registry has been read,
// the term is open for requests.
func (t *term) hearWorkers(ctx context.Context) error {
	claims, err := t.conn.Subscribe(subjects.Claims(subjects.Any, subjects.Any), func(msg *nats.Msg) {
		if len(msg.Data) > maxClaimBytes {
			t.discard(msg.Subject, errors.New("it is too large for a claim"))
			return
		}
		claim := &subjects.Claim{}
		if err := subjects.Decode(msg.Data, claim); err != nil {
			t.discard(msg.Subject, err)
			return
		}
		t.post(ctx, func(l *core.Leader, now subjects.Millis) { l.Claim(now, sender(msg.Subject), claim) })
	})
	if err != nil {
		return err
	}
	defer unsubscribe(claims)

	absences, err := t.conn.Subscribe(subjects.Absences(subjects.Any, subjects.Any), func(msg *nats.Msg) {
		if noResponders(msg) {
			t.post(ctx, func(l *core.Leader, now subjects.Millis) { l.Absent(now, sender(msg.Subject)) })
		}
	})
	if err != nil {
		return err
	}
	defer unsubscribe(absences)

	calls, err := t.answerOn(ctx, subjects.Calls)
	if err != nil {
		return err
	}
	defer calls.Drain() //nolint:errcheck // those that have arrived are told that they were not taken

	// The existing entries go in together, so that no route chooses among only the first of them.
	var existing []kvstore.Event
	open := false
	err = t.registry.Watch(ctx, func(e kvstore.Event) {
		if open {
			t.post(ctx, heartbeats(e))
		} else {
			existing = append(existing, e)
		}
	}, func() {
		open = true
		t.post(ctx, func(l *core.Leader, now subjects.Millis) {
			heartbeats(existing...)(l, now)
			t.status.leading(t)
			t.announce(t.position)
		})
	})
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

func heartbeats(events ...kvstore.Event) event {
	return func(l *core.Leader, now subjects.Millis) {
		for _, e := range events {
			l.Heartbeat(now, core.Address{App: e.App, Worker: e.ID}, e.Beat)
		}
	}
}

func sender(subject string) (from core.Address) {
	from.App, from.Worker = subjects.Sender(subject)
	return from
}

func noResponders(msg *nats.Msg) bool { return len(msg.Data) == 0 && msg.Header.Get("Status") == "503" }

func unsubscribe(sub *nats.Subscription) { _ = sub.Unsubscribe() } // fails only on a closed connection

func (t *term) signal(signals []core.Signal) {
	for _, s := range signals {
		t.tell(subjects.Signals(s.App, s.Worker), subjects.Absences(s.App, s.Worker), s.Signal)
	}
}

func (t *term) refuse(answers []*subjects.Trigger) {
	for _, a := range answers {
		t.tell(subjects.Triggers(a.App, a.Worker), "", a)
	}
}

// tell sends a message that is repeated until it has had its effect, so a failure can be ignored.
func (e *Engine) tell(subject, reply string, message subjects.Message) {
	if data, err := subjects.Marshal(message); err == nil {
		_ = e.conn.PublishMsg(&nats.Msg{Subject: subject, Reply: reply, Data: data})
	}
}
