package httpapi

import (
	"context"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel/propagation"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// joinTrace puts the caller's span into the context. A malformed header is ignored, as W3C asks.
func joinTrace(ctx huma.Context, next func(huma.Context)) {
	if header := ctx.Header("traceparent"); header != "" {
		ctx = huma.WithContext(ctx, propagation.TraceContext{}.Extract(ctx.Context(), propagation.MapCarrier{"traceparent": header}))
	}
	next(ctx)
}

func (s *server) metricsRoutes(mux *http.ServeMux) {
	op := operation("scheduler", "get-metrics", "GET /metrics", "Get this scheduler's metrics, which are also at /metrics")
	ok := &huma.Response{Description: "Prometheus's format.", Content: s.content("text/plain", reflect.TypeFor[string]())}
	streamRoute(s, op, ok, func(ctx context.Context, x *exchange, _ *none) (func(), error) {
		return func() { promhttp.HandlerFor(s.service.Metrics(ctx, x.who), promhttp.HandlerOpts{}).ServeHTTP(x.w, x.r) }, nil
	})
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		r = r.Clone(r.Context())
		r.URL.Path = op.Path
		mux.ServeHTTP(w, r)
	})
}

type eventParams struct {
	App    string       `query:"app"`
	Job    string       `query:"job" doc:"Needs app."`
	Status []job.Status `query:"status" doc:"With commas between."`
	Cursor string       `query:"cursor" doc:"That of the last event dealt with, or oldest. Left out, from now on."`
	Follow bool         `query:"follow" doc:"Waits for more, instead of ending with a bookmark."`
}

func (s *server) eventRoute() {
	op := operation("runs", "read-events", "GET /events", "Read or follow the ends of runs, in order")
	linesRoute(s, op, func(ctx context.Context, x *exchange, p *eventParams) (lineSource[api.Event], error) {
		return s.service.OpenEvents(ctx, x.who, api.EventQuery{App: p.App, Job: p.Job, Statuses: p.Status, Cursor: p.Cursor, Follow: p.Follow})
	})
}
