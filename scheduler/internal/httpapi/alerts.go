package httpapi

import (
	"context"
	"net/http"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/service"
)

type incidentQuery struct {
	App    string `query:"app" doc:"Left out, every app."`
	Job    string `query:"job" doc:"Needs app."`
	All    bool   `query:"all" doc:"Also those that have ended."`
	Cursor int64  `query:"cursor" doc:"The next of the page before."`
	Limit  int    `query:"limit"`
}

type incidentPath struct {
	ID int64 `path:"incident"`
}

type silencePath struct {
	ID int64 `path:"silence"`
}

type channelPath struct {
	Name string `path:"channel"`
}

func (s *server) alertRoutes() {
	route(s, operation("alerts", "list-incidents", "GET /incidents", "List incidents, newest first"),
		func(ctx context.Context, who service.Principal, p *incidentQuery, _ none) (api.List[api.Incident], error) {
			return s.service.Incidents(ctx, who, api.IncidentFilter{App: p.App, Job: p.Job, All: p.All, Before: p.Cursor, Limit: p.Limit})
		})
	route(s, operation("alerts", "get-incident", "GET /incidents/{incident}", "Get an incident"),
		func(ctx context.Context, who service.Principal, p *incidentPath, _ none) (api.Incident, error) {
			return s.service.Incident(ctx, who, p.ID)
		})
	route(s, operation("alerts", "acknowledge-incident", "POST /incidents/{incident}/acknowledge", "Stop an incident's reminders"),
		func(ctx context.Context, who service.Principal, p *incidentPath, _ none) (api.Incident, error) {
			return s.service.Acknowledge(ctx, who, p.ID)
		})

	route(s, operation("alerts", "list-silences", "GET /silences", "List the silences in force"),
		func(ctx context.Context, who service.Principal, _ *none, _ none) (api.List[api.Silence], error) {
			return listed(s.service.Silences(ctx, who))
		})
	route(s, answering(http.StatusCreated, operation("alerts", "create-silence", "POST /silences", "Hold back alerts for a time")),
		func(ctx context.Context, who service.Principal, _ *none, wanted api.SilenceRequest) (api.Silence, error) {
			return s.service.Silence(ctx, who, wanted)
		})
	route(s, answering(http.StatusNoContent, operation("alerts", "end-silence", "DELETE /silences/{silence}", "End a silence early")),
		func(ctx context.Context, who service.Principal, p *silencePath, _ none) (none, error) {
			return none{}, s.service.EndSilence(ctx, who, p.ID)
		})

	route(s, operation("alerts", "list-channels", "GET /channels", "List the channels, without their secrets"),
		func(ctx context.Context, who service.Principal, _ *none, _ none) (api.List[api.Channel], error) {
			return listed(s.service.Channels(ctx, who))
		})
	route(s, operation("alerts", "set-channel", "PUT /channels/{channel}", "Add a channel, or replace its settings"),
		func(ctx context.Context, who service.Principal, p *channelPath, spec api.ChannelSpec) (api.Channel, error) {
			if err := sameAsPath("name", &spec.Name, p.Name); err != nil {
				return api.Channel{}, err
			}
			return s.service.SetChannel(ctx, who, spec)
		})
	route(s, answering(http.StatusNoContent, operation("alerts", "delete-channel", "DELETE /channels/{channel}", "Delete a channel")),
		func(ctx context.Context, who service.Principal, p *channelPath, _ none) (none, error) {
			return none{}, s.service.DeleteChannel(ctx, who, p.Name)
		})
	route(s, operation("alerts", "test-channel", "POST /channels/{channel}/test", "Send a test message"),
		func(ctx context.Context, who service.Principal, p *channelPath, _ none) (api.Channel, error) {
			return s.service.TestChannel(ctx, who, p.Name)
		})
	route(s, operation("alerts", "list-deliveries", "GET /deliveries", "List the failing deliveries, and the latest others"),
		func(ctx context.Context, who service.Principal, _ *none, _ none) (api.List[api.Delivery], error) {
			return listed(s.service.Deliveries(ctx, who))
		})
}
