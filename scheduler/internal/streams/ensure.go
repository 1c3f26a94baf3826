// Package streams creates jetjob's streams and buckets, on a NATS that it has found fit for them.
package streams

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/subjects"
)

// How much log is kept, by default and at the least.
const (
	DefaultLogMaxAge   = 30 * 24 * time.Hour
	DefaultLogMaxBytes = 10 << 30
	minLogBytes        = 1 << 20
)

const clusterReplicas, maxReplicas = 3, 5

// Codes of the server's that the client has no names for.
const (
	codeNoPlacement    jetstream.ErrorCode = 10005
	codeNoLeader       jetstream.ErrorCode = 10008
	codeOffline        jetstream.ErrorCode = 10118
	codeNotClustered   jetstream.ErrorCode = 10074
	codeNoStorage      jetstream.ErrorCode = 10047
	codeStreamTooLarge jetstream.ErrorCode = 10122
)

// Config is what may vary. Zero values are the defaults.
type Config struct {
	// Replicas is by default what the streams have, or else three on a cluster and one on a single server.
	Replicas  int
	LogMaxAge time.Duration
	// LogMaxBytes is halved until it is at most half of what NATS can store, so that logs leave room for the journal.
	LogMaxBytes int64
	// WorkerTTL is subjects.HeartbeatTTL by default.
	WorkerTTL time.Duration
	// Log hears when logs get less room than was asked.
	Log *zap.Logger
}

// Ensure creates the streams and buckets, or brings them up to date. Several schedulers may call it
// at once. What it can tell beforehand to be wrong, it refuses with nothing touched.
func Ensure(ctx context.Context, js jetstream.JetStream, config Config) error {
	config.LogMaxAge = cmp.Or(config.LogMaxAge, DefaultLogMaxAge)
	config.LogMaxBytes = cmp.Or(config.LogMaxBytes, DefaultLogMaxBytes)
	config.WorkerTTL = cmp.Or(config.WorkerTTL, subjects.HeartbeatTTL)
	config.Log = cmp.Or(config.Log, zap.NewNop())
	if err := config.validate(); err != nil {
		return err
	}
	account, err := checkServer(ctx, js)
	if err != nil {
		return err
	}
	if err := checkNotRestoring(ctx, js); err != nil {
		return err
	}
	wanted := layout(config)
	if err := checkSubjects(ctx, js, wanted); err != nil {
		return err
	}
	fresh := DefaultReplicas(js.Conn())
	existing := make(map[string]*jetstream.StreamConfig)
	for i := range wanted {
		stream, err := insist(ctx, func(ctx context.Context) (jetstream.Stream, error) { return js.Stream(ctx, wanted[i].Name) })
		if err == nil {
			existing[wanted[i].Name] = &stream.CachedInfo().Config
			fresh = stream.CachedInfo().Config.Replicas
		} else if !errors.Is(err, jetstream.ErrStreamNotFound) {
			return fmt.Errorf("look up stream %s: %w", wanted[i].Name, err)
		}
		if err := adapt(&wanted[i], existing[wanted[i].Name], config.Replicas, fresh); err != nil {
			return err
		}
	}
	if err := checkLimits(account, wanted[0].Replicas, len(wanted)-len(existing)); err != nil {
		return err
	}

	for _, stream := range wanted {
		if old := existing[stream.Name]; stream.MaxBytes > 0 && (old == nil || old.MaxBytes != stream.MaxBytes) {
			err = saveWithRoom(ctx, js, stream, config.Log)
		} else {
			err = save(ctx, js, stream)
		}
		if err != nil {
			return fmt.Errorf("set up stream %s: %w%s", stream.Name, err, mend(err))
		}
	}
	return nil
}

// DefaultReplicas is how many replicas the streams of a new installation get.
func DefaultReplicas(conn *nats.Conn) int {
	if conn.ConnectedClusterName() != "" {
		return clusterReplicas
	}
	return 1
}

func (c Config) validate() error {
	switch {
	case c.Replicas < 0 || c.Replicas > maxReplicas:
		return fmt.Errorf("NATS keeps from 1 to %d replicas, not %d", maxReplicas, c.Replicas)
	case c.LogMaxAge < shortestDedupWindow:
		return fmt.Errorf("logs must be kept for at least %s, not %s", shortestDedupWindow, c.LogMaxAge)
	case c.LogMaxBytes < minLogBytes:
		return fmt.Errorf("logs need at least 1 MiB, not %d bytes", c.LogMaxBytes)
	case c.WorkerTTL < shortestDedupWindow:
		return fmt.Errorf("heartbeats must be kept for at least %s, not %s", shortestDedupWindow, c.WorkerTTL)
	default:
		return nil
	}
}

// adapt fits a stream of the layout to the number of replicas, and to its old self if it has one.
func adapt(stream, old *jetstream.StreamConfig, replicas, fresh int) error {
	if old == nil {
		stream.Replicas = cmp.Or(replicas, fresh)
		if stream.Replicas > 1 {
			stream.PersistMode = jetstream.DefaultPersistMode
		}
		return nil
	}
	if err := checkFormat(old); err != nil {
		return err
	}
	if replicas > 1 && old.PersistMode == jetstream.AsyncPersistMode {
		return fmt.Errorf("stream %s was made for one replica, and NATS cannot change that: keep one replica, "+
			"or stop the schedulers and give up what it holds with `nats stream rm %[1]s`", old.Name)
	}
	stream.Replicas = cmp.Or(replicas, old.Replicas)
	stream.PersistMode = old.PersistMode
	// These two are the operator's to choose.
	stream.Placement, stream.Compression = old.Placement, old.Compression
	return nil
}

func save(ctx context.Context, js jetstream.JetStream, stream jetstream.StreamConfig) error {
	_, err := insist(ctx, func(ctx context.Context) (jetstream.Stream, error) {
		saved, err := js.CreateOrUpdateStream(ctx, stream)
		if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) { // another scheduler was quicker
			return js.UpdateStream(ctx, stream)
		}
		return saved, err
	})
	return err
}

// saveWithRoom saves a stream at a size of which the server could reserve double. Trying is the only
// way for a client to learn how much a server can store.
func saveWithRoom(ctx context.Context, js jetstream.JetStream, stream jetstream.StreamConfig, log *zap.Logger) error {
	asked := stream.MaxBytes
	stream.MaxBytes = 2 * min(asked, math.MaxInt64/2/maxReplicas)
	for {
		err := save(ctx, js, stream)
		stream.MaxBytes /= 2
		if err == nil {
			break
		}
		if !lacksStorage(err) || stream.MaxBytes < 2*minLogBytes {
			return err
		}
	}
	if stream.MaxBytes < asked {
		log.Warn("NATS has little storage, so less log is kept than was asked",
			zap.Int64("asked_bytes", asked), zap.Int64("kept_bytes", stream.MaxBytes))
	}
	return save(ctx, js, stream)
}

func lacksStorage(err error) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (refusal.ErrorCode == codeNoStorage || refusal.ErrorCode == codeStreamTooLarge ||
		refusal.ErrorCode == codeNoPlacement && strings.Contains(refusal.Description, "insufficient storage"))
}

func mend(err error) string {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	switch {
	case lacksStorage(err):
		return "; free some disk, or raise max_file_store of the NATS server or max_file of the account"
	case ok && (refusal.ErrorCode == codeNotClustered || refusal.ErrorCode == codeNoPlacement):
		return "; each replica needs a running server of a NATS cluster, so add servers or ask for fewer replicas with --replicas"
	default:
		return ""
	}
}
