package security_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

func observe(t *testing.T, s *harness.Scheduler) jetstream.JetStream {
	var file map[string]string
	content, err := os.ReadFile(filepath.Join(s.Data, "nats-observer.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(content, &file))
	options := []nats.Option{nats.Token(file["token"]), nats.CustomInboxPrefix(file["inbox_prefix"])}
	if file["ca"] != "" {
		options = append(options, nats.RootCAs(file["ca"]))
	}
	return harness.Connect(t, file["url"], options...)
}

func isRefused(t *testing.T, url, token string) {
	t.Helper()
	_, err := nats.Connect(url, nats.Token(token), nats.Timeout(harness.Patience))
	require.ErrorIs(t, err, nats.ErrAuthorization)
}

func TestAFreshInstallationIsClosed(t *testing.T) {
	t.Parallel()
	s, second := harness.StartScheduler(t, harness.SchedulerConfig{}), harness.StartScheduler(t, harness.SchedulerConfig{})
	access, foreign := s.Access("shop"), second.Access("shop")
	secrets := []string{foreign.Token, second.Token, observe(t, second).Conn().Opts.Token, s.Token, access.Token + "A"}
	for _, token := range append(secrets, "") {
		isRefused(t, s.NATSURL, token)
	}
	stranger := harness.StartWorker(t, harness.Access{URL: s.NATSURL, App: "shop", Token: foreign.Token}, "--allow=script", "--name=stranger")
	harness.Await(t, "the worker to say why", func() bool { return strings.Contains(stranger.Output(), "refuses the worker's credential") })
	// This comes early, as the stranger keeps trying and earns another warning each minute.
	harness.Await(t, "a warning", func() bool { return strings.Contains(s.Output(), "authentication error") })
	assert.Equal(t, 1, strings.Count(s.Output(), "authentication error"), "warnings, after several refusals")

	harness.StartWorker(t, access, "--allow=command", "--name=careful")
	s.AwaitWorkers("shop", "careful")
	s.Apply(`{app: shop, name: script, script: {lang: shell, source: "true"}}`, `{app: shop, name: command, command: ["true"]}`)
	script := s.Trigger(job.Trigger{App: "shop", Job: "script"})
	require.Equal(t, job.Succeeded, s.AwaitEnd(s.Trigger(job.Trigger{App: "shop", Job: "command"})).Status)
	require.Equal(t, job.Waiting, s.Run(script).Status)
	harness.StartWorker(t, access, "--allow=script")
	require.Equal(t, job.Succeeded, s.AwaitEnd(script).Status)

	for _, secret := range secrets {
		assert.NotContains(t, s.Output()+stranger.Output(), secret)
	}
}

func TestAppsOnOneServer(t *testing.T) {
	t.Parallel()
	appsAreApart(t, harness.StartScheduler(t, harness.SchedulerConfig{}))
}

func TestAppsInACluster(t *testing.T) {
	t.Parallel()
	appsAreApart(t, harness.StartCluster(t, harness.SchedulerConfig{}).Nodes...)
}

func appsAreApart(t *testing.T, nodes ...*harness.Scheduler) {
	s, last := nodes[0], nodes[len(nodes)-1]
	harness.StartWorker(t, s.Access("shop"), "--allow=script")
	greets(t, s, "shop")
	readsItsParent(t, s, "shop")
	old, next := s.Access("raw"), s.Access("raw")
	kept := dial(t, last.NATSURL, nats.Token(next.Token))
	keepsToItself(t, s, "raw", "shop", kept, observe(t, s))

	var revoked []*nats.Conn
	for _, node := range nodes {
		conn, err := nats.Connect(node.NATSURL, nats.Token(old.Token), nats.NoReconnect(), nats.Timeout(harness.Patience))
		require.NoError(t, err)
		revoked = append(revoked, conn)
	}
	require.NoError(t, s.Client.RevokeWorkerToken(t.Context(), "raw", strings.Split(old.Token, "_")[1]))
	for i, node := range nodes {
		harness.Await(t, "the revoked worker to be disconnected", revoked[i].IsClosed)
		isRefused(t, node.NATSURL, old.Token)
	}
	require.NoError(t, kept.Flush())
	assert.Zero(t, kept.Stats().Reconnects, "the app's other token")

	outlastsAFlood(t, s, "raw", "shop", kept)
}

func TestTwoEmptyMembersCannotOutvoteTheOneWithData(t *testing.T) {
	t.Parallel()
	c := harness.StartCluster(t, harness.SchedulerConfig{})
	survivor, second := c.Nodes[0], c.Nodes[1]
	survivor.Apply(`{app: shop, name: precious, handler: h}`)
	for _, node := range c.Nodes {
		node.Kill()
	}
	for i := 1; i < len(c.Nodes); i++ {
		c.Enlist(i, harness.NewScheduler(t, harness.SchedulerConfig{}))
		c.Nodes[i].Process.Start()
	}
	survivor.Process.Start()
	harness.Await(t, "a refusal", func() bool { return strings.Contains(survivor.Output(), "could outvote this one") })

	c.Nodes[1].Kill()
	c.Nodes[2].Kill()
	second.Start()
	survivor.AwaitReady()
	assert.Contains(t, survivor.CLI("job", "list"), "precious")
}
