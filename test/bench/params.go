package main

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

var largeParams = workload{"params", "runs with 64 KiB of parameters", func(o *options) []scenario {
	return atSizes(o, "runs", []int{300, 3000}, measureParams)
}}

func measureParams(ctx context.Context, t *trial) ([]figure, error) {
	var started atomic.Int64
	if err := t.Work(ctx, func(int, time.Time) { started.Add(1) }); err != nil {
		return nil, err
	}
	large := json.RawMessage(`{"pad":"` + strings.Repeat("x", job.MaxParamsBytes-len(`{"pad":""}`)) + `"}`)
	triggers := slices.Repeat([]job.Trigger{{App: benchApp, Job: noop, Params: large}}, t.n)
	return t.timeRuns(ctx, t.n, &started, func() error {
		for batch := range slices.Chunk(triggers, 50) {
			if _, err := t.jetjob().client.TriggerMany(ctx, batch); err != nil {
				return err
			}
		}
		return nil
	})
}
