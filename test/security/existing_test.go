package security_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

func startNATS(t *testing.T, config string) *harness.NATS {
	server := harness.NewNATS(t, config)
	server.Start()
	harness.Await(t, "NATS to start", func() bool {
		require.True(t, server.Running())
		return strings.Contains(server.Output(), "Server is ready")
	})
	return server
}

func TestAStockServerRunsOnThePrintedAccounts(t *testing.T) {
	t.Parallel()
	keys := t.TempDir()
	printed := func(apps ...string) string {
		output, err := exec.Command(harness.Binary(t, "jetjob"), append([]string{"nats-config", "--keys=" + keys}, apps...)...).Output()
		require.NoError(t, err)
		return string(output)
	}
	config := printed("shop", "raw-2")
	require.Equal(t, config, printed("raw-2", "shop", "shop"), "keys are kept")
	require.NotRegexp(t, `SU[A-Z2-7]{56}`, config)
	server := startNATS(t, config)
	s := harness.StartScheduler(t, harness.SchedulerConfig{NATSURL: server.URL, Flags: []string{
		"--nats-nkey=" + filepath.Join(keys, "jetjob.scheduler.nk"), "--worker-gone-after=3s",
	}})
	workers := map[string]*harness.Process{}
	for _, app := range []string{"shop", "raw-2"} {
		workers[app] = harness.StartWorker(t, s.Access(app), "--allow=script", "--name=w", "--nats-nkey="+filepath.Join(keys, app+".nk"))
		s.AwaitWorkers(app, "w")
		greets(t, s, app)
	}
	readsItsParent(t, s, "shop")

	nkey := func(file string) nats.Option {
		option, err := nats.NkeyOptionFromSeed(filepath.Join(keys, file))
		require.NoError(t, err)
		return option
	}
	keepsToItself(t, s, "raw-2", "shop", dial(t, server.URL, nkey("raw-2.nk")), harness.Connect(t, server.URL, nkey("jetjob.scheduler.nk")))

	workers["raw-2"].Kill() // its heartbeat stays for 90 s, so only a ping can tell
	s.AwaitWorkers("raw-2")
}

func readsItsParent(t *testing.T, s *harness.Scheduler, app string) {
	t.Helper()
	s.Apply(
		fmt.Sprintf(`{app: %s, name: parent, script: {lang: shell, source: 'echo 4711 > $JETJOB_OUTPUT_FILE'}}`, app),
		fmt.Sprintf(`{app: %s, name: child, after: {jobs: [%[1]s/parent]}, script: {lang: shell, source: 'cat $JETJOB_PARENTS_FILE'}}`, app))
	s.Trigger(job.Trigger{App: app, Job: "parent"})
	var children []*job.Run
	harness.Await(t, "the child", func() bool {
		children = s.Runs(job.RunFilter{App: app, Job: "child"})
		return len(children) > 0
	})
	assert.Contains(t, logOf(t, s, s.AwaitEnd(children[0].ID).ID), `"output":4711`)
}

func TestTheUsualCredentialsOfAnExistingNATS(t *testing.T) {
	t.Parallel()
	const secret = "not-for-any-log"
	a, file := newAuthority(t), secretFile(t, secret)
	for name, kind := range map[string]struct {
		config string
		flags  []string
	}{
		"password": {"authorization {user: mei, password: " + secret + "}", []string{"--nats-user=mei", "--nats-password-file=" + file}},
		"token":    {"authorization {token: " + secret + "}", []string{"--nats-token-file=" + file}},
		"certificate": {
			fmt.Sprintf("tls {cert_file: %q, key_file: %q, ca_file: %q, verify: true, timeout: 30}", a.Cert, a.Key, a.CA),
			[]string{"--nats-ca=" + a.CA, "--nats-cert=" + a.Cert, "--nats-key=" + a.Key},
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := startNATS(t, kind.config)
			refuses(t, "connecting to NATS", "jetjob-scheduler", "--data=data", "--http=127.0.0.1:0", "--nats-url="+server.URL)
			s := harness.StartScheduler(t, harness.SchedulerConfig{NATSURL: server.URL, Flags: kind.flags})
			worker := harness.StartWorker(t, s.Access("shop"), append(kind.flags, "--allow=script")...)
			greets(t, s, "shop")
			assert.NotContains(t, s.Output()+worker.Output()+s.CLI("status", "-o", "json"), secret)
		})
	}
	output := refuses(t, "command line", "jetjob-worker", "--app=shop", "--allow=script", "--nats-url=nats://mei:"+secret+"@"+harness.Address(t))
	assert.NotContains(t, output, secret)
}
