package httpapi

import (
	"bytes"
	"context"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/service"
	"github.com/jetjob/jetjob/subjects/job"
)

const (
	linesType = "application/x-ndjson"
	// writeTimeout frees what a reader holds who has stopped reading. It can resume.
	writeTimeout = 5 * time.Minute
)

type logParams struct {
	RunPath
	Shard       int   `query:"shard" default:"-1" minimum:"-1" doc:"From 0. Left out, every shard."`
	Attempt     int   `query:"attempt" doc:"An attempt's number, from 1. Left out, every attempt."`
	Follow      bool  `query:"follow" doc:"Goes on until the run has ended."`
	FromAttempt int64 `query:"from_attempt" doc:"To resume: the attempt of the last line read."`
	FromLine    int64 `query:"from_line" doc:"To resume: the line of the last line read, plus one."`
}

func (p *logParams) query() api.LogQuery {
	q := api.LogQuery{Attempt: p.Attempt, Follow: p.Follow, From: api.LogPosition{Attempt: p.FromAttempt, Line: p.FromLine}}
	if p.Shard >= 0 {
		q.Shard = &p.Shard
	}
	return q
}

func (s *server) logRoute() {
	op := operation("runs", "read-log", "GET /runs/{run}/logs", "Read or follow a run's log")
	op.Responses = map[string]*huma.Response{
		"200": {
			Description: `One JSON object a line. If the log breaks off, the last is {"problem": ...}.`,
			Content:     s.content(linesType, reflect.TypeFor[job.LogLine]()),
		},
		"default": {Description: "Error", Content: s.content(problemType, reflect.TypeFor[problem]())},
	}
	huma.Register(s.api, op, func(ctx context.Context, p *logParams) (*huma.StreamResponse, error) {
		x := exchangeOf(ctx)
		log, err := s.service.OpenLog(ctx, x.who, p.Run, p.query())
		if err != nil {
			return nil, (*problem)(s.problemOf(op.OperationID, err))
		}
		return &huma.StreamResponse{Body: func(huma.Context) {
			if err := stream(ctx, x.w, log); err != nil {
				_ = writeJSON(x.w, api.LogFailure{Problem: s.problemOf(op.OperationID, err)}) // it can always be encoded
			}
		}}, nil
	})
}

func stream(ctx context.Context, w http.ResponseWriter, log *service.RunLog) error {
	w.Header().Set("Content-Type", linesType)
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds lines back
	control := http.NewResponseController(w)
	var text bytes.Buffer
	send := func(lines []job.LogLine) error {
		text.Reset()
		for i := range lines {
			if err := writeJSON(&text, &lines[i]); err != nil {
				return err
			}
		}
		_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))
		defer control.SetWriteDeadline(time.Time{}) //nolint:errcheck // only a recorder has no deadlines
		if _, err := text.WriteTo(w); err != nil || control.Flush() != nil {
			return context.Canceled // the reader has gone
		}
		return nil
	}
	if err := send(nil); err != nil {
		return err
	}
	return log.Read(ctx, send)
}
