package service

import (
	"context"
	"encoding/json"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/subjects/params"
)

// contract is what a job's parameters must fit: any of the schemas, if there are some.
type contract struct {
	schemas []*params.Schema
	bare    bool // the job has no parameters of its own
	expires time.Time
}

// check gives the objection of the newest worker.
func (c contract) check(value []byte) (first error) {
	for _, schema := range c.schemas {
		err := schema.Check(value)
		if err == nil {
			return nil
		}
		if first == nil {
			first = err
		}
	}
	return first
}

func (c contract) checkTrigger(t *job.Trigger) error {
	if len(t.Params) == 0 && !c.bare {
		return nil
	}
	return c.check(t.Params)
}

// contractLife is how long triggers are let through by what the leader last said. None is refused by that.
const contractLife = time.Second

type contracts struct {
	ofJobs *lru.Cache[job.Ref, contract]
	parsed *lru.Cache[string, *params.Schema]
}

func newContracts() contracts {
	ofJobs, _ := lru.New[job.Ref, contract](16 << 10) // fails only for a size below one
	parsed, _ := lru.New[string, *params.Schema](256)
	return contracts{ofJobs, parsed}
}

func (s *Service) askContracts(ctx context.Context, queries []core.SchemaQuery) ([]contract, error) {
	if len(queries) == 0 {
		return nil, nil
	}
	expires := time.Now().Add(contractLife)
	answer, err := engine.Schemas.Do(ctx, s.cfg.Engine, queries)
	if err != nil {
		return nil, err
	}
	sets := make([][]*params.Schema, len(answer.Sets))
	for i, set := range answer.Sets {
		for _, text := range set.Schemas {
			schema, known := s.contracts.parsed.Get(string(text))
			if !known {
				schema = params.Parse(text)
				s.contracts.parsed.Add(string(text), schema)
			}
			sets[i] = append(sets[i], schema)
		}
	}
	found := make([]contract, len(answer.Jobs))
	for i, use := range answer.Jobs {
		found[i] = contract{sets[use.Set], use.Bare, expires}
	}
	return found, nil
}

// checkTriggerParams asks the leader only about the jobs that it has no recent word of, or would refuse.
func (s *Service) checkTriggerParams(ctx context.Context, triggers []job.Trigger, now time.Time) error {
	var (
		queries  []core.SchemaQuery
		places   = map[job.Ref]int{}
		doubtful []int
		last     job.Ref
		known    contract
	)
	for i := range triggers {
		t := &triggers[i]
		if ref := (job.Ref{App: t.App, Name: t.Job}); ref != last {
			last = ref
			known, _ = s.contracts.ofJobs.Peek(ref)
		}
		if now.Before(known.expires) && known.checkTrigger(t) == nil {
			continue
		}
		if _, asked := places[last]; !asked {
			places[last], queries = len(queries), append(queries, core.SchemaQuery{Job: last})
		}
		doubtful = append(doubtful, i)
	}
	fresh, err := s.askContracts(ctx, queries)
	if err != nil {
		return err
	}
	for i, q := range queries {
		s.contracts.ofJobs.Add(q.Job, fresh[i])
	}
	for _, i := range doubtful {
		t := &triggers[i]
		if err := fresh[places[job.Ref{App: t.App, Name: t.Job}]].checkTrigger(t); err != nil {
			return &job.ItemError{Index: i, Err: err}
		}
	}
	return nil
}

// checkJobParams lets through the parameters that a job already has, so that they block no other edit.
func (s *Service) checkJobParams(ctx context.Context, specs []*job.Spec, now time.Time) error {
	n := len(specs)
	queries, indexes, values := make([]core.SchemaQuery, 0, n), make([]int, 0, n), make([][]byte, 0, n)
	for i, spec := range specs {
		if value, matters := core.ParamsToCheck(spec, subjects.At(now)); matters {
			queries = append(queries, core.SchemaQuery{Job: spec.Ref(), Handler: spec.Handler, Call: core.CallOf(spec)})
			indexes, values = append(indexes, i), append(values, value)
		}
	}
	found, err := s.askContracts(ctx, queries)
	for i, c := range found {
		if err := c.check(values[i]); err != nil {
			return &job.ItemError{Index: indexes[i], Err: err}
		}
	}
	return err
}

// ParamSchemas tells which parameters the live workers take for a job.
func (s *Service) ParamSchemas(ctx context.Context, who Principal, ref job.Ref) (job.ParamSchemas, error) {
	if _, err := s.Job(ctx, who, ref); err != nil {
		return job.ParamSchemas{}, err
	}
	answer, err := engine.Schemas.Do(ctx, s.cfg.Engine, []core.SchemaQuery{{Job: ref}})
	if err != nil {
		return job.ParamSchemas{}, err
	}
	set := answer.Sets[answer.Jobs[0].Set]
	set.Schemas = append([]json.RawMessage{}, set.Schemas...)
	return set, nil
}
