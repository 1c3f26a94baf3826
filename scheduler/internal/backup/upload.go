package backup

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/nats-io/nats-server/v2/server/archive"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// The server gives up on a restore if it takes over five seconds to store a chunk, so chunks are small.
	chunkBytes = 64 << 10
	// settleTimeout is for the last chunk, which a cluster answers once it has set the stream up.
	settleTimeout = 10 * time.Minute
)

// checkServer refuses a server that may not know the form of snapshot that an upload has.
func checkServer(conn *nats.Conn) error {
	var major, minor int
	if _, err := fmt.Sscanf(conn.ConnectedServerVersion(), "%d.%d", &major, &minor); err != nil || slices.Compare([]int{major, minor}, []int{2, 15}) < 0 {
		return fmt.Errorf("nats-server %s is too old to restore into: upgrade it to 2.15 or later", conn.ConnectedServerVersion())
	}
	return nil
}

// upload makes a stream through JetStream's own restore, the only way to choose the sequences and
// the times of its messages.
type upload struct {
	chunks  chunkWriter
	packed  *s2.Writer
	archive *archive.Writer
}

func startUpload(ctx context.Context, conn *nats.Conn, config jetstream.StreamConfig, state jetstream.StreamState) (*upload, error) {
	outline, err := json.Marshal(map[string]uint64{"first_seq": state.FirstSeq, "last_seq": state.LastSeq, "bytes": state.Bytes})
	if err != nil {
		return nil, err
	}
	request, err := json.Marshal(struct {
		Config jetstream.StreamConfig `json:"config"`
		State  json.RawMessage        `json:"state"`
	}{config, outline})
	if err != nil {
		return nil, err
	}
	subject, err := ask(ctx, conn, jetstream.DefaultAPIPrefix+"STREAM.RESTORE."+config.Name, request, patience)
	if err != nil {
		return nil, err
	}
	u := &upload{chunks: chunkWriter{ctx, conn, subject}}
	u.packed = s2.NewWriter(u.chunks, s2.WriterConcurrency(1), s2.WriterBlockSize(chunkBytes))
	u.archive = archive.NewWriter(u.packed)
	return u, u.put(archive.Header{Name: "state.json", Timestamp: time.Now().UnixNano()}, nil, outline)
}

func (u *upload) add(msg *jetstream.RawStreamMsg) error {
	var header bytes.Buffer
	if len(msg.Header) > 0 {
		header.WriteString("NATS/1.0\r\n")
		_ = http.Header(msg.Header).Write(&header) // a buffer takes everything
		header.WriteString("\r\n")
	}
	return u.put(archive.Header{Name: msg.Subject, Sequence: msg.Sequence, Timestamp: msg.Time.UnixNano()}, header.Bytes(), msg.Data)
}

func (u *upload) put(entry archive.Header, header, payload []byte) error {
	entry.HeaderSize, entry.PayloadSize = int64(len(header)), int64(len(payload))
	if err := u.archive.WriteHeader(&entry); err != nil {
		return err
	}
	_, err := u.archive.Write(append(header, payload...))
	return err
}

func (u *upload) finish() error {
	err := u.put(archive.Header{}, nil, nil) // marks the end
	for _, step := range []func() error{u.archive.Close, u.packed.Close} {
		if err == nil {
			err = step()
		}
	}
	if err != nil {
		u.abort()
		return err
	}
	_, err = ask(u.chunks.ctx, u.chunks.conn, u.chunks.subject, nil, settleTimeout)
	return err
}

// abort waits for the server to let go of the stream, so that it can be removed.
func (u *upload) abort() {
	_, _ = ask(context.WithoutCancel(u.chunks.ctx), u.chunks.conn, u.chunks.subject, nil, patience) // it answers that the snapshot is cut off
}

type chunkWriter struct {
	ctx     context.Context
	conn    *nats.Conn
	subject string
}

func (w chunkWriter) Write(data []byte) (int, error) {
	for chunk := range slices.Chunk(data, 2*chunkBytes) {
		if _, err := ask(w.ctx, w.conn, w.subject, chunk, patience); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

// ask returns the subject for chunks, if the answer names one.
func ask(ctx context.Context, conn *nats.Conn, subject string, data []byte, timeout time.Duration) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	msg, err := conn.RequestWithContext(ctx, subject, data)
	if err != nil || len(msg.Data) == 0 {
		return "", err
	}
	var answer struct {
		Error   *jetstream.APIError `json:"error"`
		Subject string              `json:"deliver_subject"`
	}
	if err := json.Unmarshal(msg.Data, &answer); err != nil {
		return "", err
	}
	if answer.Error != nil {
		return "", answer.Error
	}
	return answer.Subject, nil
}
