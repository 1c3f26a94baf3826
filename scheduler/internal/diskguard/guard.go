// Package diskguard keeps the embedded NATS from filling its disk, and notices if it happens anyway.
//
// As free space falls towards a reserve, the oldest logs go and then the oldest history. Below the
// reserve new work is refused, which leaves the rest to fires and results. A stream that does meet
// a full disk refuses every later write until it is opened again, even when there is room.
package diskguard

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/internal/datadir"
	"github.com/jetjob/jetjob/scheduler/internal/history"
	"github.com/jetjob/jetjob/subjects"
)

const (
	// maxDefaultReserve has room for the journal between two checkpoints, and for a large checkpoint.
	maxDefaultReserve = 1 << 30
	patience          = 5 * time.Second

	// The disk is measured again before writes at fillRate, in bytes a second, could bring it to the first level.
	fillRate                    = 1 << 30
	shortestPause, longestPause = 200 * time.Millisecond, 10 * time.Second
)

var errReopen = errors.New("a write has failed for want of room, and there is room again")

// Config describes a Guard.
type Config struct {
	// Dir is the data folder.
	Dir string
	// Reserve is 1 GiB by default, or a tenth of a smaller disk.
	Reserve int64
	Log     *zap.Logger
}

// Guard watches over one opening of the store. A nil Guard always has room, and does nothing.
type Guard struct {
	config Config
	free   atomic.Int64
	failed atomic.Bool
	// alarm cuts a pause short when a write has failed.
	alarm chan struct{}

	shedding, refusing bool // as last logged
}

// New measures the disk once.
func New(config Config) (*Guard, error) {
	free, total, err := datadir.Space(config.Dir)
	switch {
	case err != nil:
		return nil, fmt.Errorf("measure the data folder's disk: %w", err)
	case config.Reserve < 0 || config.Reserve > total/4:
		return nil, fmt.Errorf("the disk reserve can be at most a quarter of the disk, which is %s", size(total/4))
	case config.Reserve == 0:
		config.Reserve = min(maxDefaultReserve, total/10)
	}
	g := &Guard{config: config, alarm: make(chan struct{}, 1)}
	g.free.Store(free)
	return g, nil
}

// The levels of free space, from the first that is reached to the last.
func (g *Guard) shedLogsBelow() int64    { return 2 * g.config.Reserve }
func (g *Guard) shedHistoryBelow() int64 { return 3 * g.config.Reserve / 2 }
func (g *Guard) refuseBelow() int64      { return g.config.Reserve }
func (g *Guard) openFrom() int64         { return g.config.Reserve / 4 }

// leastHistory is never shed: it would buy little room, and the latest runs explain the most.
func (g *Guard) leastHistory() int64 { return g.config.Reserve / 8 }

// Room says why new work must be refused, if it must. It never blocks.
func (g *Guard) Room() error {
	if g == nil {
		return nil
	}
	switch free := g.free.Load(); {
	case g.failed.Load():
		return fmt.Errorf("the disk is full (%s free), and jobs may have stopped firing: they go on once %s is free, and new work is taken from %s",
			size(free), size(g.openFrom()), size(g.refuseBelow()))
	case free < g.refuseBelow():
		return fmt.Errorf("the disk is nearly full (%s free): jobs still fire, and new work is taken again once %s is free", size(free), size(g.refuseBelow()))
	default:
		return nil
	}
}

// Free is the free space when it was last measured. It never blocks.
func (g *Guard) Free() (bytes int64, known bool) {
	if g == nil {
		return 0, false
	}
	return g.free.Load(), true
}

// AwaitRoom returns once the store may be opened. Recovering a stream takes room too.
func (g *Guard) AwaitRoom(ctx context.Context) error {
	for first := true; !g.mayOpen(); first = false {
		if first {
			g.config.Log.Error("the disk is full, so the scheduler waits for room",
				zap.String("free", size(g.free.Load())), zap.String("needed", size(g.openFrom())))
		}
		if !g.pause(ctx) {
			return ctx.Err()
		}
	}
	return nil
}

// Run sheds as needed. It returns nil when ctx ends, or an error that Explains knows when the store should be opened again.
func (g *Guard) Run(ctx context.Context, js jetstream.JetStream, past *history.Store) error {
	if g == nil {
		return nil
	}
	for {
		free := g.measure()
		if g.failed.Load() && g.mayOpen() {
			return errReopen
		}
		g.report(free)
		var allowance int64
		if free < g.shedLogsBelow() && !shedLogs(ctx, js, g.shedLogsBelow()-free) && free < g.shedHistoryBelow() {
			used := past.Usage()
			allowance = max(used.StreamBytes+used.IndexBytes-(g.shedHistoryBelow()-free), g.leastHistory())
		}
		past.Squeeze(allowance)
		if !g.pause(ctx) {
			return nil
		}
	}
}

// mayOpen also tries a write, since free space shows neither a quota nor a want of inodes.
func (g *Guard) mayOpen() bool {
	if g.measure() < g.openFrom() {
		return false
	}
	probe := filepath.Join(g.config.Dir, "probe")
	defer os.Remove(probe)
	return !isFull(os.WriteFile(probe, make([]byte, 256<<10), 0o600))
}

// measure keeps the last figure if there is no new one.
func (g *Guard) measure() int64 {
	if free, _, err := datadir.Space(g.config.Dir); err == nil {
		g.free.Store(free)
	}
	return g.free.Load()
}

func (g *Guard) report(free int64) {
	// Shedding lifts free space over its level again and again, so its end is judged higher.
	shedding := free < g.shedLogsBelow() || g.shedding && free < 3*g.config.Reserve
	if shedding && !g.shedding {
		g.config.Log.Warn("the disk is filling up, so the oldest logs are removed early, and then the oldest history", zap.String("free", size(free)))
	}
	refusal := g.Room()
	if refusal != nil && !g.refusing {
		g.config.Log.Error("refusing new work", zap.Error(refusal))
	} else if refusal == nil && g.refusing {
		g.config.Log.Info("the disk has room for new work again", zap.String("free", size(free)))
	}
	g.shedding, g.refusing = shedding, refusal != nil
}

// shedLogs removes about so many bytes of the oldest logs. It reports whether that may be enough,
// or cannot be told yet, so that history should be spared for now.
func shedLogs(ctx context.Context, js jetstream.JetStream, bytes int64) (spare bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	logs, err := js.Stream(ctx, subjects.LogStream)
	if err != nil {
		return true
	}
	state := logs.CachedInfo().State
	if state.Msgs == 0 {
		return false
	}
	share := min(float64(bytes)/float64(state.Bytes), 1)
	before := state.FirstSeq + 1 + uint64(share*float64(state.LastSeq-state.FirstSeq))
	// Logs that were written since the last look are too few to count on.
	return logs.Purge(ctx, jetstream.WithPurgeSequence(before)) == nil && (share < 1 || state.Bytes > 1<<20)
}

func size(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }

// interval is long while there is much room, so that an idle scheduler sleeps.
func (g *Guard) interval() time.Duration {
	if g.failed.Load() {
		return shortestPause
	}
	seconds := min(float64(g.free.Load()-g.shedLogsBelow())/fillRate, longestPause.Seconds())
	return max(time.Duration(seconds*float64(time.Second)), shortestPause)
}

func (g *Guard) pause(ctx context.Context) bool {
	select {
	case <-time.After(g.interval()):
	case <-g.alarm:
	case <-ctx.Done():
		return false
	}
	return true
}
