package core

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// SchemaQuery asks what a job's parameters must fit.
type SchemaQuery struct {
	Job job.Ref `json:"job"`
	// Handler and Call are set for an edit. One that leaves the job's Call as it is gets no schemas.
	Handler string `json:"handler,omitempty"`
	Call    uint64 `json:"call,omitempty"`
}

// CallOf sums up what a job asks of its handler.
func CallOf(spec *job.Spec) uint64 {
	call := scramble(xxhash.Sum64String(spec.Handler), xxhash.Sum64(spec.Params))
	if spec.Schedule == nil && spec.After == nil {
		return ^call
	}
	return call
}

// SchemaAnswer has one of Jobs for each query, and each handler's schemas once.
type SchemaAnswer struct {
	Sets []job.ParamSchemas `json:"sets"`
	Jobs []SchemaUse        `json:"jobs"`
}

// SchemaUse answers one query.
type SchemaUse struct {
	Set int `json:"set,omitempty"`
	// Bare says that the job has no parameters of its own.
	Bare bool `json:"bare,omitempty"`
}

// Schemas tells what the live workers have published. A job that does not exist has no schemas.
func (l *Leader) Schemas(_ Millis, queries []SchemaQuery) (SchemaAnswer, error) {
	answer := SchemaAnswer{Sets: []job.ParamSchemas{{}}, Jobs: make([]SchemaUse, len(queries))}
	sets := map[[2]string]int{}
	for i, q := range queries {
		if j := l.state.jobNamed(q.Job); j != nil && q.Handler == "" {
			q.Handler, answer.Jobs[i].Bare = j.pattern().Handler, j.definition.Params == nil
		} else if j != nil && q.Call == CallOf(j.definition.Spec()) {
			continue
		}
		a, key := l.state.apps[q.Job.App], [2]string{q.Job.App, q.Handler}
		if a == nil || q.Handler == "" {
			continue
		}
		if sets[key] == 0 {
			sets[key] = len(answer.Sets)
			answer.Sets = append(answer.Sets, job.ParamSchemas{Handler: q.Handler, Schemas: a.schemasOf(q.Handler)})
		}
		answer.Jobs[i].Set = sets[key]
	}
	return answer, nil
}

// maxSchemas is how many ways of reading a handler's parameters are told apart. Past it, any will do.
const maxSchemas = 16

// schemasOf is nil if some live worker takes anything.
func (a *app) schemasOf(handler string) (schemas []json.RawMessage) {
	var beats []*subjects.Heartbeat
	for _, w := range a.workers {
		if w.beat != nil && !w.silent && !w.leaving && (slices.Contains(w.beat.Handlers, handler) || slices.Contains(w.beat.Handlers, job.AnyHandler)) {
			beats = append(beats, w.beat)
		}
	}
	slices.SortFunc(beats, func(x, y *subjects.Heartbeat) int {
		return cmp.Or(y.StartedAt.Compare(x.StartedAt), bytes.Compare(x.Schemas[handler], y.Schemas[handler]))
	})
	for _, beat := range beats {
		schema := beat.Schemas[handler]
		if !slices.ContainsFunc(schemas, func(known json.RawMessage) bool { return bytes.Equal(known, schema) }) {
			schemas = append(schemas, schema)
		}
		if schema == nil || len(schema) > subjects.MaxSchemaBytes || len(schemas) > maxSchemas {
			return nil
		}
	}
	return schemas
}
