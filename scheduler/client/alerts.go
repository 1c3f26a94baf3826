package client

import (
	"context"
	"iter"
	"strconv"

	"github.com/jetjob/jetjob/scheduler/api"
)

// Incidents walks the incidents that the filter selects, newest first: as many as its Limit, or
// all if that is zero.
func (c *Client) Incidents(ctx context.Context, filter api.IncidentFilter) iter.Seq2[api.Incident, error] {
	return pages[api.Incident](ctx, c, filter.Limit, func() request {
		return get(query{"app": filter.App, "job": filter.Job, "all": strconv.FormatBool(filter.All), "cursor": number(filter.Before)}, "incidents")
	})
}

// Incident gets one incident.
func (c *Client) Incident(ctx context.Context, id int64) (api.Incident, error) {
	return call[api.Incident](ctx, c, get(nil, "incidents", number(id)))
}

// Acknowledge stops the reminders of an incident. If that has ended, the error is a job.ErrConflict.
func (c *Client) Acknowledge(ctx context.Context, id int64) (api.Incident, error) {
	return call[api.Incident](ctx, c, post(nil, "incidents", number(id), "acknowledge"))
}

// Silence holds back alerts for a time.
func (c *Client) Silence(ctx context.Context, wanted api.SilenceRequest) (api.Silence, error) {
	return call[api.Silence](ctx, c, post(wanted, "silences"))
}

// Silences lists the silences in force.
func (c *Client) Silences(ctx context.Context) ([]api.Silence, error) {
	return items[api.Silence](ctx, c, get(nil, "silences"))
}

// EndSilence ends a silence early.
func (c *Client) EndSilence(ctx context.Context, id int64) error {
	return remove(ctx, c, "silences", number(id))
}

// Channels lists the channels by name, without their secrets.
func (c *Client) Channels(ctx context.Context) ([]api.Channel, error) {
	return items[api.Channel](ctx, c, get(nil, "channels"))
}

// SetChannel adds a channel or replaces its settings. An empty URL or Secret keeps the one that is there.
func (c *Client) SetChannel(ctx context.Context, spec api.ChannelSpec) (api.Channel, error) {
	r := put(spec, "channels", spec.Name)
	r.repeatable = true
	return call[api.Channel](ctx, c, r)
}

// DeleteChannel removes a channel.
func (c *Client) DeleteChannel(ctx context.Context, name string) error {
	return remove(ctx, c, "channels", name)
}

// TestChannel sends a test message. If that fails, the error is a job.ErrConflict that says why.
func (c *Client) TestChannel(ctx context.Context, name string) (api.Channel, error) {
	return call[api.Channel](ctx, c, post(nil, "channels", name, "test"))
}

// Deliveries lists the deliveries that are failing, and then the latest others.
func (c *Client) Deliveries(ctx context.Context) ([]api.Delivery, error) {
	return items[api.Delivery](ctx, c, get(nil, "deliveries"))
}
