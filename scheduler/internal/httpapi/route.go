package httpapi

import (
	"context"
	"net/http"
	"net/url"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/service"
	"github.com/jetjob/jetjob/subjects/job"
)

// none stands for no parameters, no body or no answer.
type none = struct{}

// exchange is a request that has shown a valid token, or needs none.
type exchange struct {
	who service.Principal
	w   http.ResponseWriter
	r   *http.Request
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange { return ctx.Value(exchangeKey{}).(*exchange) }

// authenticate comes before every operation, so nothing is parsed for a stranger unless it is open.
func (s *server) authenticate(ctx huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(ctx)
	w.Header().Set("Cache-Control", "no-store")
	who, err := Identify(s.service, r)
	if isOpen(ctx.Operation()) {
		who = service.Principal{From: who.From}
	} else if err != nil {
		w.Header().Set("WWW-Authenticate", "Bearer")
		writeProblem(w, api.ProblemOf(err))
		return
	}
	if err := checkQuery(r.URL.RawQuery); err != nil {
		writeProblem(w, api.ProblemOf(err))
		return
	}
	next(huma.WithValue(ctx, exchangeKey{}, &exchange{who: who, w: w, r: r}))
}

// checkQuery refuses what would otherwise be dropped unseen, such as a condition of a delete.
func checkQuery(raw string) error {
	if raw == "" {
		return nil
	}
	values, err := url.ParseQuery(raw)
	if err != nil {
		return job.Refuse(job.ErrInvalid, "the query cannot be read: %v", err)
	}
	for name, given := range values {
		if len(given) > 1 {
			return &job.FieldError{Field: name, Message: "is given more than once: give it once, and a list with commas"}
		}
	}
	return nil
}

// operation describes a route, given as in http.ServeMux but without the API's prefix.
func operation(tag, id, pattern, summary string) huma.Operation {
	method, path, _ := strings.Cut(pattern, " ")
	return huma.Operation{Tags: []string{tag}, OperationID: id, Method: method, Path: api.Prefix + path, Summary: summary}
}

func answering(status int, op huma.Operation) huma.Operation {
	op.DefaultStatus = status
	return op
}

type answer[Out any] struct{ Body Out }

// route serves an operation that has the parameters P and the body B. huma reads the parameters.
// It would decode a body twice, once into maps, so it hears of B only afterwards, for OpenAPI's sake.
func route[P, B, Out any](s *server, op huma.Operation, serve func(context.Context, service.Principal, *P, B) (Out, error)) {
	hasBody := reflect.TypeFor[B]() != reflect.TypeFor[none]()
	limit := fullBody
	if isOpen(&op) {
		limit = strangerBody
	}
	huma.Register(s.api, op, func(ctx context.Context, params *P) (*answer[Out], error) {
		var (
			x    = exchangeOf(ctx)
			body B
			out  answer[Out]
		)
		err := readBody(x.w, x.r, limit, &body)
		if err == nil && x.r.ContentLength != 0 {
			x.who, err = s.service.Reauthenticate(ctx, x.who) // the body may have been held back
		}
		if err == nil {
			out.Body, err = serve(ctx, x.who, params, body)
		}
		if err != nil {
			return nil, (*problem)(s.problemOf(op.OperationID, err))
		}
		return &out, nil
	})
	described := s.described(op)
	if hasBody {
		schemas := s.api.OpenAPI().Components.Schemas
		described.RequestBody = &huma.RequestBody{
			Required: len(schemas.Schema(reflect.TypeFor[B](), false, "").Required) > 0,
			Content:  s.content(jsonType, reflect.TypeFor[B]()),
		}
	}
	if op.DefaultStatus == http.StatusNoContent {
		described.Responses["204"].Content = nil
	}
}

// described finds an operation in the OpenAPI description.
func (s *server) described(op huma.Operation) *huma.Operation {
	path := s.api.OpenAPI().Paths[op.Path]
	return map[string]*huma.Operation{
		http.MethodGet: path.Get, http.MethodPost: path.Post, http.MethodPut: path.Put, http.MethodDelete: path.Delete,
	}[op.Method]
}

func (s *server) content(mediaType string, of reflect.Type) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{mediaType: {Schema: s.api.OpenAPI().Components.Schemas.Schema(of, true, "")}}
}

// listed makes the answer to a request for a list. Its items are never null.
func listed[T any](items []T, err error) (api.List[T], error) {
	if items == nil {
		items = []T{}
	}
	return api.List[T]{Items: items}, err
}
