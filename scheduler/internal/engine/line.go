package engine

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/nats-io/nats.go"
)

var errDropped = fmt.Errorf("a write to the journal has lost its answer: %w", nats.ErrDisconnected)

// line ends a request when the connection drops. Its answer cannot come on the next connection,
// but the client would wait out the timeout.
type line struct {
	conn   *nats.Conn
	drops  chan nats.Status
	cancel atomic.Pointer[context.CancelCauseFunc] // of the latest request
}

func watchLine(conn *nats.Conn) *line {
	l := &line{conn: conn, drops: conn.StatusChanged(nats.RECONNECTING)}
	go func() {
		for range l.drops {
			if cancel := l.cancel.Load(); cancel != nil {
				(*cancel)(errDropped)
			}
		}
	}()
	return l
}

func (l *line) close() { l.conn.RemoveStatusListener(l.drops) }

// unlessDropped takes one request at a time.
func (l *line) unlessDropped(ctx context.Context, request func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	l.cancel.Store(&cancel)
	err := request(ctx)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
