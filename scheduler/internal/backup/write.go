package backup

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/scheduler/internal/auth"
	"github.com/jetjob/jetjob/scheduler/internal/streams"
	"github.com/jetjob/jetjob/subjects"
)

// Options say what goes into a backup.
type Options struct {
	// Release is that of the scheduler that writes it.
	Release string
	NoLogs  bool
}

// Write copies an installation while it runs. It holds nothing up, not even a trim.
func Write(ctx context.Context, js jetstream.JetStream, to io.Writer, options Options) error {
	return writeFile(to, header{format, subjects.Version, options.Release}, func(e encoder) error {
		if err := writeState(ctx, js, e); err != nil {
			return err
		}
		// These come after the state, so they have the credentials and the logs of all that is in it.
		all, err := listOurs(ctx, js)
		if err != nil {
			return err
		}
		for _, config := range all {
			if standsAlone(config) && (!options.NoLogs || config.Name != subjects.LogStream) {
				if err := writeStream(ctx, js, config.Name, e); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func ours(stream string) bool {
	return strings.HasPrefix(stream, "JETJOB_") || strings.HasPrefix(stream, streams.OfBucket("jetjob_"))
}

func listOurs(ctx context.Context, js jetstream.JetStream) (all []jetstream.StreamConfig, err error) {
	list := js.ListStreams(ctx)
	for info := range list.Info() {
		if ours(info.Config.Name) {
			all = append(all, info.Config)
		}
	}
	if err := list.Err(); err != nil {
		return nil, fmt.Errorf("list the streams: %w", err)
	}
	return all, nil
}

// fleeting is the longest life of an entry that tells only who is there right now.
const fleeting = 10 * time.Minute

// standsAlone reports whether a stream is worth keeping, and is no part of the state. One that
// nobody has thought of here is kept.
func standsAlone(config jetstream.StreamConfig) bool {
	madeAnew := []string{subjects.ResultStream, streams.OfBucket(subjects.JobBucket), streams.OfBucket(subjects.WorkerBucket)}
	ofState := []string{subjects.HistoryStream, subjects.CheckpointStream, subjects.JournalStream}
	lasts := config.MaxAge == 0 || config.MaxAge > fleeting || config.Name == subjects.LogStream
	return lasts && !slices.Contains(madeAnew, config.Name) && !slices.Contains(ofState, config.Name)
}

func writeStream(ctx context.Context, js jetstream.JetStream, name string, e encoder) error {
	s, err := openSource(ctx, js, name)
	if err != nil {
		return err
	}
	held, err := s.span(ctx)
	if err != nil {
		return err
	}
	last := held.Last
	if s.config.MaxMsgsPerSubject > 0 {
		last = math.MaxUint64 // a key that is written meanwhile moves to the end
	}
	if err := e.line(line{Section: &section{s.config}}); err != nil {
		return err
	}
	err = s.copyThrough(ctx, last, func(msg *jetstream.RawStreamMsg) error {
		if auth.IsAdminEntry(msg.Subject) {
			return nil
		}
		return e.message(msg)
	})
	if err != nil {
		return err
	}
	return e.line(line{Range: &span{held.First, max(held.Last, s.next-1)}})
}
