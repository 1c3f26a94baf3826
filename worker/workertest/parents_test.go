package workertest_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/worker"
	"github.com/jetjob/jetjob/worker/workertest"
)

func TestAStepReadsItsParents(t *testing.T) {
	sum := worker.Func("sum", func(ctx context.Context, run *worker.Run[struct{}]) error {
		totals := map[string]int{}
		for _, parent := range run.Parents {
			for output, err := range worker.Outputs[int](ctx, run.Info, parent) {
				if err != nil {
					return err
				}
				totals[parent.Job] += output.Value
			}
		}
		return run.SetOutput(totals)
	})
	outcome, err := workertest.Run(t.Context(), sum, workertest.Attempt{Parents: []workertest.Parent{
		{Job: "a/x", Outputs: []any{1, nil, 2}}, {Job: "a/y", Outputs: []any{4}},
	}})
	require.NoError(t, err)
	require.JSONEq(t, `{"a/x":3,"a/y":4}`, string(outcome.Output))

	outcome, err = workertest.Run(t.Context(), sum, workertest.Attempt{Parents: []workertest.Parent{{Job: "a/x", Outputs: []any{1, "two"}}}})
	require.NoError(t, err)
	require.True(t, outcome.Permanent)
	require.Contains(t, outcome.Error, "the output of shard 1 does not fit")
}
