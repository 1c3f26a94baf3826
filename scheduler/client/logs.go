package client

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strconv"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Logs walks the log of a run, one attempt after another in the order of their starts. With Follow it
// goes on until the run has ended; it waits out a scheduler's absence, and resumes with no gap or repeat.
func (c *Client) Logs(ctx context.Context, id int64, q api.LogQuery) iter.Seq2[job.LogLine, error] {
	return func(yield func(job.LogLine, error) bool) {
		q := q
		read := func() (struct{}, error) {
			r := logRequest(id, q)
			var streamErr error // kept from send, which would try the next address from the old position
			err := c.send(ctx, r, func(response *http.Response) error {
				streamErr = readLog(ctx, r, response, func(line job.LogLine) bool {
					q.From = api.After(line)
					return yield(line, nil)
				})
				return nil
			})
			return struct{}{}, errors.Join(err, streamErr)
		}
		var err error
		if q.Follow {
			_, err = persist(ctx, read)
		} else {
			_, err = read()
		}
		if err != nil {
			yield(job.LogLine{}, err)
		}
	}
}

func logRequest(id int64, q api.LogQuery) request {
	r := get(query{
		"attempt": number(q.Attempt), "follow": strconv.FormatBool(q.Follow),
		"from_attempt": number(q.From.Attempt), "from_line": number(q.From.Line),
	}, runPath(id, "logs")...)
	if q.Shard != nil {
		r.query["shard"] = strconv.Itoa(*q.Shard)
	}
	return r
}

// readLog returns nil at the end of the log, or when each wants no more.
func readLog(ctx context.Context, r request, response *http.Response, each func(job.LogLine) bool) error {
	lines := bufio.NewReaderSize(response.Body, 64<<10)
	for {
		text, err := lines.ReadBytes('\n')
		if err == io.EOF && len(text) == 0 {
			return nil
		}
		if err != nil {
			return broken(ctx, r, response.Request.URL, err)
		}
		var record struct {
			job.LogLine
			api.LogFailure
		}
		if err := subjects.Unmarshal(text, &record); err != nil {
			return fmt.Errorf("%s did not send a log: %w", response.Request.URL.Host, err)
		}
		if record.Problem != nil {
			return record.Problem.Err()
		}
		if !each(record.LogLine) {
			return nil
		}
	}
}
