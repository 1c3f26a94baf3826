package httpapi

import (
	"bytes"
	"context"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/jetjob/jetjob/scheduler/api"
)

const (
	linesType = "application/x-ndjson"
	// writeTimeout frees what a reader holds who has stopped reading. It can resume.
	writeTimeout = 5 * time.Minute
)

// lineSource is a request that has been checked, and whose answer comes a few lines at a time.
type lineSource[T any] interface {
	Read(ctx context.Context, emit func([]T) error) error
}

// streamRoute serves an operation that writes its own answer. open may still refuse the request; write may not.
func streamRoute[P any](s *server, op huma.Operation, ok *huma.Response, open func(context.Context, *exchange, *P) (write func(), err error)) {
	op.Responses = map[string]*huma.Response{"200": ok, "default": {Description: "Error", Content: s.content(problemType, reflect.TypeFor[problem]())}}
	huma.Register(s.api, op, func(ctx context.Context, p *P) (*huma.StreamResponse, error) {
		write, err := open(ctx, exchangeOf(ctx), p)
		if err != nil {
			return nil, (*problem)(s.problemOf(op.OperationID, err))
		}
		return &huma.StreamResponse{Body: func(huma.Context) { write() }}, nil
	})
}

// linesRoute serves an operation that answers with one T a line.
func linesRoute[P, T any](s *server, op huma.Operation, open func(context.Context, *exchange, *P) (lineSource[T], error)) {
	ok := &huma.Response{
		Description: `One JSON object a line. If the answer breaks off, the last is {"problem": ...}.`,
		Content:     s.content(linesType, reflect.TypeFor[T]()),
	}
	streamRoute(s, op, ok, func(ctx context.Context, x *exchange, p *P) (func(), error) {
		source, err := open(ctx, x, p)
		return func() {
			if err := streamLines(ctx, x.w, source); err != nil {
				_ = writeJSON(x.w, api.LogFailure{Problem: s.problemOf(op.OperationID, err)}) // it can always be encoded
			}
		}, err
	})
}

func streamLines[T any](ctx context.Context, w http.ResponseWriter, source lineSource[T]) error {
	w.Header().Set("Content-Type", linesType)
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds lines back
	var text bytes.Buffer
	send := func(lines []T) error {
		text.Reset()
		for i := range lines {
			if err := writeJSON(&text, &lines[i]); err != nil {
				return err
			}
		}
		if _, err := (impatientWriter{w}).Write(text.Bytes()); err != nil {
			return context.Canceled // the reader has gone
		}
		return nil
	}
	if err := send(nil); err != nil {
		return err
	}
	return source.Read(ctx, send)
}

// impatientWriter sends each write at once, and gives up on a reader who has stopped reading.
type impatientWriter struct{ w http.ResponseWriter }

func (i impatientWriter) Write(data []byte) (int, error) {
	control := http.NewResponseController(i.w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))
	defer control.SetWriteDeadline(time.Time{}) //nolint:errcheck // only a recorder has no deadlines
	n, err := i.w.Write(data)
	if err != nil {
		return n, err
	}
	return n, control.Flush()
}
