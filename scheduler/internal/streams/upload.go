package streams

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// ChunkBytes is the most that goes in one message. The server gives up on an upload if it takes
	// over five seconds to store a chunk, so chunks are small.
	ChunkBytes = 128 << 10
	// settleTimeout is for the end of an upload, which a cluster answers once it has set the stream up.
	settleTimeout = 10 * time.Minute
	// listenFor is how long the server waits for the first chunk.
	listenFor = 5 * time.Second
)

// Upload makes a stream from the snapshot that is written to it. That is JetStream's own restore,
// the only way to choose the sequences and the times of messages. It ends with Finish or Abort.
type Upload struct {
	ctx     context.Context
	conn    *nats.Conn
	subject string
	heard   bool // the server has answered on subject
	ended   bool // the server answers only the first end
}

// Outline is what a snapshot holds.
type Outline struct {
	First uint64 `json:"first_seq"`
	Last  uint64 `json:"last_seq"`
	Bytes uint64 `json:"bytes"`
}

// StartUpload asks for a stream that does not exist yet. ctx bounds the whole upload.
func StartUpload(ctx context.Context, conn *nats.Conn, config jetstream.StreamConfig, outline Outline) (*Upload, error) {
	request, err := json.Marshal(struct {
		Config jetstream.StreamConfig `json:"config"`
		State  Outline                `json:"state"`
	}{config, outline})
	if err != nil {
		return nil, err
	}
	subject, err := Ask(ctx, conn, fmt.Sprintf(server.JSApiStreamRestoreT, config.Name), request, hedgeFor)
	if err != nil {
		return nil, err
	}
	return &Upload{ctx: ctx, conn: conn, subject: subject}, nil
}

// Write returns once the server has taken the data.
func (u *Upload) Write(data []byte) (written int, err error) {
	for chunk := range slices.Chunk(data, ChunkBytes) {
		if err := u.send(u.ctx, chunk, patience); err != nil {
			return written, err
		}
		written += len(chunk)
	}
	return written, nil
}

// Finish returns once the stream is there.
func (u *Upload) Finish() error {
	u.ended = u.ctx.Err() == nil
	return u.send(u.ctx, nil, settleTimeout)
}

// Abort waits for the server to let go of the stream, so that it can be removed. It may follow a Finish that failed.
func (u *Upload) Abort() {
	if !u.ended {
		_ = u.send(context.WithoutCancel(u.ctx), nil, patience) // it answers that the snapshot is cut off
	}
}

// send repeats a first message that reached nobody. In a cluster, the answer that names the subject
// can overtake the news that a server listens on it.
func (u *Upload) send(ctx context.Context, data []byte, timeout time.Duration) error {
	_, err := backoff.Retry(ctx, func() (string, error) {
		_, err := Ask(ctx, u.conn, u.subject, data, timeout)
		if u.heard = u.heard || !errors.Is(err, nats.ErrNoResponders); u.heard {
			err = backoff.Permanent(err)
		}
		return "", err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(10*time.Millisecond)), backoff.WithMaxElapsedTime(listenFor))
	return err
}
