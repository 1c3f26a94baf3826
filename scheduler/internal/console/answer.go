package console

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"strings"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// outcome tells the page's script what an action has done. With neither Go nor HTML, the page is loaded again.
type outcome struct {
	Go     string `json:"go,omitempty"` // a path of the console
	Notice string `json:"notice,omitempty"`
	// HTML goes into the form's place for answers.
	HTML template.HTML `json:"html,omitempty"`
}

// refusal tells it why an action was not done.
type refusal struct {
	Title  string        `json:"title"`
	Detail string        `json:"detail,omitempty"`
	Field  string        `json:"field,omitempty"`
	HTML   template.HTML `json:"html,omitempty"`
	SignIn bool          `json:"sign_in,omitempty"`
}

// explained is an error that has more to show than its message.
type explained struct {
	error
	html template.HTML
}

func (e explained) Unwrap() error { return e.error }

func (v *visit) done(notice string, pairs ...any) outcome {
	return outcome{Notice: v.say(notice, pairs...)}
}

func (v *visit) doneAt(path, notice string) outcome { return outcome{Go: path, Notice: v.say(notice)} }

// fragment is an outcome that shows a template.
func (v *visit) fragment(name string, data any) (outcome, error) {
	html, err := v.render(name, data)
	return outcome{HTML: html}, err
}

func (v *visit) wrong(field, message string, pairs ...any) error {
	return &job.FieldError{Field: field, Message: v.say(message, pairs...)}
}

func (v *visit) act(maxBytes int64, act actionFunc) {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxBytes)
	// With as much memory as the body may have, an upload never goes to disk.
	if err := cmp.Or(v.r.ParseForm(), v.r.ParseMultipartForm(maxBytes)); err != nil && !errors.Is(err, http.ErrNotMultipart) {
		v.refuseAction(job.Refuse(job.ErrInvalid, "%s", v.say("ui.form_too_large_or")))
		return
	}
	v.form = v.r.PostForm
	result, err := act(v)
	if err != nil {
		v.refuseAction(err)
		return
	}
	if result.Go != "" {
		result.Go = v.base + result.Go
	}
	v.writeJSON(http.StatusOK, result)
}

func (v *visit) writeJSON(status int, value any) {
	v.w.Header().Set("Content-Type", "application/json")
	v.w.WriteHeader(status)
	_ = json.NewEncoder(v.w).Encode(value) // it fails if the visitor has gone
}

func (v *visit) refusalOf(err error) (int, refusal) {
	if errors.Is(err, context.DeadlineExceeded) {
		err = job.Refuse(job.ErrUnavailable, "%s", v.say("ui.scheduler_did_not_answer"))
	}
	problem := api.ProblemOf(err)
	if problem.Code == api.CodeInternal {
		if v.r.Context().Err() == nil {
			v.log.Error("the console could not answer", zap.String("route", v.r.Pattern), zap.Error(err))
		}
		problem.Detail = v.say("ui.schedulers_log_has_cause")
	}
	r := refusal{Title: v.say("ui.problem." + string(problem.Code)), Detail: problem.Detail, SignIn: problem.Code == api.CodeUnauthorized}
	if problem.Field != "" {
		r.Field, r.Detail = strings.TrimPrefix(problem.Field, "spec."), strings.TrimPrefix(problem.Detail, problem.Field+": ")
	}
	r.Detail = v.lang.Refusal(r.Detail)
	if more, ok := errors.AsType[explained](err); ok {
		r.HTML = more.html
	}
	return problem.Status, r
}

func (v *visit) refuseAction(err error) { v.writeJSON(v.refusalOf(err)) }

func (v *visit) refusePage(err error) {
	status, r := v.refusalOf(err)
	if r.SignIn {
		v.redirect(api.SignInPath + "?" + url.Values{"next": {v.r.URL.RequestURI()}}.Encode())
		return
	}
	v.show(status, &page{Template: "problem", Title: r.Title, Live: status == http.StatusServiceUnavailable, Data: r})
}
