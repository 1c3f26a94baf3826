// Package placeholder puts a run's scheduled time into its job's parameters, command or HTTP call,
// wherever they have a text such as {{scheduled -1d | YYYY-MM-DD}}. It is pure.
//
// A value has only letters, digits and a few harmless signs, so it needs no quoting in JSON, XML,
// a header or an argument. In a URL or a form it is percent-encoded.
package placeholder

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

// MaxPlaceholders bounds those of one job, and so how much a run can outgrow its definition.
const MaxPlaceholders = 100

// Template is a job's definition with its placeholders found. It is immutable.
type Template struct {
	spec      *job.Spec
	params    text
	command   map[int]text
	url, body text
	headers   map[string]text

	paramsGrowth, growth int
}

// Check refuses mistakes, and a job that its values could take past a limit. size is that of its JSON.
// Errors are *job.FieldError.
func Check(spec *job.Spec, size int) error {
	const message = "could pass the limit of %d KiB once its placeholders are filled in: shorten it, or use fewer"
	switch t, err := Parse(spec); {
	case t == nil:
		return err
	case len(spec.Params)+t.paramsGrowth > job.MaxParamsBytes:
		return &job.FieldError{Field: "params", Message: fmt.Sprintf(message, job.MaxParamsBytes>>10)}
	case size+t.growth > job.MaxSpecBytes:
		return &job.FieldError{Field: spec.ActionField(), Message: fmt.Sprintf(message, job.MaxSpecBytes>>10)}
	default:
		return nil
	}
}

// Parse returns nil for a job that has nothing to expand. Errors are *job.FieldError.
func Parse(spec *job.Spec) (*Template, error) {
	if spec.Command == nil && spec.HTTP == nil && !bytes.Contains(spec.Params, []byte(opening)) {
		return nil, nil
	}
	p := parser{schedule: spec.Schedule}
	t := &Template{spec: spec, params: p.parse("params", string(spec.Params)), command: map[int]text{}, headers: map[string]text{}}
	t.paramsGrowth = p.growth
	for i, arg := range spec.Command {
		if parsed := p.parse(fmt.Sprintf("command[%d]", i), arg); parsed != nil {
			t.command[i] = parsed
		}
	}
	if call := spec.HTTP; call != nil {
		t.url, t.body = p.parse("http.url", call.URL), p.parse("http.body", call.Body)
		for _, name := range slices.Sorted(maps.Keys(call.Headers)) {
			if parsed := p.parse("http.headers."+name, call.Headers[name]); parsed != nil {
				t.headers[name] = parsed
			}
		}
	}
	switch t.growth = p.growth; {
	case p.err != nil:
		return nil, p.err
	case t.command[0] != nil:
		return nil, &job.FieldError{Field: "command[0]", Message: "the program cannot have a placeholder: pass the time as an argument"}
	case !t.InParams() && !t.InAction():
		return nil, nil
	}
	return t, nil
}

// InParams tells whether the job's parameters differ from run to run.
func (t *Template) InParams() bool { return t.params != nil }

// InAction tells whether the job's command or HTTP call differs from run to run.
func (t *Template) InAction() bool {
	return len(t.command)+len(t.headers)+len(t.url)+len(t.body) > 0
}

// Params gives the job's parameters for a scheduled time.
func (t *Template) Params(at time.Time) json.RawMessage {
	if t.params == nil {
		return t.spec.Params
	}
	return json.RawMessage(t.params.expand(at, verbatim))
}

// Command gives the job's command, if it has one, for a scheduled time.
func (t *Template) Command(at time.Time) []string {
	command := slices.Clone(t.spec.Command)
	for i, arg := range t.command {
		command[i] = arg.expand(at, verbatim)
	}
	return command
}

// HTTP gives the job's call, if it has one, for a scheduled time.
func (t *Template) HTTP(at time.Time) *job.HTTPCall {
	if t.spec.HTTP == nil {
		return nil
	}
	call := *t.spec.HTTP
	call.Headers = maps.Clone(call.Headers)
	for name, value := range t.headers {
		call.Headers[name] = value.expand(at, verbatim)
	}
	if t.url != nil {
		call.URL = t.url.expand(at, percentEncoded)
	}
	if t.body != nil {
		call.Body = t.body.expand(at, bodyEncoding(call.Headers))
	}
	return &call
}

func verbatim(value string) string { return value }

// percentEncoded is right in a path, a query and a form alike.
func percentEncoded(value string) string {
	return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
}

func bodyEncoding(headers map[string]string) func(string) string {
	for name, value := range headers {
		if strings.EqualFold(name, "Content-Type") && strings.Contains(strings.ToLower(value), "application/x-www-form-urlencoded") {
			return percentEncoded
		}
	}
	return verbatim
}
