package streams

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/subjects"
)

const (
	// minAPILevel came with nats-server 2.12, as did async persistence.
	minAPILevel = 2
	// minPayload is NATS's default, which subjects.MaxMessageBytes is cut to.
	minPayload = 1 << 20
)

func checkServer(ctx context.Context, js jetstream.JetStream) (*jetstream.AccountInfo, error) {
	account, err := insist(ctx, js.AccountInfo)
	switch {
	case errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount):
		return nil, errors.New("this NATS account has no JetStream: add `jetstream: enabled` to it, and start nats-server with -js")
	case errors.Is(err, jetstream.ErrJetStreamNotEnabled):
		return nil, errors.New("this NATS has no JetStream: start nats-server with -js")
	case err != nil:
		return nil, fmt.Errorf("ask NATS about JetStream: %w", err)
	case account.API.Level < minAPILevel:
		return nil, fmt.Errorf("nats-server %s is too old: upgrade it to 2.12 or later", js.Conn().ConnectedServerVersion())
	case js.Conn().MaxPayload() < minPayload:
		return nil, fmt.Errorf("this NATS takes messages of only %d bytes: raise max_payload to 1MB or more", js.Conn().MaxPayload())
	default:
		return account, nil
	}
}

func checkLimits(account *jetstream.AccountInfo, replicas, missing int) error {
	tier, ok := account.Tiers["R"+strconv.Itoa(replicas)]
	if !ok {
		tier = account.Tier
	}
	switch limits := tier.Limits; {
	case limits.MaxBytesRequired:
		return errors.New("this NATS account wants a size limit on every stream, which would drop records that jetjob still needs: turn off max_bytes_required")
	case limits.MaxStreams > 0 && tier.Streams+missing > limits.MaxStreams:
		return fmt.Errorf("this NATS account may have %d streams: raise max_streams to %d or more", limits.MaxStreams, tier.Streams+missing)
	default:
		return nil
	}
}

// checkSubjects looks for other streams on our subjects. That includes those that we do not store:
// a stream there would answer the pings of workers that are gone.
func checkSubjects(ctx context.Context, js jetstream.JetStream, ours []jetstream.StreamConfig) error {
	const every = subjects.Any
	used := []string{
		subjects.Claims(every, every), subjects.Triggers(every, every),
		subjects.Signals(every, every), subjects.Absences(every, every),
	}
	for _, stream := range ours {
		used = append(used, stream.Subjects...)
	}
	for _, subject := range used {
		foreign, err := insist(ctx, func(ctx context.Context) (foreign string, err error) {
			names := js.StreamNames(ctx, jetstream.WithStreamListSubject(subject))
			for name := range names.Name() {
				if !slices.ContainsFunc(ours, func(stream jetstream.StreamConfig) bool { return stream.Name == name }) {
					foreign = name
				}
			}
			return foreign, names.Err()
		})
		if err != nil {
			return fmt.Errorf("list the streams on %s: %w", subject, err)
		}
		if foreign != "" {
			return fmt.Errorf("stream %s overlaps jetjob's subject %s: narrow its subjects, or give jetjob a NATS account of its own", foreign, subject)
		}
	}
	return nil
}

// checkFormat refuses a stream that this release cannot read.
func checkFormat(stream *jetstream.StreamConfig) error {
	switch format, err := strconv.Atoi(stream.Metadata[formatKey]); {
	case err != nil:
		return fmt.Errorf("stream %s exists, and jetjob did not make it: remove it, or give jetjob a NATS account of its own", stream.Name)
	case format > subjects.Version:
		return fmt.Errorf("stream %s was %w: it has format %d, and this release reads up to %d; run the newer release",
			stream.Name, subjects.ErrNewer, format, subjects.Version)
	default:
		return nil
	}
}
