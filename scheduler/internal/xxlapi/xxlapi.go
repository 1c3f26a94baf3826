// Package xxlapi serves the endpoints of XXL-JOB's console that programs call. It is a face of the
// service, which checks every permission and keeps the audit trail.
package xxlapi

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/service"
	"github.com/jetjob/jetjob/scheduler/xxlimport"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Prefix is the path under which the endpoints are served.
const Prefix = "/xxl-job-admin"

type server struct {
	service *service.Service
	admin   xxlimport.Admin
	log     *zap.Logger
	// refs remembers which job had an id. It is only a hint, and is checked at each use.
	refs *lru.Cache[int, job.Ref]
}

// New makes the handler of the paths under Prefix. It takes the paths and parameters of every
// version, and answers as the admin's does.
func New(svc *service.Service, admin xxlimport.Admin, log *zap.Logger) http.Handler {
	refs, _ := lru.New[int, job.Ref](api.MaxBatchLength) // it fails only for a size below one
	s := &server{service: svc, admin: admin, log: log, refs: refs}
	mux := http.NewServeMux()
	for _, path := range []string{"/login", "/auth/doLogin"} {
		mux.HandleFunc("POST "+Prefix+path, s.login)
	}
	for path, operation := range map[string]func(*call) (any, error){
		"/jobinfo/add": (*call).add, "/jobinfo/insert": (*call).add, "/jobinfo/update": (*call).update,
		"/jobinfo/remove": (*call).remove, "/jobinfo/delete": (*call).remove,
		"/jobinfo/start": (*call).start, "/jobinfo/stop": (*call).stop, "/jobinfo/trigger": (*call).trigger,
		"/jobinfo/pageList": (*call).listJobs, "/jobgroup/pageList": (*call).listApps,
		"/jobgroup/save": (*call).addApp, "/jobgroup/insert": (*call).addApp,
	} {
		mux.HandleFunc(Prefix+path, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, operation) })
	}
	mux.HandleFunc(Prefix+loginPage, func(w http.ResponseWriter, _ *http.Request) { s.answer(w, nil, errSignedOut) })
	mux.HandleFunc(Prefix+"/", func(w http.ResponseWriter, r *http.Request) {
		s.answer(w, nil, job.Refuse(job.ErrNotFound, "jetjob does not serve %.10s %.200q of XXL-JOB: use its own API", r.Method, r.URL.Path))
	})
	return mux
}

// call is one request of someone who is signed in.
type call struct {
	*server
	ctx  context.Context
	who  service.Principal
	form url.Values
	// fault is the first parameter that could not be read.
	fault error
}

func (s *server) serve(w http.ResponseWriter, r *http.Request, operation func(*call) (any, error)) {
	who, err := s.identify(r)
	if errors.Is(err, api.ErrUnauthorized) && s.admin.Version < 302 {
		http.Redirect(w, r, s.service.PublicURL().Path+Prefix+loginPage, http.StatusFound)
		return
	}
	if err == nil {
		err = readForm(w, r)
	}
	if err == nil {
		who, err = s.service.Reauthenticate(r.Context(), who) // the form may have been held back
	}
	var payload any
	if err == nil {
		payload, err = operation(&call{server: s, ctx: r.Context(), who: who, form: r.Form})
	}
	s.answer(w, payload, err)
}

// reply has both of the keys that XXL-JOB has used for the payload.
type reply struct {
	Code    int     `json:"code"`
	Message *string `json:"msg"`
	Content any     `json:"content"`
	Data    any     `json:"data"`
	Success *bool   `json:"success,omitempty"`
}

// answer always has the status 200, as XXL-JOB does.
func (s *server) answer(w http.ResponseWriter, payload any, err error) {
	r := reply{Code: http.StatusOK, Data: payload}
	if s.admin.Version < 303 {
		r.Content = payload
	}
	if s.admin.Version >= 302 {
		r.Success = new(err == nil)
	}
	if err != nil {
		problem := api.ProblemOf(err)
		if problem.Code == api.CodeInternal && !errors.Is(err, context.Canceled) {
			s.log.Error("XXL-JOB request failed", zap.Error(err))
		}
		r.Code, r.Message, r.Content, r.Data = http.StatusInternalServerError, &problem.Detail, nil, nil
	}
	var body any = r
	if bare, ok := r.Data.(bareList); ok {
		body = bare
	}
	text, _ := subjects.Marshal(body) // it holds only text and numbers
	w.Header().Set("Content-Type", "application/json;charset=UTF-8")
	w.Header().Set("Cache-Control", "no-store")
	_, _ = w.Write(text) // it fails if the caller has gone
}

func (s *server) date(t time.Time) string {
	if s.admin.Version < 304 {
		return t.UTC().Format("2006-01-02T15:04:05.000-07:00")
	}
	location, _ := xxlimport.Location(s.admin.Zone) // the scheduler has checked it
	return t.In(location).Format(time.DateTime)
}
