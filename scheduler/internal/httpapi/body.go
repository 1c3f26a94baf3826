package httpapi

import (
	"bytes"
	"errors"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-json/jsontext"
	json "github.com/goccy/go-json/v2"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

const bodyTimeout = 2 * time.Minute

// bodyLimit is how large and how slow a body may be.
type bodyLimit struct {
	bytes   int64
	timeout time.Duration
	refusal error
}

var (
	fullBody     = bodyLimit{job.MaxRequestBytes, bodyTimeout, api.ErrTooLarge}
	strangerBody = bodyLimit{8 << 10, strangerTimeout, job.Refuse(api.ErrTooLarge, "a request to sign in is limited to 8 KiB")}
)

// readBody decodes a request's JSON, whatever its Content-Type, so that a bare curl -d works.
// An empty body reads as an empty object.
func readBody(w http.ResponseWriter, r *http.Request, limit bodyLimit, into any) error {
	switch {
	case r.ContentLength == 0:
		return nil
	case r.ContentLength > limit.bytes:
		return limit.refusal
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(limit.timeout)) // only a recorder has no deadlines
	var body bytes.Buffer
	body.Grow(int(max(r.ContentLength, 0)) + bytes.MinRead)
	if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, limit.bytes)); err != nil {
		if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
			return limit.refusal
		}
		return job.Refuse(job.ErrInvalid, "the request's body did not arrive whole: %v", err)
	}
	_ = control.SetReadDeadline(time.Time{}) // or it would end a long poll
	return decode(body.Bytes(), into)
}

var strictly = json.RejectUnknownMembers(true)

func decode(body []byte, into any) error {
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	if len(body) == 0 {
		return nil
	}
	if err := checkWidth(body); err != nil {
		return err
	}
	if err := json.Unmarshal(body, into, strictly); err != nil {
		return explain(err)
	}
	return nil
}

// explain puts a decoder's error in the API's terms.
func explain(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return locate(syntax.JSONPointer, "is not valid JSON at byte "+strconv.FormatInt(syntax.ByteOffset, 10)+": "+syntax.Err.Error())
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return job.Refuse(job.ErrInvalid, "the body cannot be read: %v", err)
	case errors.Is(err, json.ErrUnknownName):
		return locate(semantic.JSONPointer, "is not a known field: correct its name or remove it")
	default:
		return locate(semantic.JSONPointer, "must be "+expected(semantic.GoType))
	}
}

func expected(t reflect.Type) string {
	for t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case t == nil:
		return "of another type"
	case t == reflect.TypeFor[job.Duration]():
		return `a duration in quotes, such as "30s" or "1h30m"`
	case t == reflect.TypeFor[time.Time]():
		return `a time in RFC 3339, such as "2030-01-31T02:00:00Z"`
	case t == reflect.TypeFor[api.Grant]():
		return "admin, or APP:viewer, APP:operator or APP:editor, where APP may be *"
	case t.Kind() == reflect.String:
		return "a string"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.Slice:
		return "an array"
	case t.Kind() == reflect.Struct, t.Kind() == reflect.Map:
		return "an object"
	default:
		return "a whole number that fits 64 bits"
	}
}

// locate turns /jobs/3/tags/0 into item 3 and the field tags[0], as the service's own errors have it.
func locate(at jsontext.Pointer, message string) error {
	path := slices.Collect(at.Tokens())
	if len(path) >= 2 && (path[0] == "jobs" || path[0] == "triggers") {
		if index, err := strconv.Atoi(path[1]); err == nil {
			return &job.ItemError{Index: index, Err: fieldError(path[2:], "the item", message)}
		}
	}
	return fieldError(path, "the body", message)
}

func fieldError(path []string, whole, message string) error {
	if len(path) == 0 {
		return job.Refuse(job.ErrInvalid, "%s %s", whole, message)
	}
	var field strings.Builder
	for i, step := range path {
		switch _, err := strconv.Atoi(step); {
		case i == 0:
			field.WriteString(step)
		case err == nil:
			field.WriteString("[" + step + "]")
		default:
			field.WriteString("." + step)
		}
	}
	return &job.FieldError{Field: field.String(), Message: message}
}
