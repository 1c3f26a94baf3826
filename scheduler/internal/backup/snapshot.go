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

	"github.com/jetjob/jetjob/scheduler/internal/streams"
)

// checkServer refuses a server that may not know the form that a snapshot has.
func checkServer(conn *nats.Conn) error {
	var major, minor int
	if _, err := fmt.Sscanf(conn.ConnectedServerVersion(), "%d.%d", &major, &minor); err != nil || slices.Compare([]int{major, minor}, []int{2, 15}) < 0 {
		return fmt.Errorf("nats-server %s is too old to restore into: upgrade it to 2.15 or later", conn.ConnectedServerVersion())
	}
	return nil
}

// snapshot uploads messages in the form of JetStream's own snapshots.
type snapshot struct {
	upload  *streams.Upload
	packed  *s2.Writer
	archive *archive.Writer
}

// startSnapshot may return a snapshot with its error, which must then be aborted.
func startSnapshot(ctx context.Context, conn *nats.Conn, config jetstream.StreamConfig, outline streams.Outline) (*snapshot, error) {
	state, err := json.Marshal(outline)
	if err != nil {
		return nil, err
	}
	upload, err := streams.StartUpload(ctx, conn, config, outline)
	if err != nil {
		return nil, err
	}
	// A block fits a chunk even if it does not shrink.
	packed := s2.NewWriter(upload, s2.WriterConcurrency(1), s2.WriterBlockSize(streams.ChunkBytes/2))
	s := &snapshot{upload, packed, archive.NewWriter(packed)}
	return s, s.put(archive.Header{Name: "state.json", Timestamp: time.Now().UnixNano()}, nil, state)
}

func (s *snapshot) add(msg *jetstream.RawStreamMsg) error {
	var header bytes.Buffer
	if len(msg.Header) > 0 {
		header.WriteString("NATS/1.0\r\n")
		_ = http.Header(msg.Header).Write(&header) // a buffer takes everything
		header.WriteString("\r\n")
	}
	return s.put(archive.Header{Name: msg.Subject, Sequence: msg.Sequence, Timestamp: msg.Time.UnixNano()}, header.Bytes(), msg.Data)
}

func (s *snapshot) put(entry archive.Header, header, payload []byte) error {
	entry.HeaderSize, entry.PayloadSize = int64(len(header)), int64(len(payload))
	if err := s.archive.WriteHeader(&entry); err != nil {
		return err
	}
	_, err := s.archive.Write(append(header, payload...))
	return err
}

// finish returns once the stream is there.
func (s *snapshot) finish() error {
	err := s.put(archive.Header{}, nil, nil) // marks the end
	for _, step := range []func() error{s.archive.Close, s.packed.Close, s.upload.Finish} {
		if err == nil {
			err = step()
		}
	}
	return err
}
