package api

import (
	"errors"
	"net/http"
	"strings"

	"github.com/jetjob/jetjob/subjects/job"
)

// The kinds of refusal that package job does not have.
var (
	// ErrUnauthorized means that the token is missing or wrong.
	ErrUnauthorized = errors.New("unauthorized")
	// ErrForbidden means that the caller is known, and lacks the role.
	ErrForbidden = errors.New("forbidden")
	// ErrThrottled means that there have been too many attempts to sign in.
	ErrThrottled = errors.New("throttled")
	// ErrTooLarge means that a request is over job.MaxRequestBytes. It is a job.ErrInvalid.
	ErrTooLarge = job.Refuse(job.ErrInvalid, "the request is over the limit of %d MiB: send it in parts", job.MaxRequestBytes>>20)
)

// Code is the stable name of a kind of problem.
type Code string

// The codes.
const (
	CodeInvalid      Code = "invalid"
	CodeTooLarge     Code = "too_large"
	CodeUnauthorized Code = "unauthorized"
	CodeForbidden    Code = "forbidden"
	CodeThrottled    Code = "throttled"
	CodeNotFound     Code = "not_found"
	CodeConflict     Code = "conflict"
	CodeFull         Code = "full"
	CodeUnavailable  Code = "unavailable"
	CodeInternal     Code = "internal"
)

// kinds lists the more specific first.
var kinds = []struct {
	err    error
	code   Code
	status int
}{
	{ErrTooLarge, CodeTooLarge, http.StatusRequestEntityTooLarge},
	{job.ErrInvalid, CodeInvalid, http.StatusBadRequest},
	{ErrUnauthorized, CodeUnauthorized, http.StatusUnauthorized},
	{ErrForbidden, CodeForbidden, http.StatusForbidden},
	{ErrThrottled, CodeThrottled, http.StatusTooManyRequests},
	{job.ErrNotFound, CodeNotFound, http.StatusNotFound},
	{job.ErrConflict, CodeConflict, http.StatusConflict},
	{job.ErrFull, CodeFull, http.StatusTooManyRequests},
	{job.ErrUnavailable, CodeUnavailable, http.StatusServiceUnavailable},
}

// maxEchoBytes keeps an error short even if it quotes what a caller sent.
const maxEchoBytes = 2 << 10

// Problem is an error as the API sends it (RFC 9457).
type Problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Code   Code   `json:"code" enum:"invalid,too_large,unauthorized,forbidden,throttled,not_found,conflict,full,unavailable,internal"`
	Detail string `json:"detail" doc:"The cause and the mend, for people."`
	Field  string `json:"field,omitempty" doc:"The path of the field that is wrong, within the item if there is one."`
	Item   *int   `json:"item,omitempty" doc:"The index of the job or trigger that was refused, from 0."`
}

// ProblemOf describes an error. One of no known kind has CodeInternal.
func ProblemOf(err error) *Problem {
	p := &Problem{Status: http.StatusInternalServerError, Code: CodeInternal, Detail: job.Cut(err.Error(), maxEchoBytes)}
	for _, kind := range kinds {
		if errors.Is(err, kind.err) {
			p.Status, p.Code = kind.status, kind.code
			break
		}
	}
	p.Title = http.StatusText(p.Status)
	if field, ok := errors.AsType[*job.FieldError](err); ok {
		p.Field = job.Cut(field.Field, job.MaxKeyLength)
		p.Detail = p.Field + ": " + job.Cut(field.Message, maxEchoBytes)
	}
	if item, ok := errors.AsType[*job.ItemError](err); ok {
		p.Item = &item.Index
	}
	return p
}

// Err is the reverse of ProblemOf: errors.Is and errors.As find in it what they found on the server.
func (p *Problem) Err() error {
	refusal := &job.RefusalError{Message: p.Detail}
	for _, kind := range kinds {
		if kind.code == p.Code {
			refusal.Kind = kind.err
		}
	}
	var err error = refusal
	if p.Field != "" {
		err = &job.FieldError{Field: p.Field, Message: strings.TrimPrefix(p.Detail, p.Field+": ")}
	}
	if p.Item != nil {
		err = &job.ItemError{Index: *p.Item, Err: err}
	}
	return err
}
