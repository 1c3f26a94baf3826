package client

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects"
)

// stream reads a long answer. With follow it asks again whenever a scheduler goes away, so next
// must give a request that resumes.
func (c *Client) stream(ctx context.Context, follow bool, next func() request, read func(request, *http.Response) error) (err error) {
	once := func() (struct{}, error) {
		r := next()
		var streamErr error // kept from send, which would try the next address from the old position
		err := c.send(ctx, r, func(response *http.Response) error {
			streamErr = read(r, response)
			return nil
		})
		return struct{}{}, errors.Join(err, streamErr)
	}
	if follow {
		_, err = persist(ctx, once)
	} else {
		_, err = once()
	}
	return err
}

var failurePrefix = []byte(`{"problem":`)

// readLines returns nil at the end of the answer, or when each wants no more.
func readLines[T any](ctx context.Context, r request, response *http.Response, each func(T) bool) error {
	lines := bufio.NewReaderSize(response.Body, 64<<10)
	for {
		text, err := lines.ReadBytes('\n')
		if err == io.EOF && len(text) == 0 {
			return nil
		}
		if err != nil {
			return broken(ctx, r, response.Request.URL, err)
		}
		var failure api.LogFailure
		if bytes.HasPrefix(text, failurePrefix) && subjects.Unmarshal(text, &failure) == nil && failure.Problem != nil {
			return failure.Problem.Err()
		}
		var line T
		if err := subjects.Unmarshal(text, &line); err != nil {
			return unreadable(response, err)
		}
		if !each(line) {
			return nil
		}
	}
}
