// Package httpapi is the HTTP face of the service: routes, JSON, problems and the OpenAPI description.
// It holds no rule of its own.
package httpapi

import (
	"fmt"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/swaggest/swgui/v5emb"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/service"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

const (
	title       = "jetjob"
	docsPath    = api.Prefix + "/docs/"
	openAPIPath = api.Prefix + "/openapi"
	jsonType    = "application/json"
)

type server struct {
	service *service.Service
	log     *zap.Logger
	api     huma.API
}

// New makes the handler of all of a scheduler's paths. Long polls and followed logs end with their
// request's context, so a server that stops must cut them off rather than wait for them.
// Other faces add their own routes.
func New(svc *service.Service, log *zap.Logger, faces ...func(*service.Service, *http.ServeMux)) http.Handler {
	mux := http.NewServeMux()
	for _, addRoutes := range faces {
		addRoutes(svc, mux)
	}
	prefix := svc.PublicURL().Path
	s := &server{service: svc, log: log, api: humago.New(mux, config(svc.Version(), prefix))}
	s.api.UseMiddleware(joinTrace, s.authenticate)
	s.appRoutes()
	s.jobRoutes()
	s.groupRoutes()
	s.schemaRoutes()
	s.calendarRoutes()
	s.runRoutes()
	s.flowRoutes()
	s.backfillRoutes()
	s.logRoute()
	s.eventRoute()
	s.metricsRoutes(mux)
	s.alertRoutes()
	s.sessionRoutes()
	s.userRoutes()
	s.tokenRoutes()
	s.browserRoutes(mux)
	s.backupRoute()

	docs := v5emb.New(title, prefix+openAPIPath+".json", prefix+docsPath)
	mux.HandleFunc("GET "+docsPath, func(w http.ResponseWriter, r *http.Request) {
		r = r.Clone(r.Context())
		r.URL.Path = prefix + r.URL.Path // the page expects the paths that it puts in its links
		docs.ServeHTTP(w, r)
	})
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { say(w, http.StatusOK, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if err := svc.Ready(); err != nil {
			writeProblem(w, api.ProblemOf(err))
			return
		}
		say(w, http.StatusOK, "ready")
	})
	mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		writeProblem(w, api.ProblemOf(job.Refuse(job.ErrNotFound, "there is no operation %.10s %.200q: see %s", r.Method, r.URL.Path, prefix+docsPath)))
	})
	return edge(prefix, mux)
}

func config(version, prefix string) huma.Config {
	c := huma.DefaultConfig(title, version)
	c.OpenAPIPath, c.Components.Schemas = openAPIPath, newSchemas()
	if prefix != "" {
		c.Servers = []*huma.Server{{URL: prefix}}
	}
	c.DocsPath, c.SchemasPath = "", "" // huma's page needs a CDN
	c.CreateHooks = nil                // they add a $schema field to every answer
	c.RejectUnknownQueryParameters = true
	c.Formats = map[string]huma.Format{jsonType: {Marshal: writeJSON}, "json": {Marshal: writeJSON}}
	c.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	c.Security = []map[string][]string{{"token": {}}}
	return c
}

func writeJSON(w io.Writer, value any) error {
	text, err := subjects.Marshal(value)
	if err != nil {
		return err
	}
	// If the write fails the caller has gone, and huma would panic on the error.
	_, _ = w.Write(append(text, '\n'))
	return nil
}

func say(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	fmt.Fprintln(w, text)
}
