package client

import (
	"context"
	"iter"
	"net/http"
	"strconv"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// Logs walks the log of a run, one attempt after another in the order of their starts. With Follow it
// goes on until the run has ended; it waits out a scheduler's absence, and resumes with no gap or repeat.
func (c *Client) Logs(ctx context.Context, id int64, q api.LogQuery) iter.Seq2[job.LogLine, error] {
	return func(yield func(job.LogLine, error) bool) {
		q := q
		err := c.stream(ctx, q.Follow, func() request { return logRequest(id, q) }, func(r request, response *http.Response) error {
			return readLines(ctx, r, response, func(line job.LogLine) bool {
				q.From = api.After(line)
				return yield(line, nil)
			})
		})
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
