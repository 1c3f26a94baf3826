package main

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const callers = 64

var singleCalls = workload{"calls", "one trigger for each HTTP call, from 64 clients", func(o *options) []scenario {
	return atSizes(o, "runs", []int{5000, 50_000}, measureCalls)
}}

func measureCalls(ctx context.Context, t *trial) ([]figure, error) {
	var started atomic.Int64
	if err := t.Work(ctx, func(int, time.Time) { started.Add(1) }); err != nil {
		return nil, err
	}
	took := make([]time.Duration, t.n)
	call := func(first int) error {
		own := *t.jetjob().nodes[0] // with a client, and so a connection, of its own
		if err := own.connect(); err != nil {
			return err
		}
		caller := &jetjobSystem{client: own.client}
		for i := first; i < t.n; i += callers {
			begin := time.Now()
			if err := caller.Submit(ctx, i); err != nil {
				return err
			}
			took[i] = time.Since(begin)
		}
		return nil
	}
	figures, err := t.timeRuns(ctx, t.n, &started, func() error {
		var g errgroup.Group
		for first := range callers {
			g.Go(func() error { return call(first) })
		}
		return g.Wait()
	})
	return append(figures, percentiles(took)...), err
}
