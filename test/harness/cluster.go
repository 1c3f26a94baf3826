package harness

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
)

// Cluster is three schedulers, on their own embedded NATS cluster or on an existing NATS.
type Cluster struct {
	Nodes []*Scheduler

	t      T
	config SchedulerConfig
	routes []string
}

// StartCluster starts three schedulers and waits until each is ready.
func StartCluster(t T, config SchedulerConfig) *Cluster {
	t.Helper()
	c := NewCluster(t, config)
	c.Start()
	return c
}

// NewCluster prepares three schedulers and does not start them.
func NewCluster(t T, config SchedulerConfig) *Cluster {
	t.Helper()
	c := &Cluster{t: t, config: config, routes: []string{Address(t), Address(t), Address(t)}}
	for i := range c.routes {
		c.Nodes = append(c.Nodes, NewScheduler(t, config))
		c.Enlist(i, c.Nodes[i])
	}
	return c
}

// Enlist puts a scheduler that is not running in the place of member i, and gives it the cluster's flags.
func (c *Cluster) Enlist(i int, s *Scheduler) {
	if c.Nodes[i] = s; c.config.NATSURL == "" {
		s.Args = append(s.Args, "--cluster-listen="+c.routes[i], "--cluster-peers="+strings.Join(c.routes, ","))
		s.Env = append(s.Env, "JETJOB_CLUSTER_SECRET=the secret of a test cluster")
	}
}

// Start starts the schedulers that are not running, and waits until the cluster is whole.
func (c *Cluster) Start() {
	c.t.Helper()
	for _, node := range c.Nodes {
		if !node.Running() {
			node.Process.Start()
		}
	}
	c.AwaitWhole()
}

// AwaitWhole waits until every scheduler is ready and every replica is current.
func (c *Cluster) AwaitWhole() {
	c.t.Helper()
	for _, node := range c.Nodes {
		node.AwaitReady()
	}
	var status api.Status
	defer func() {
		if c.t.Failed() {
			c.t.Logf("the last status: ready %t, replicas %+v", status.Ready, status.Replicas)
		}
	}()
	Await(c.t, "every replica to be current", func() bool {
		status = c.status(c.Nodes[0])
		return status.Ready && (len(status.Replicas) == len(c.Nodes) || c.config.NATSURL != "") &&
			!slices.ContainsFunc(status.Replicas, func(r api.Replica) bool { return r.State != "leader" && r.State != "current" })
	})
}

// Leader waits until one of the given schedulers, or else of all that are running, leads and is ready.
func (c *Cluster) Leader(among ...*Scheduler) (leader *Scheduler) {
	c.t.Helper()
	if len(among) == 0 {
		among = c.Nodes
	}
	Await(c.t, "a leader", func() bool {
		return slices.ContainsFunc(among, func(node *Scheduler) bool {
			leader = node
			status := c.status(node)
			return status.Leading && status.Ready
		})
	})
	return leader
}

// Others lists all schedulers but one.
func (c *Cluster) Others(than *Scheduler) []*Scheduler {
	return slices.DeleteFunc(slices.Clone(c.Nodes), func(node *Scheduler) bool { return node == than })
}

// status is zero if the scheduler does not answer.
func (c *Cluster) status(node *Scheduler) (status api.Status) {
	if node.Running() && node.Client != nil {
		ctx, cancel := context.WithTimeout(c.t.Context(), 3*time.Second)
		defer cancel()
		status, _ = node.Client.Status(ctx)
	}
	return status
}

// Client fails over between the schedulers, with the first one's admin token.
func (c *Cluster) Client() *client.Client {
	c.t.Helper()
	var urls []string
	for _, node := range c.Nodes {
		urls = append(urls, node.URL)
	}
	all, err := client.New(client.Config{URL: strings.Join(urls, ","), Token: c.Nodes[0].Token})
	require.NoError(c.t, err)
	c.t.Cleanup(all.Close)
	return all
}
