package worker_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

func TestNewRefusesWrongDeclarations(t *testing.T) {
	type params struct {
		Count int `json:"count"`
	}
	for want, spec := range map[string]job.Spec{
		`two jobs are declared as "work"`:  {},
		"leave out App and Handler":        {Name: "j", App: "other"},
		`declared job "j": shards`:         {Name: "j", Shards: -1},
		"params.count: the handler takes ": {Name: "j", Params: json.RawMessage(`{"count":"3"}`)},
	} {
		work := worker.Func("work", func(context.Context, *worker.Run[params]) error { return nil }, worker.Declare(job.Spec{}), worker.Declare(spec))
		_, err := worker.New(worker.Config{App: "shop"}, work)
		assert.ErrorContains(t, err, want)
	}
}
