// Package backup copies a running installation into one file, and puts that into an empty NATS.
//
// The file is a zstd stream of JSON lines, which `zstd -dc` shows: a header; for each stream its
// configuration, its messages and its range; and a trailer with the SHA-256 of all before it.
// A message's payload follows its line as it is stored. Sequences and times are kept, because the
// journal, history and logs find their messages by them.
package backup

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"slices"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/subjects"
)

// format is the version of the file's own layout. That of the messages in it is subjects.Version.
const format = 1

// These bound what a damaged file can make a reader allocate.
const (
	maxLineBytes    = 1 << 20
	maxPayloadBytes = 64 << 20 // the most that NATS can be set to take
	maxWindowBytes  = 64 << 20
)

// ErrDamaged means that a file is not a whole backup.
var ErrDamaged = errors.New("the backup is cut off or damaged")

// line has one of its fields set.
type line struct {
	Header  *header  `json:"jetjob_backup,omitempty"`
	Section *section `json:"stream,omitempty"`
	Message *message `json:"message,omitempty"`
	Range   *span    `json:"range,omitempty"`
	Cut     *cut     `json:"cut,omitempty"`
	// Failure ends a backup that could not be finished.
	Failure string `json:"failure,omitempty"`
	Sum     string `json:"sha256,omitempty"`
}

type header struct {
	Format     int    `json:"format"`
	DataFormat int    `json:"data_format"`
	Release    string `json:"release"`
}

// section opens a stream.
type section struct {
	Config jetstream.StreamConfig `json:"config"`
}

// span closes a stream. Messages before First were trimmed while the stream was copied, and do not count.
type span struct {
	First uint64 `json:"first"`
	Last  uint64 `json:"last"`
}

// cut is the moment that the backup shows. The checkpoint and the journal follow it.
type cut struct {
	At         time.Time              `json:"at"`
	Checkpoint subjects.CheckpointRef `json:"checkpoint"`
}

type message struct {
	Sequence uint64      `json:"seq"`
	Time     int64       `json:"time"`
	Subject  string      `json:"subject"`
	Header   nats.Header `json:"header,omitempty"`
	Size     int         `json:"size"`

	data []byte
}

func (m *message) stored() *jetstream.RawStreamMsg {
	return &jetstream.RawStreamMsg{Subject: m.Subject, Sequence: m.Sequence, Header: m.Header, Data: m.data, Time: time.Unix(0, m.Time)}
}

type encoder struct{ io.Writer }

func (e encoder) line(l line) error { return json.NewEncoder(e).Encode(l) }

func (e encoder) message(msg *jetstream.RawStreamMsg) error {
	err := e.line(line{Message: &message{Sequence: msg.Sequence, Time: msg.Time.UnixNano(), Subject: msg.Subject, Header: msg.Header, Size: len(msg.Data)}})
	if err == nil {
		_, err = e.Write(append(slices.Clip(msg.Data), '\n'))
	}
	return err
}

// writeFile puts the header and the trailer around what body writes.
func writeFile(to io.Writer, h header, body func(encoder) error) error {
	packed, err := zstd.NewWriter(to, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	sum := sha256.New()
	e := encoder{io.MultiWriter(packed, sum)}
	if err = e.line(line{Header: &h}); err == nil {
		err = body(e)
	}
	last := line{Sum: hex.EncodeToString(sum.Sum(nil))}
	if err != nil {
		last = line{Failure: err.Error()}
	}
	return errors.Join(err, e.line(last), packed.Close())
}

// readFile passes on each line between the header and the trailer. Only a nil error vouches for them.
func readFile(from io.Reader, each func(*line) error) (*header, error) {
	unpacked, err := zstd.NewReader(from, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindowBytes))
	if err != nil {
		return nil, err
	}
	defer unpacked.Close()
	d := decoder{bufio.NewReaderSize(unpacked, maxLineBytes), sha256.New()}
	first, err := d.next()
	if err != nil || first.Header == nil {
		return nil, errors.Join(fmt.Errorf("%w, or it is not a backup of jetjob", ErrDamaged), err)
	}
	if h := first.Header; h.Format > format || h.DataFormat > subjects.Version {
		return nil, fmt.Errorf("the backup was %w (%.60q): it has format %d with data of format %d, and this release reads up to %d and %d; use the newer release",
			subjects.ErrNewer, h.Release, h.Format, h.DataFormat, format, subjects.Version)
	}
	for {
		l, err := d.next()
		switch {
		case err != nil:
			return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
		case l.Failure != "":
			return nil, fmt.Errorf("%w: the scheduler could not finish it: %s", ErrDamaged, l.Failure)
		case l.Sum != "":
			return first.Header, d.finish(l.Sum)
		}
		if err := each(l); err != nil {
			return nil, err
		}
	}
}

type decoder struct {
	from *bufio.Reader
	sum  hash.Hash
}

func (d decoder) next() (*line, error) {
	text, err := d.from.ReadSlice('\n')
	if err != nil {
		return nil, err
	}
	l := &line{}
	if err := json.Unmarshal(text, l); err != nil || l.Sum != "" {
		return l, err
	}
	d.sum.Write(text)
	if m := l.Message; m != nil {
		if m.Size < 0 || m.Size > maxPayloadBytes {
			return nil, fmt.Errorf("a message claims to have %d bytes", m.Size)
		}
		data := make([]byte, m.Size+1)
		_, err = io.ReadFull(io.TeeReader(d.from, d.sum), data)
		m.data = data[:m.Size]
	}
	return l, err
}

func (d decoder) finish(sum string) error {
	if sum != hex.EncodeToString(d.sum.Sum(nil)) {
		return fmt.Errorf("%w: its checksum does not match", ErrDamaged)
	}
	if _, err := d.from.ReadByte(); !errors.Is(err, io.EOF) {
		return fmt.Errorf("%w: it does not end with its checksum", ErrDamaged)
	}
	return nil
}
