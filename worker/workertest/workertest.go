// Package workertest runs a handler as a worker does, with no server: parameters, middleware,
// hooks, timeout, panics, output, logs and progress all take the real path.
package workertest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

// Attempt is what to run. The zero value is a first attempt with no parameters, due now.
type Attempt struct {
	// Params and Input are encoded by encoding/json. Pass a json.RawMessage for JSON as it is.
	Params any
	Input  any
	// Item is the shard's item in a fan-out, encoded in the same way.
	Item    any
	Parents []Parent

	App         string // default "test"
	Job         string // default "test"
	Run         int64  // default 1
	Parent      int64
	Number      int // from 1
	Shard       worker.Shard
	ScheduledAt time.Time
	Timeout     time.Duration
	Action      *subjects.Action // for built-in handlers

	Middleware []worker.Middleware
	// OnLine, if set, sees each line of the log while the handler runs.
	OnLine func(subjects.LogLine)
}

// Outcome is what the scheduler would have heard.
type Outcome struct {
	Status     job.Status
	Error      string
	Permanent  bool
	RetryAfter time.Duration
	Shutdown   bool
	Output     json.RawMessage
	Progress   job.Progress // the last
	Lines      []subjects.LogLine
}

// Text joins the log's lines of the given level, each with a line end. An empty level means all.
func (o Outcome) Text(level string) string {
	var text strings.Builder
	for _, line := range o.Lines {
		if level == "" || line.Level == level {
			text.WriteString(line.Text + "\n")
		}
	}
	return text.String()
}

// Run runs one attempt on a worker of its own, and returns when the handler has returned and its
// state is retired. The error is for an attempt that could not be set up; a handler's is in the Outcome.
//
// Cancelling ctx cancels the attempt. To rehearse a shutdown, cancel it with the cause worker.ErrShutdown.
func Run(ctx context.Context, handler worker.Handler, attempt Attempt) (Outcome, error) {
	work, err := attempt.work(handler.Name())
	if err != nil {
		return Outcome{}, err
	}
	parents, err := attempt.addParents(&work.Starts[0])
	if err != nil {
		return Outcome{}, err
	}
	app := cmp.Or(attempt.App, "test")
	w, err := worker.New(worker.Config{App: app, Middleware: attempt.Middleware}, handler)
	if err != nil {
		return Outcome{}, err
	}
	r := recorder{results: subjects.Results(app, w.ID()), onLine: attempt.OnLine}
	err = w.Rehearse(ctx, work, parents, r.record)
	return r.outcome, cmp.Or(err, r.err)
}

func (a Attempt) work(handler string) (subjects.Work, error) {
	params, err := encode("parameters", a.Params)
	if err != nil {
		return subjects.Work{}, err
	}
	input, err := encode("input", a.Input)
	if err != nil {
		return subjects.Work{}, err
	}
	number := max(a.Number, 1)
	return subjects.Work{
		Job: cmp.Or(a.Job, "test"), UID: 1, Revision: 1, Handler: handler,
		Timeout: subjects.Span(a.Timeout), Params: params, Action: a.Action,
		Starts: []subjects.Start{{
			ID: int64(number), Run: cmp.Or(a.Run, 1), Retries: number - 1,
			ScheduledAt: cmp.Or(subjects.At(a.ScheduledAt), subjects.At(time.Now())),
			Shard:       a.Shard.Index, Shards: a.Shard.Total, Parent: a.Parent, Input: input,
		}},
	}, nil
}

func encode(what string, value any) (json.RawMessage, error) {
	if value == nil {
		return nil, nil
	}
	var data strings.Builder
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, fmt.Errorf("encode the %s: %w", what, err)
	}
	return json.RawMessage(strings.TrimSpace(data.String())), nil
}

// recorder stands where the streams would.
type recorder struct {
	results string
	onLine  func(subjects.LogLine)

	mu      sync.Mutex
	outcome Outcome
	err     error
}

func (r *recorder) record(subject string, data []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if subject == r.results {
		r.recordReport(data)
		return
	}
	var chunk subjects.LogChunk
	r.err = cmp.Or(r.err, subjects.Decode(data, &chunk))
	r.outcome.Lines = append(r.outcome.Lines, chunk.Lines...)
	if r.onLine != nil {
		for _, line := range chunk.Lines {
			r.onLine(line)
		}
	}
}

func (r *recorder) recordReport(data []byte) {
	var report subjects.Report
	r.err = cmp.Or(r.err, subjects.Decode(data, &report))
	o := &r.outcome
	for _, progress := range report.Progress {
		o.Progress = progress.Progress
	}
	for _, result := range report.Results {
		o.Status, o.Error, o.Output = cmp.Or(result.Status, job.Succeeded), result.Error, result.Output
		o.Permanent, o.RetryAfter, o.Shutdown = result.Permanent, result.RetryAfter.Duration(), result.Shutdown
	}
}
