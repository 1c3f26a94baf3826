package cluster_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
	"github.com/jetjob/jetjob/test/harness/witness"
)

func awaitNotReady(t *testing.T, node *harness.Scheduler, reason string) {
	t.Helper()
	harness.Await(t, "/readyz to say: "+reason, func() bool {
		status, body := get(t, node.URL+"/readyz")
		return status == http.StatusServiceUnavailable && strings.Contains(body, reason)
	})
}

func refuses(t *testing.T, p *harness.Process, reason string) {
	t.Helper()
	p.Start()
	require.NotZero(t, p.Wait())
	require.Contains(t, p.Output(), reason)
}

func TestOneSchedulerGrowsIntoThreeAndADeadOneIsReplaced(t *testing.T) {
	t.Parallel()
	config := harness.SchedulerConfig{Flags: append(slices.Clone(patient), "--checkpoint-bytes=2KiB")}
	single := harness.StartScheduler(t, config)
	s := site{t, harness.NewCluster(t, config), harness.NewWitness(t)}
	s.witness.StartWorker(single.Access(app), "--name=a")
	single.Apply(everySecond("tick", ""), `{app: shop, name: talk, handler: witness}`)
	talk := single.AwaitEnd(single.Trigger(job.Trigger{App: app, Job: "talk", Params: witness.Params{Lines: 3}.JSON()}))
	s.awaitFire("tick")
	keepsEverything := func(node *harness.Scheduler) {
		lines, err := client.Collect(node.Client.Logs(t.Context(), talk.ID, api.LogQuery{}))
		require.NoError(t, err)
		require.Len(t, lines, 3)
		assert.Equal(t, "line 3", lines[2].Text)
		assert.Equal(t, job.Succeeded, node.Run(talk.ID).Status)
	}

	// The empty two come first, and must not start a cluster of their own.
	s.Nodes[1].Process.Start()
	awaitNotReady(t, s.Nodes[1], "1 of 3 members up")
	status, _ := get(t, s.Nodes[1].URL+"/healthz")
	assert.Equal(t, http.StatusOK, status)
	s.Nodes[2].Process.Start()
	awaitNotReady(t, s.Nodes[1], "2 of 3 members up")
	single.Stop()
	alone := slices.Clone(single.Args)
	s.Enlist(0, single)
	s.Start()
	s.awaitFire("tick") // by the worker of before, with its token of before
	keepsEverything(s.Nodes[2])

	single.Kill()
	harness.Await(t, "the status to show a replica as offline", func() bool {
		status, err := s.Nodes[1].Client.Status(t.Context())
		return err == nil && slices.ContainsFunc(status.Replicas, func(r api.Replica) bool { return r.State == "offline" })
	})
	single.Args = alone
	refuses(t, single.Process, "belongs to a cluster")
	s.Enlist(0, harness.NewScheduler(t, config))
	s.Start()
	revoked, err := client.New(client.Config{URL: s.Nodes[2].URL, Token: single.Token})
	require.NoError(t, err)
	defer revoked.Close()
	harness.Await(t, "the dead member's admin token to be revoked", func() bool {
		_, err := revoked.Apps(t.Context())
		return errors.Is(err, client.ErrUnauthorized)
	})

	// Only if the new member is a full one can the cluster lose another.
	s.Nodes[1].Stop()
	s.awaitFire("tick")
	keepsEverything(s.Nodes[0])
	s.Start()
	s.audit("tick")
}

// One of the three leads the cluster's metadata when it dies, and one the journal. Their successors have never heard from them.
func TestEveryMemberIsReplacedInTurn(t *testing.T) {
	t.Parallel()
	config := harness.SchedulerConfig{Flags: patient}
	c := harness.StartCluster(t, config)
	c.Nodes[0].Apply(`{app: shop, name: kept, handler: witness}`)
	for i, dead := range c.Nodes {
		last, err := dead.Client.Status(t.Context())
		require.NoError(t, err)
		dead.Kill()
		stateOfDead := func() string {
			status, _ := c.Others(dead)[0].Client.Status(t.Context())
			if at := slices.IndexFunc(status.Replicas, func(r api.Replica) bool { return r.Server == last.Node }); at >= 0 {
				return status.Replicas[at].State
			}
			return ""
		}
		assert.NotContains(t, []string{"current", "leader"}, stateOfDead(), "a member counts only on its own word")
		harness.Await(t, "the dead member to be offline", func() bool { return stateOfDead() == "offline" })
		c.Enlist(i, harness.NewScheduler(t, config))
		c.Start() // the next dies the moment that the status calls this one current
	}
	_, err := c.Nodes[0].Client.Job(t.Context(), job.Ref{App: app, Name: "kept"})
	require.NoError(t, err)
}

func TestAMemberWithAnotherSecretStaysOut(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.SchedulerConfig{})
	c.Nodes[1].Env = []string{"JETJOB_CLUSTER_SECRET=not the secret of the others"}
	for _, node := range c.Nodes {
		node.Process.Start()
	}
	harness.Await(t, "a warning", func() bool { return strings.Contains(c.Nodes[1].Output(), "same secret") })
	awaitNotReady(t, c.Nodes[0], "2 of 3 members up")
	awaitNotReady(t, c.Nodes[1], "1 of 3 members up")
	c.Nodes[1].Stop()
	c.Nodes[1].Env = nil
	refuses(t, c.Nodes[1].Process, "JETJOB_CLUSTER_SECRET")
}

func TestASecondSchedulerOnOneDataFolderRefuses(t *testing.T) {
	t.Parallel()
	first, second := harness.StartScheduler(t, harness.SchedulerConfig{}), harness.NewScheduler(t, harness.SchedulerConfig{})
	second.Args = append(second.Args, "--data="+first.Data)
	refuses(t, second.Process, "another scheduler is using the data folder")
	first.AwaitReady()
}
