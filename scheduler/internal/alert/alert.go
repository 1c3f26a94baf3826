// Package alert tells people what failed and what never ran. It connects the pure ledger to the
// engine, to JetStream and to the channels. It works on the leader, and the leader never waits for it.
package alert

import (
	"context"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/internal/alert/notify"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/scheduler/internal/history"
	"github.com/jetjob/jetjob/subjects"
)

// Config is what an Alerter works with.
type Config struct {
	JS      jetstream.JetStream
	History *history.Store
	// PublicURL is where people reach the console.
	PublicURL string
	// NoWorkersAfter is how long an app may be without workers.
	NoWorkersAfter time.Duration
	Log            *zap.Logger
}

// Alerter is an engine.Alerter.
type Alerter struct {
	config Config
	sender notify.Sender
	feed   feed
	// calls are taken by whichever session there is.
	calls chan task
}

// New makes an Alerter. It starts nothing.
func New(config Config) *Alerter {
	return &Alerter{config: config, sender: notify.Sender{PublicURL: config.PublicURL}, feed: feed{moved: make(chan struct{}, 1)}, calls: make(chan task)}
}

// Add implements engine.Alerter.
func (a *Alerter) Add(facts subjects.Facts) { a.feed.add(facts) }

const (
	restartAfter = 500 * time.Millisecond
	// complainAfter is how many sessions in a row may fail, as they do at any change of leader, before it is logged.
	complainAfter = 3
)

// Lead implements engine.Alerter. After any failure it starts again from what is stored.
func (a *Alerter) Lead(ctx context.Context, e *engine.Engine) {
	for failures := 0; ; {
		began := time.Now()
		err := a.runSession(ctx, e)
		if time.Since(began) > time.Minute {
			failures = 0
		}
		if failures++; failures == complainAfter && ctx.Err() == nil {
			a.config.Log.Warn("alerts are held up, and will catch up", zap.Error(err))
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(restartAfter):
		}
	}
}
