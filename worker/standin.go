package worker

import (
	"context"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker/internal/link"
	"github.com/jetjob/jetjob/worker/internal/outbox"
)

// StandIn speaks for an app's machines that cannot speak to the scheduler themselves, and whose
// attempts go on when this process stops. Any number of processes may stand in for the same
// machines: each machine is one worker, and one [Seat] at a time holds it.
type StandIn struct {
	config  Config
	link    *link.Link
	relayed *outbox.Outbox
}

// NewStandIn connects in the background. The Config is that of every seat, but for its Name.
func NewStandIn(config Config) (*StandIn, error) {
	c := config.withDefaults("")
	if err := c.validate(); err != nil {
		return nil, err
	}
	to, err := link.Open(link.Config{
		Conn: c.Conn, URL: c.URL, Token: c.Token, Options: c.NATSOptions, Name: "jetjob stand-in",
		Subjects: []string{subjects.Signals(c.App, subjects.StandIns)}, Log: c.Logger.With(zap.String("app", c.App)),
	})
	if err != nil {
		return nil, err
	}
	results := subjects.Results(c.App, subjects.StandIns)
	store := func(ctx context.Context, data []byte) error { return to.Store(ctx, results, data) }
	return &StandIn{config: c, link: to, relayed: outbox.New(store, func() {})}, nil
}

// Listen calls vacant with the key of each worker that has no seat, every few seconds, until ctx
// ends. Any worker of the app can make up a key.
func (s *StandIn) Listen(ctx context.Context, vacant func(key string)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.link.Connected:
			s.link.Publish(subjects.Claims(s.config.App, subjects.StandIns), encode(&subjects.Claim{Header: subjects.Current, Holder: subjects.StandIns}))
		case msg := <-s.link.Messages:
			var signal subjects.Signal
			if subjects.Decode(msg.Data, &signal) == nil && subjects.IsShared(signal.Vacant) {
				vacant(strings.TrimPrefix(signal.Vacant, subjects.SharedPrefix))
			}
		}
	}
}

// Outcome is how an attempt ended.
type Outcome struct {
	Attempt int64
	Verdict error     // as a handler would return it
	Output  any       // as for SetOutput; one that it would refuse is left out
	EndedAt time.Time // zero if the news may be old
}

// Relay reports an outcome, whichever process follows the attempt, and calls stored once it is on
// disk. The scheduler ignores an attempt that it does not know. Relay reports false, and does
// nothing, while too many results wait for NATS.
func (s *StandIn) Relay(outcome Outcome, stored func()) bool {
	if s.relayed.Full() {
		return false
	}
	result := subjects.Result{Attempt: outcome.Attempt, EndedAt: subjects.At(outcome.EndedAt)}
	judgeRemote(&result, outcome.Verdict)
	if result.Error = job.Cut(result.Error, job.MaxErrorBytes); outcome.Output != nil {
		result.Output, _ = encodeOutput(outcome.Output)
	}
	s.relayed.Add(&result, stored)
	return true
}

// Close stores what it can of the relayed results, and disconnects.
func (s *StandIn) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), lastWordWait)
	defer cancel()
	s.relayed.Close(ctx)
	s.link.Close()
}
