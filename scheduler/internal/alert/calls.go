package alert

import (
	"context"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/alert/ledger"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/subjects/job"
)

// The operations. Each but the last is the ledger.Ledger method of the same name.
var (
	Incidents  = onLedger("incidents", reads, (*ledger.Ledger).Incidents)
	Incident   = onLedger("incident", reads, (*ledger.Ledger).Incident)
	Silences   = onLedger("silences", reads, (*ledger.Ledger).Silences)
	Channels   = onLedger("channels", reads, (*ledger.Ledger).Channels)
	Deliveries = onLedger("deliveries", reads, (*ledger.Ledger).Deliveries)

	Acknowledge   = onLedger("acknowledge", writes, (*ledger.Ledger).Acknowledge)
	AddSilence    = onLedger("add_silence", writes, (*ledger.Ledger).AddSilence)
	EndSilence    = onLedger("end_silence", writes, (*ledger.Ledger).EndSilence)
	SetChannel    = onLedger("set_channel", writes, (*ledger.Ledger).SetChannel)
	DeleteChannel = onLedger("delete_channel", writes, (*ledger.Ledger).DeleteChannel)

	// TestChannel sends a test message from the leader, as an alert would be sent.
	TestChannel = engine.OnAlerter("test_channel", writes, testChannel)
)

const reads, writes = false, true

func onLedger[Request, Response any](name string, writes bool, method func(*ledger.Ledger, time.Time, Request) (Response, error)) engine.Operation[Request, Response] {
	return engine.OnAlerter(name, writes, func(ctx context.Context, a *Alerter, request Request) (response Response, err error) {
		err = a.call(ctx, writes, func(l *ledger.Ledger, now time.Time) (err error) {
			response, err = method(l, now, request)
			return err
		})
		return response, err
	})
}

func testChannel(ctx context.Context, a *Alerter, name string) (api.Channel, error) {
	var channel api.ChannelSpec
	if err := a.call(ctx, reads, func(l *ledger.Ledger, _ time.Time) (err error) {
		channel, err = l.Channel(name)
		return err
	}); err != nil {
		return api.Channel{}, err
	}
	switch err := a.sender.Test(ctx, channel); {
	case err == nil:
		return channel.Shown(), nil
	case ctx.Err() != nil:
		return api.Channel{}, engine.ErrInDoubt
	default:
		return api.Channel{}, job.Refuse(job.ErrConflict, "the test of channel %s failed: %v", name, err)
	}
}

// sessionWait is how long a call waits for a session to load its ledger.
const sessionWait = 15 * time.Second

// call returns once a session has run f and, if it writes, has stored its changes.
func (a *Alerter) call(ctx context.Context, writes bool, f func(*ledger.Ledger, time.Time) error) (refusal error) {
	done := make(chan error, 1)
	select {
	case a.calls <- task{done: done, run: func(l *ledger.Ledger, now time.Time) bool {
		refusal = f(l, now)
		return writes && refusal == nil
	}}:
	case <-time.After(sessionWait):
		return job.Refuse(job.ErrUnavailable, "nothing was done, because no scheduler is serving alerts: try again shortly")
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if <-done != nil {
		return engine.ErrInDoubt
	}
	return refusal
}
