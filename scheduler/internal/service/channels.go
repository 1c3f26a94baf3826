package service

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/alert"
	"github.com/jetjob/jetjob/scheduler/internal/auth"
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
	if len(auth.State(spec)) > maxChannelBytes {
		return api.Channel{}, job.Refuse(job.ErrInvalid, "the channel is over the limit of %d KiB: shorten it", maxChannelBytes>>10)
	}
	change := job.AuditChange{Target: spec.Name}
	old, err := s.auditedChannel(ctx, spec.Name)
	if err == nil {
		change.Before = auth.State(old)
	} else if !errors.Is(err, job.ErrNotFound) {
		return api.Channel{}, err
	}
	change.After = auth.State(auditedChannel{spec.ChannelSettings, cmp.Or(spec.Shown().Host, old.Host), spec.URL != "", spec.Secret != ""})
	return askWitnessed(ctx, s, who.did("channel.set", ""), change, alert.SetChannel, spec)
}

// DeleteChannel removes a channel.
func (s *Service) DeleteChannel(ctx context.Context, who Principal, name string) error {
	if err := cmp.Or(who.may(administer, allApps), checkName("name", name)); err != nil {
		return err
	}
	old, err := s.auditedChannel(ctx, name)
	if err == nil {
		_, err = askWitnessed(ctx, s, who.did("channel.delete", ""), job.AuditChange{Target: name, Before: auth.State(old)}, alert.DeleteChannel, name)
	}
	return err
}

// auditedChannel is a channel in the audit trail, which says of its secrets only that a request gave them.
type auditedChannel struct {
	api.ChannelSettings
	Host        string `json:"host,omitempty"`
	URLGiven    bool   `json:"url_given,omitempty"`
	SecretGiven bool   `json:"secret_given,omitempty"`
}

func (s *Service) auditedChannel(ctx context.Context, name string) (auditedChannel, error) {
	all, err := alert.Channels.Do(ctx, s.cfg.Engine, struct{}{})
	at := slices.IndexFunc(all, func(c api.Channel) bool { return c.Name == name })
	if at < 0 {
		return auditedChannel{}, cmp.Or(err, job.Refuse(job.ErrNotFound, "there is no channel %s", name))
	}
	return auditedChannel{ChannelSettings: all[at].ChannelSettings, Host: all[at].Host}, nil
}

// TestChannel sends a test message. If that fails, the error is a job.ErrConflict that says why.
func (s *Service) TestChannel(ctx context.Context, who Principal, name string) (api.Channel, error) {
	if err := cmp.Or(who.may(administer, allApps), checkName("name", name)); err != nil {
		return api.Channel{}, err
	}
	if _, err := s.auditedChannel(ctx, name); err != nil {
		return api.Channel{}, err
	}
	return askWitnessed(ctx, s, who.did("channel.test", ""), job.AuditChange{Target: name}, alert.TestChannel, name)
}

// Deliveries lists those that are failing, and then the latest others.
func (s *Service) Deliveries(ctx context.Context, who Principal) ([]api.Delivery, error) {
	if err := who.may(administer, allApps); err != nil {
		return nil, err
	}
	return alert.Deliveries.Do(ctx, s.cfg.Engine, struct{}{})
}
