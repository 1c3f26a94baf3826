package cluster_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

func TestAJoinReadsItsParentAfterAChangeOfLeader(t *testing.T) {
	onEitherNATS(t, func(s site) {
		leader := s.Leader()
		survivor := s.Others(leader)[0]
		access := survivor.Access(app)
		survivor.Apply(
			`{app: shop, name: list, handler: witness, params: {output: [1, 2, 3]}}`,
			`{app: shop, name: each, handler: witness, params: {output: 7}, after: {jobs: [list], fan_out: true}}`,
			`{app: shop, name: join, after: {jobs: [each]}, script: {lang: shell, source: 'grep -c :7} "$JETJOB_PARENTS_FILE" > "$JETJOB_OUTPUT_FILE"'}}`,
		)
		root := survivor.Trigger(job.Trigger{App: app, Job: "list"})
		harness.Await(s, "the join to wait for a worker", func() bool { return len(survivor.Runs(job.RunFilter{Flow: root})) == 3 })
		leader.Kill()
		harness.StartWorker(s, access, "--allow=script")

		ctx, cancel := context.WithTimeout(s.Context(), harness.Patience)
		defer cancel()
		flow, err := survivor.Client.AwaitFlow(ctx, root)
		require.NoError(s, err)
		require.Equal(s, job.Succeeded, flow.Status)
		require.Equal(s, "3", string(survivor.Run(flow.Steps[2].ID).Attempts[0].Output))
	})
}
