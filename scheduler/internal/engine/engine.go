// Package engine connects the pure core to JetStream. It follows the journal, leads when it has
// the lease, and runs operations on whichever node leads.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/kvstore"
	"github.com/jetjob/jetjob/scheduler/internal/audit"
	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/scheduler/internal/history"
	"github.com/jetjob/jetjob/subjects"
)

// Config is what an Engine works with. The streams must exist.
type Config struct {
	JS   jetstream.JetStream
	Node string
	// Alone says that no other scheduler can reach this NATS, so that no lease is needed.
	Alone bool
	// Whole, if set, names the NATS servers that have all of the streams, and not only the journal.
	Whole   func(context.Context) []string
	Core    core.Config
	History *history.Store
	// Alerts may be nil.
	Alerts    Alerter
	Observers []Observer
	// Room, if set, says why the disk has no room for new work. It must not block.
	Room func() error
	// CheckpointBytes is how much journal may pile up before a checkpoint. Default 64 MiB.
	CheckpointBytes int64
	AuditMaxBytes   int64
	Log             *zap.Logger
}

const (
	defaultCheckpointBytes = 64 << 20
	// storeTimeout is how long JetStream may take to answer.
	storeTimeout = 5 * time.Second
	retryAfter   = 100 * time.Millisecond
)

// Engine is one scheduler's part in the cluster.
type Engine struct {
	config Config
	conn   *nats.Conn
	log    *zap.Logger

	journal, checkpoints, results stream
	lease                         *kvstore.Lease // nil when alone
	registry                      *kvstore.Registry
	listings                      *kvstore.Bucket[subjects.Listing]

	trail     *audit.Trail
	status    status
	discarded atomic.Int64
}

// New opens the streams and buckets. It starts nothing.
func New(ctx context.Context, config Config) (e *Engine, err error) {
	config.CheckpointBytes = cmp.Or(config.CheckpointBytes, defaultCheckpointBytes)
	e = &Engine{config: config, conn: config.JS.Conn(), log: config.Log}
	for name, s := range map[string]*stream{
		subjects.JournalStream: &e.journal, subjects.CheckpointStream: &e.checkpoints, subjects.ResultStream: &e.results,
	} {
		if *s, err = openStream(ctx, config.JS, name); err != nil {
			return nil, err
		}
	}
	if e.trail, err = audit.Open(ctx, config.JS, config.AuditMaxBytes); err != nil {
		return nil, err
	}
	if e.registry, err = kvstore.NewRegistry(ctx, config.JS, e.discard); err != nil {
		return nil, err
	}
	if e.listings, err = kvstore.Open[subjects.Listing](ctx, config.JS, subjects.JobBucket); err != nil {
		return nil, err
	}
	if !config.Alone {
		e.lease, err = kvstore.NewLease(ctx, config.JS, config.Node)
	}
	return e, err
}

// errCorrupt means that the stored data cannot be read, which trying again does not mend.
var errCorrupt = errors.New("the stored data is damaged")

// Run follows and leads by turns until ctx ends. It outlasts any outage of NATS, and fails only on
// data that it cannot read.
func (e *Engine) Run(ctx context.Context) error {
	stop, err := e.listenToLeader()
	if err != nil {
		return err
	}
	defer stop()
	defer e.trail.Start(ctx, e.log)()
	for {
		err := e.followThenLead(ctx)
		switch {
		case ctx.Err() != nil:
			return nil // whatever failed did so because we are stopping
		case errors.Is(err, errCorrupt), errors.Is(err, subjects.ErrNewer), errors.Is(err, nats.ErrConnectionClosed):
			return err
		case e.status.trouble(err):
			e.log.Warn("reading the journal again", zap.Error(err))
		}
		if !pause(ctx, retryAfter) {
			return nil
		}
	}
}

// followThenLead has one State from its checkpoint to its end. A leader's State may hold decisions
// that were never stored, so it is never used again.
func (e *Engine) followThenLead(ctx context.Context) error {
	f, err := e.recoverState(ctx)
	if err != nil {
		return err
	}
	held, release, err := e.followUntilElected(ctx, f)
	if err != nil {
		return err
	}
	defer release()
	if err := f.catchUp(held); err != nil {
		return err
	}
	if err := e.lead(ctx, held, f); err != nil {
		return fmt.Errorf("stopped leading: %w", err)
	}
	return nil
}

// discard counts a message that is malformed or not ours. It logs the first, and ever fewer after it.
func (e *Engine) discard(subject string, err error) {
	if n := e.discarded.Add(1); n&(n-1) == 0 {
		e.log.Warn("set a message aside", zap.String("subject", subject), zap.Int64("so_far", n), zap.Error(err))
	}
}

func now() subjects.Millis { return subjects.At(time.Now()) }

// pause reports false if ctx ends first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
