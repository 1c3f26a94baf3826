package job

import (
	"errors"
	"fmt"
)

// The kinds of refusal. Every layer wraps these, from the core to the Go client, so errors.Is
// works the same on both sides of the API.
var (
	ErrInvalid     = errors.New("invalid")     // the request is wrong
	ErrNotFound    = errors.New("not found")   // no such app, job, run or worker
	ErrConflict    = errors.New("conflict")    // the request does not fit the present state
	ErrFull        = errors.New("full")        // the app has as many waiting runs as it may
	ErrUnavailable = errors.New("unavailable") // no leader or no store for now
)

// RefusalError is an error of one of the kinds above, with a message for people.
type RefusalError struct {
	Kind    error
	Message string
}

// Refuse makes a RefusalError.
func Refuse(kind error, format string, args ...any) error {
	return &RefusalError{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

func (r *RefusalError) Error() string { return r.Message }
func (r *RefusalError) Unwrap() error { return r.Kind }

// FieldError says which field is wrong and how to mend it. It is an ErrInvalid.
type FieldError struct {
	Field   string // a path, such as "retry.delay" or "tags[2]"
	Message string
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Message }
func (e *FieldError) Unwrap() error { return ErrInvalid }

// ItemError says which job or trigger of a batch was refused. The whole batch is then without effect.
type ItemError struct {
	Index int
	Err   error
}

func (e *ItemError) Error() string { return e.Err.Error() }
func (e *ItemError) Unwrap() error { return e.Err }
