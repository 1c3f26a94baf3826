package httpapi_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler"
	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestAFlowAcrossApps(t *testing.T) {
	t.Parallel()
	s := start(t, scheduler.Config{})
	s.define(spec("shop/sell"), spec("vault/settle", "shop/sell"), spec("shop/report", "vault/settle"))
	own, onlooker, both := s.as(s.token("shop:operator")), s.as(s.token("shop:operator", "vault:viewer")), s.as(s.token("shop:operator", "vault:operator"))
	refused := func(act func(*client.Client) error) {
		t.Helper()
		require.ErrorIs(t, act(onlooker), client.ErrForbidden)
		require.ErrorIs(t, act(own), client.ErrForbidden)
		require.NotContains(t, act(own).Error(), "vault")
		require.NoError(t, act(both))
	}
	root := must(own.Trigger(s.ctx, job.Trigger{App: "shop", Job: "sell"}))(t).ID

	assert.Equal(t, []string{"vault/settle", "shop/report"}, must(onlooker.Flow(s.ctx, root))(t).Pending)
	assert.Empty(t, must(own.Job(s.ctx, job.Ref{App: "shop", Name: "sell"}))(t).Dependants)
	refused(func(c *client.Client) error { return errOf(c.CancelFlow(s.ctx, root)) })
	refused(func(c *client.Client) error { return errOf(c.ResumeFlow(s.ctx, root)) })
	again := must(own.Flow(s.ctx, root))(t).Steps[1].ID
	must(own.Cancel(s.ctx, again))(t)
	refused(func(c *client.Client) error { return errOf(c.Mark(s.ctx, again, "by hand", true)) })

	// The step of the other app has no worker.
	seen := must(own.Flow(s.ctx, root))(t)
	assert.Equal(t, job.Waiting, seen.Status)
	assert.Equal(t, []api.Edge{}, seen.Edges)
	for _, run := range append(seen.Steps, seen.Earlier...) {
		assert.Equal(t, "shop", run.App)
	}
	s.work("vault", succeed)
	s.work("shop", succeed)
	assert.Equal(t, job.Succeeded, must(own.AwaitFlow(s.ctx, root))(t).Status)
	assert.Len(t, must(onlooker.Flow(s.ctx, root))(t).Steps, 3)
}
