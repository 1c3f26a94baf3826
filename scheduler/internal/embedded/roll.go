package embedded

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/jetjob/jetjob/subjects"
)

// roll is a question that every member answers for itself.
type roll[Answer any] struct {
	subject string
	// wait is how long a member that has not answered is waited for.
	wait time.Duration
}

func (r roll[Answer]) answer(conn *nats.Conn, own func() Answer) error {
	_, err := conn.Subscribe(r.subject, func(call *nats.Msg) {
		if answer, err := subjects.Marshal(own()); err == nil {
			_ = call.Respond(answer) // the roll is called again
		}
	})
	return err
}

func (r roll[Answer]) call(ctx context.Context, conn *nats.Conn) (answers []Answer, err error) {
	inbox, err := conn.SubscribeSync(conn.NewInbox())
	if err != nil {
		return nil, err
	}
	defer inbox.Unsubscribe() //nolint:errcheck // it fails only if the connection is closed
	if err := conn.PublishRequest(r.subject, inbox.Subject, nil); err != nil {
		return nil, err
	}
	wait, cancel := context.WithTimeout(ctx, r.wait)
	defer cancel()
	for len(answers) < ClusterSize {
		msg, err := inbox.NextMsgWithContext(wait)
		if err != nil {
			break
		}
		var answer Answer
		if subjects.Unmarshal(msg.Data, &answer) == nil {
			answers = append(answers, answer)
		}
	}
	return answers, ctx.Err()
}

// until calls the roll again and again, until done takes its answers or fails.
func (r roll[Answer]) until(ctx context.Context, conn *nats.Conn, done func([]Answer) (bool, error)) error {
	for {
		answers, err := r.call(ctx, conn)
		if err != nil {
			return err
		}
		if done, err := done(answers); done || err != nil {
			return err
		}
		time.Sleep(rollPause)
	}
}

const rollPause = 50 * time.Millisecond
