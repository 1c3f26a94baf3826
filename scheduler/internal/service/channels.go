package service

import (
	"cmp"
	"context"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/alert"
	"github.com/jetjob/jetjob/scheduler/internal/alert/ledger"
	"github.com/jetjob/jetjob/subjects/job"
)

// maxChannelBytes is more than any valid channel has as JSON.
const maxChannelBytes = 64 << 10

// Channels lists the channels by name, never with a secret. Only administrators see where they
// point; others see what they need to name one in a job.
func (s *Service) Channels(ctx context.Context, who Principal) ([]api.Channel, error) {
	all, err := alert.Channels.Do(ctx, s.cfg.Engine, struct{}{})
	if !who.has(administer, allApps) {
		for i, c := range all {
			all[i] = api.Channel{ChannelSettings: api.ChannelSettings{Name: c.Name, Kind: c.Kind, Default: c.Default, Language: c.Language}}
		}
	}
	return all, err
}

// SetChannel adds a channel or replaces its settings.
func (s *Service) SetChannel(ctx context.Context, who Principal, spec api.ChannelSpec) (api.Channel, error) {
	if err := cmp.Or(who.may(administer, allApps), checkName("name", spec.Name)); err != nil {
		return api.Channel{}, err
	}
	if len(state(spec)) > maxChannelBytes {
		return api.Channel{}, job.Refuse(job.ErrInvalid, "the channel is over the limit of %d KiB: shorten it", maxChannelBytes>>10)
	}
	change, err := alert.SetChannel.Do(ctx, s.cfg.Engine, spec)
	if err != nil {
		return api.Channel{}, err
	}
	s.record(ctx, who.did("channel.set", ""), channelChange(spec.Name, change))
	return *change.After, nil
}

// DeleteChannel removes a channel.
func (s *Service) DeleteChannel(ctx context.Context, who Principal, name string) error {
	if err := cmp.Or(who.may(administer, allApps), checkName("name", name)); err != nil {
		return err
	}
	change, err := alert.DeleteChannel.Do(ctx, s.cfg.Engine, name)
	if err == nil {
		s.record(ctx, who.did("channel.delete", ""), channelChange(name, change))
	}
	return err
}

func channelChange(name string, change ledger.ChannelChange) job.AuditChange {
	audited := job.AuditChange{Target: name}
	if change.Before != nil {
		audited.Before = state(change.Before)
	}
	if change.After != nil {
		audited.After = state(change.After)
	}
	return audited
}

// TestChannel sends a test message. If that fails, the error is a job.ErrConflict that says why.
func (s *Service) TestChannel(ctx context.Context, who Principal, name string) (api.Channel, error) {
	if err := cmp.Or(who.may(administer, allApps), checkName("name", name)); err != nil {
		return api.Channel{}, err
	}
	channel, err := alert.TestChannel.Do(ctx, s.cfg.Engine, name)
	if err == nil {
		s.record(ctx, who.did("channel.test", ""), job.AuditChange{Target: name})
	}
	return channel, err
}

// Deliveries lists those that are failing, and then the latest others.
func (s *Service) Deliveries(ctx context.Context, who Principal) ([]api.Delivery, error) {
	if err := who.may(administer, allApps); err != nil {
		return nil, err
	}
	return alert.Deliveries.Do(ctx, s.cfg.Engine, struct{}{})
}
