package client

import (
	"context"
	"errors"
	"io"
	"iter"
	"net/http"
	"strconv"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// maxSilence is three of the scheduler's bookmarks.
const maxSilence = 45 * time.Second

// Events walks the ends of runs in their one order, with bookmarks between them, which have no Run.
// Save an event's Cursor once it is dealt with. With Follow it goes on until ctx ends: it waits out a
// scheduler's absence, and resumes with no gap or repeat. If it cannot, the error is a job.ErrConflict.
func (c *Client) Events(ctx context.Context, q api.EventQuery) iter.Seq2[api.Event, error] {
	return func(yield func(api.Event, error) bool) {
		q := q
		err := c.stream(ctx, q.Follow, func() request {
			return get(query{"app": q.App, "job": q.Job, "status": statusList(q.Statuses), "cursor": q.Cursor, "follow": strconv.FormatBool(q.Follow)}, "events")
		}, func(r request, response *http.Response) error {
			response.Body = impatientBody{response.Body}
			stopped := false
			err := readLines(ctx, r, response, func(event api.Event) bool {
				q.Cursor, stopped = event.Cursor, !yield(event, nil)
				return !stopped
			})
			if err == nil && q.Follow && !stopped {
				err = broken(ctx, r, response.Request.URL, io.ErrUnexpectedEOF)
			}
			if errors.Is(err, job.ErrUnavailable) {
				c.current.Store((c.current.Load() + 1) % int64(len(c.addresses))) // it may be cut off from the others
			}
			return err
		})
		if err != nil {
			yield(api.Event{}, err)
		}
	}
}

// impatientBody fails a read from a scheduler that has frozen.
type impatientBody struct{ io.ReadCloser }

func (b impatientBody) Read(p []byte) (int, error) {
	defer time.AfterFunc(maxSilence, func() { _ = b.Close() }).Stop()
	return b.ReadCloser.Read(p)
}
