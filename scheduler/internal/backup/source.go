package backup

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"
)

const (
	// patience bounds one request to NATS.
	patience = 30 * time.Second

	batchMessages = 4096
	batchBytes    = 4 << 20
)

// source reads a stream with no consumer, so that a backup writes nothing and works on a full disk.
type source struct {
	js     jetstream.JetStream
	config jetstream.StreamConfig
	// leader is answered only by the stream's leader, so it is never stale.
	leader jetstream.Stream
	next   uint64
}

func openSource(ctx context.Context, js jetstream.JetStream, name string) (*source, error) {
	stream, err := js.Stream(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("open stream %s: %w", name, err)
	}
	s := &source{js: js, config: stream.CachedInfo().Config, leader: stream, next: 1}
	stream.CachedInfo().Config.AllowDirect = false // by which the client chooses whom to ask
	return s, nil
}

// span is what the stream holds now.
func (s *source) span(ctx context.Context) (span, error) {
	stream, err := s.js.Stream(ctx, s.config.Name)
	if err != nil {
		return span{}, fmt.Errorf("ask NATS about %s: %w", s.config.Name, err)
	}
	state := stream.CachedInfo().State
	return span{state.FirstSeq, state.LastSeq}, nil
}

// copyThrough passes on the messages that are left up to a sequence.
func (s *source) copyThrough(ctx context.Context, last uint64, each func(*jetstream.RawStreamMsg) error) error {
	for s.next <= last {
		batch := s.batch(ctx)
		if len(batch) == 0 {
			msg, err := s.first(ctx, s.next, ">")
			if msg == nil {
				return err
			}
			batch = append(batch, msg)
		}
		for _, msg := range batch {
			if msg.Sequence > last {
				return nil
			}
			if err := each(msg); err != nil {
				return err
			}
			s.next = msg.Sequence + 1
		}
	}
	return nil
}

// first is the first message on a subject from a sequence on, or nil.
func (s *source) first(ctx context.Context, from uint64, subject string) (*jetstream.RawStreamMsg, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	msg, err := s.leader.GetMsg(ctx, from, jetstream.WithGetMsgSubject(subject))
	if err != nil && !errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, fmt.Errorf("read %s: %w", s.config.Name, err)
	}
	return msg, nil
}

// batch is the quick way to read. Any replica may answer, so where it stops short, for whatever
// reason, the leader has the last word.
func (s *source) batch(ctx context.Context) (messages []*jetstream.RawStreamMsg) {
	if !s.config.AllowDirect {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience/6)
	defer cancel()
	answers, err := jetstreamext.GetBatch(ctx, s.js, s.config.Name, batchMessages, jetstreamext.GetBatchSeq(s.next), jetstreamext.GetBatchMaxBytes(batchBytes))
	if err != nil {
		return nil
	}
	for msg, err := range answers {
		if err != nil || !unwrap(msg) {
			break
		}
		messages = append(messages, msg)
	}
	return messages
}

// unwrap removes the headers that a direct get adds. It reports false if the sender had set one
// of them too, as the message's place cannot be trusted then.
func unwrap(msg *jetstream.RawStreamMsg) bool {
	for _, name := range []string{
		jetstream.StreamHeader, jetstream.SubjectHeader, jetstream.SequenceHeader, jetstream.TimeStampHeaer,
		jetstream.LastSequenceHeader, "Nats-Num-Pending",
	} {
		if len(msg.Header[name]) > 1 {
			return false
		}
		delete(msg.Header, name)
	}
	return true
}
