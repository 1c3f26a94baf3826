package httpapi

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestDecodeSaysWhereAndHow(t *testing.T) {
	for _, c := range []struct {
		body   string
		item   *int
		detail string
	}{
		{`{"dryrun":true}`, nil, "dryrun: is not a known field"},
		{`{"Note":""}`, nil, "Note: is not a known field"},
		{`{"note":"a","note":"b"}`, nil, "note: is not valid JSON"},
		{`{"jobs":[{},{"retry":{"cuont":1}}]}`, new(1), "retry.cuont: is not a known field"},
		{`{"jobs":[{"tags":["a",1]}]}`, new(0), "tags[1]: must be a string"},
		{`{"jobs":[{"timeout":30}]}`, new(0), "timeout: must be a duration"},
		{`{"jobs":[{"timeout":"soon"}]}`, new(0), "timeout: must be a duration"},
		{`{"jobs":[{"schedule":{"at":"monday"}}]}`, new(0), "schedule.at: must be a time"},
		{`{"jobs":[{"shards":1.5}]}`, new(0), "shards: must be a whole number"},
		{`{"jobs":[{"paused":"yes"}]}`, new(0), "paused: must be true or false"},
		{`{"jobs":[{"params":01}]}`, new(0), "is not valid JSON"},
		{`{"jobs":[{"params":{"a":tru}}]}`, new(0), "is not valid JSON"},
		{`{"jobs":[7]}`, new(0), "the item must be an object"},
		{`[]`, nil, "the body must be an object"},
		{`{} {}`, nil, "the body is not valid JSON"},
		{`{"jobs":[` + strings.Repeat("{},", api.MaxBatchLength) + `{}]}`, nil, "jobs: has too many items"},
	} {
		err := decode([]byte(c.body), new(api.Apply))
		require.ErrorIs(t, err, job.ErrInvalid, c.detail)
		problem := api.ProblemOf(err)
		assert.Equal(t, c.item, problem.Item, c.detail)
		assert.Contains(t, problem.Detail, c.detail)
	}
}

func TestParamsAreDecodedExactly(t *testing.T) {
	for _, params := range []string{`null`, `""`, `12345678901234567890123`, `1.10`, `{"b":1e999,"a":"<\u00e9>"}`} {
		var trigger job.Trigger
		require.NoError(t, decode([]byte(`{"params":`+params+`}`), &trigger))
		assert.Equal(t, params, string(trigger.Params))
	}
}

// blanks never ends.
type blanks struct{ read int }

func (b *blanks) Read(p []byte) (int, error) {
	b.read += len(p)
	return copy(p, strings.Repeat(" ", len(p))), nil
}

func TestBodiesPastTheLimitAreRefused(t *testing.T) {
	for length, mayRead := range map[int64]int{job.MaxRequestBytes + 1: 0, -1: job.MaxRequestBytes + 1} {
		body := &blanks{}
		r := &http.Request{ContentLength: length, Body: io.NopCloser(body)}
		require.ErrorIs(t, readBody(httptest.NewRecorder(), r, fullBody, new(api.Batch)), api.ErrTooLarge)
		assert.LessOrEqual(t, body.read, mayRead)
	}
}

func BenchmarkBatch(b *testing.B) {
	params := json.RawMessage(`{"n":123456,"region":"eu","pad":"` + strings.Repeat("x", 65) + `"}`)
	batch := api.Batch{Triggers: slices.Repeat([]job.Trigger{{App: "billing", Job: "settle", Params: params}}, 5000)}
	body, err := subjects.Marshal(batch)
	require.NoError(b, err)
	for name, step := range map[string]func() error{
		"encode": func() error { _, err := subjects.Marshal(batch); return err },
		"decode": func() error { return decode(body, new(api.Batch)) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, step())
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(batch.Triggers)), "ns/trigger")
		})
	}
}
