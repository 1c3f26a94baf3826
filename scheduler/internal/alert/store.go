package alert

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"

	"github.com/jetjob/jetjob/scheduler/internal/alert/ledger"
	"github.com/jetjob/jetjob/scheduler/internal/streams"
	"github.com/jetjob/jetjob/subjects"
)

const (
	storeTimeout = 5 * time.Second
	frameBytes   = 256 << 10
	// The stream is rewritten once its changes outweigh the last whole copy, and this much.
	compactBytes = 256 << 10
	// messageBytes is what a message counts for beside its data.
	messageBytes = 128
)

// frame is a message of the stream. The frames of a batch count only once its last is stored.
type frame[R any] struct {
	subjects.Header
	First bool `json:"first,omitempty"`
	Last  bool `json:"last,omitempty"`
	// Whole says that the batch replaces all before it.
	Whole   bool `json:"whole,omitempty"`
	Records []R  `json:"records"`
}

// store keeps the ledger in a stream. Each write names the message that it follows, so a leader
// that has been replaced stores nothing.
type store struct {
	js     jetstream.JetStream
	stream jetstream.Stream
	last   uint64
	// bytes is the size of the stream, and whole that of the batch which it starts with.
	bytes, whole int
}

var errBehind = errors.New("a replica of the alert stream is behind")

// openStore returns nil if nothing was ever stored.
func openStore(ctx context.Context, js jetstream.JetStream) (*store, *ledger.Stored, error) {
	stream, err := streams.LookUp(ctx, js, subjects.AlertStream)
	if err != nil {
		return nil, nil, err
	}
	state := stream.CachedInfo().State
	s := &store{js: js, stream: stream, last: state.LastSeq}
	var stored *ledger.Stored
	var batch []ledger.Record
	for next := state.FirstSeq; state.Msgs > 0 && next <= s.last; {
		messages, err := streams.Read(ctx, js, subjects.AlertStream, 1000, jetstreamext.GetBatchSeq(next), jetstreamext.GetBatchMaxBytes(8<<20))
		if err != nil {
			return nil, nil, err
		} else if len(messages) == 0 {
			return nil, nil, errBehind
		}
		for _, msg := range messages {
			var f frame[ledger.Record]
			if err := subjects.Decode(msg.Data, &f); errors.Is(err, subjects.ErrNewer) {
				return nil, nil, fmt.Errorf("message %d of %s: %w", msg.Sequence, subjects.AlertStream, subjects.ErrNewer)
			} else if err != nil {
				f = frame[ledger.Record]{} // not ours
			}
			next, s.bytes = msg.Sequence+1, s.bytes+len(msg.Data)+messageBytes
			if f.First {
				batch = nil
			}
			if batch = append(batch, f.Records...); f.Last {
				stored = s.fold(stored, batch, f.Whole)
			}
		}
	}
	return s, stored, nil
}

func (s *store) fold(stored *ledger.Stored, batch []ledger.Record, whole bool) *ledger.Stored {
	if stored == nil {
		s.whole = s.bytes
	}
	if stored == nil || whole {
		stored = ledger.NewStored()
	}
	for _, record := range batch {
		stored.Fold(record)
	}
	return stored
}

// save stores the ledger's changes. After an error the ledger is of no more use.
func (s *store) save(ctx context.Context, l *ledger.Ledger) error {
	records, whole := l.Changes(s.bytes > 2*s.whole+compactBytes)
	first, before := s.last+1, s.bytes
	f := frame[json.RawMessage]{Header: subjects.Current, First: true, Whole: whole}
	size := 0
	for i := range records {
		data, err := subjects.Marshal(&records[i])
		if err != nil {
			return err
		}
		f.Records, f.Last, size = append(f.Records, data), i == len(records)-1, size+len(data)
		if f.Last || size >= frameBytes {
			if err := s.append(ctx, &f); err != nil {
				return fmt.Errorf("storing alerts: %w", err)
			}
			f.First, f.Records, size = false, f.Records[:0], 0
		}
	}
	if !whole {
		return nil
	}
	s.bytes -= before
	s.whole = s.bytes
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return s.stream.Purge(ctx, jetstream.WithPurgeSequence(first))
}

func (s *store) append(ctx context.Context, f *frame[json.RawMessage]) error {
	data, err := subjects.Marshal(f)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	ack, err := s.js.Publish(ctx, subjects.AlertState, data, jetstream.WithExpectLastSequence(s.last))
	if err != nil {
		return err
	}
	s.last, s.bytes = ack.Sequence, s.bytes+len(data)+messageBytes
	return nil
}
