package link

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/subjects"
)

const (
	firstAckWait = 3 * time.Second
	maxAckWait   = 24 * time.Second // the wait grows, so that a large message gets through a slow line
	firstPause   = 25 * time.Millisecond
	maxPause     = 500 * time.Millisecond
)

var errAway = errors.New("not connected to NATS")

// Store sends a message until a stream has stored it, so it may be stored twice. It fails only
// when ctx ends or the link is Lost.
func (l *Link) Store(ctx context.Context, subject string, data []byte) error {
	return l.StoreLatest(ctx, subject, func() []byte { return data })
}

// StoreLatest is Store for a message that is made anew for each try.
func (l *Link) StoreLatest(ctx context.Context, subject string, data func() []byte) error {
	return l.insist(ctx, "cannot store to ", func() *nats.Msg { return &nats.Msg{Subject: subject, Data: data()} }, checkAck)
}

// Ask repeats a request until accept takes an answer. It fails only when ctx ends or the link is Lost.
func (l *Link) Ask(ctx context.Context, subject string, data []byte, accept func(answer []byte) error) error {
	return l.insist(ctx, "cannot get an answer on ", func() *nats.Msg { return &nats.Msg{Subject: subject, Data: data} }, accept)
}

func (l *Link) insist(ctx context.Context, complaint string, next func() *nats.Msg, accept func([]byte) error) error {
	ackWait := firstAckWait
	for pause := firstPause; ; pause = min(2*pause, maxPause) {
		period, msg := l.period.Load(), next()
		err := period.request(ctx, msg, ackWait, accept)
		if err == nil {
			return nil
		}
		if errors.Is(err, context.DeadlineExceeded) {
			ackWait = min(2*ackWait, maxAckWait)
		}
		if pause == maxPause && !errors.Is(err, errAway) && ctx.Err() == nil {
			// The message names the kind of subject, so that one stream's trouble does not hide another's.
			kind := strings.Join(strings.SplitN(msg.Subject, ".", 3)[:2], ".")
			l.log.Warn(complaint+kind+"; still trying", zap.Error(err))
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-l.Lost:
			return nats.ErrConnectionClosed
		case <-period.ctx.Done():
		case <-time.After(pause):
		}
	}
}

// StoreOnce makes one try.
func (l *Link) StoreOnce(ctx context.Context, msg *nats.Msg) error {
	return l.period.Load().request(ctx, msg, firstAckWait, checkAck)
}

// request makes no use of the JetStream API, which workers may not call.
func (p *period) request(ctx context.Context, msg *nats.Msg, wait time.Duration, accept func([]byte) error) error {
	if !p.conn.IsConnected() {
		return errAway
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	defer context.AfterFunc(p.ctx, cancel)() // no answer outlives the connection

	reply, err := p.conn.RequestMsgWithContext(ctx, msg)
	if errors.Is(err, nats.ErrNoResponders) {
		return errors.New("nothing takes it: the scheduler has not started yet, or the credential is another app's")
	} else if err != nil {
		return err
	}
	return accept(reply.Data)
}

func checkAck(answer []byte) error {
	var ack struct {
		Stream string `json:"stream"`
		Error  *struct {
			Description string `json:"description"`
		} `json:"error"`
	}
	switch err := subjects.Unmarshal(answer, &ack); {
	case ack.Error != nil:
		return fmt.Errorf("the stream refuses it: %s", ack.Error.Description)
	case err != nil || ack.Stream == "":
		return errors.New("the answer is not that of a stream")
	default:
		return nil
	}
}
