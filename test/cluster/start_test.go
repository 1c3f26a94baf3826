package cluster_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/test/harness"
)

func TestASchedulerWaitsForAnExistingNATSThatIsAway(t *testing.T) {
	t.Parallel()
	type outage func(*harness.NATS, *harness.Proxy) (url string, end func())
	for name, begin := range map[string]outage{
		"down": func(n *harness.NATS, _ *harness.Proxy) (string, func()) {
			n.Kill()
			return n.URL, n.Start
		},
		"frozen": func(n *harness.NATS, _ *harness.Proxy) (string, func()) {
			n.Freeze()
			return n.URL, n.Thaw
		},
		"cut off": func(_ *harness.NATS, p *harness.Proxy) (string, func()) {
			p.Cut()
			return p.URL, p.Mend
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := harness.StartNATS(t)
			url, end := begin(n, harness.StartProxy(t, n.URL))
			s := harness.NewScheduler(t, harness.SchedulerConfig{NATSURL: url})
			s.Process.Start()
			harness.Await(t, "the scheduler to say that it waits", func() bool {
				require.True(t, s.Running(), "the scheduler gave up")
				return strings.Contains(s.Output(), "waiting for NATS at "+url)
			})
			end()
			s.AwaitReady()
		})
	}
}
