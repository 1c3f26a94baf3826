package httpapi

import (
	"context"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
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
	linesRoute(s, op, func(ctx context.Context, x *exchange, p *logParams) (lineSource[job.LogLine], error) {
		return s.service.OpenLog(ctx, x.who, p.Run, p.query())
	})
}
