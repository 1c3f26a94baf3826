package alerts_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

func start(t *testing.T, flags ...string) (*harness.Scheduler, *harness.Witness, *harness.Process) {
	s := harness.StartScheduler(t, harness.SchedulerConfig{Flags: flags})
	w := harness.NewWitness(t)
	worker := w.StartWorker(s.Access("shop"), "--name", "a")
	s.AwaitWorkers("shop", "a")
	return s, w, worker
}

func trigger(s *harness.Scheduler, name string) int64 {
	return s.Trigger(job.Trigger{App: "shop", Job: name})
}

func incidents(t *testing.T, s *harness.Scheduler) []api.Incident {
	all, err := client.Collect(s.Client.Incidents(t.Context(), api.IncidentFilter{All: true}))
	require.NoError(t, err)
	return all
}

func awaitDelivery(t *testing.T, s *harness.Scheduler, what string, matches func(api.Delivery) bool) {
	t.Helper()
	harness.Await(t, what, func() bool {
		all, _ := s.Client.Deliveries(t.Context())
		return slices.ContainsFunc(all, matches)
	})
}

func TestAJobThatKeepsFailingOpensOnceAndRecoversOnce(t *testing.T) {
	t.Parallel()
	s, w, _ := start(t, "--public-url=https://jobs.example.com")
	hook := newWebhook(t).serve(t, s, "ops", quick)
	newWebhook(t).serve(t, s, "hanging", quick).hang.Store(true)
	s.Apply(
		`{app: shop, name: tick, handler: witness, owner: payments, schedule: {every: 100ms, zone: Asia/Shanghai}, retry: {count: 2}, params: {fail: {until: mended}}}`,
		`{app: shop, name: flaky, handler: witness, retry: {count: 2}, params: {fail: {attempts: [1]}}}`)
	require.Equal(t, job.Succeeded, s.AwaitEnd(trigger(s, "flaky")).Status)

	opened := hook.awaitAlert(t, api.AlertOpened, api.RuleFailure, "tick")
	assert.Equal(t, "failed as asked", opened.Reason.Message)
	assert.Equal(t, fmt.Sprint("https://jobs.example.com/runs/", opened.Run), opened.Link)
	assert.Equal(t, "payments Asia/Shanghai", opened.Owner+" "+opened.Zone)
	assert.Len(t, s.Run(opened.Run).Attempts, 3)

	w.AwaitEnded("tick", 90)
	w.Open("mended")
	recovered := hook.awaitAlert(t, api.AlertRecovered, api.RuleFailure, "tick")
	assert.Len(t, s.Runs(job.RunFilter{App: "shop", Statuses: []job.Status{job.Failed}}), int(recovered.Count))
	assert.Len(t, hook.all(), 2)
	assert.Len(t, incidents(t, s), 1)
}

func TestALostRunAndAnEnormousErrorByMail(t *testing.T) {
	t.Parallel()
	s, w, worker := start(t, "--worker-gone-after=2s")
	server := newMailServer(t)
	_, err := s.Client.SetChannel(t.Context(), api.ChannelSpec{Secret: password, ChannelSettings: api.ChannelSettings{
		Name: "mail", Kind: api.ChannelEmail, Default: true, Language: "zh", GroupWait: quick,
		Mail: &api.Mail{
			Server: server.address, Security: "none", Username: "jetjob", From: "jetjob@example.com",
			To: []string{"nobody@example.com", "ops@example.com"}, Allow: []string{"@example.com"},
		},
	}})
	require.NoError(t, err)
	s.Apply(
		`{app: shop, name: huge, handler: witness, retry: {count: 1}, params: {fail: {bytes: 5000000}}, alerts: {email: [mei@example.com, eve@example.org]}}`,
		`{app: shop, name: long, handler: witness, retry: {count: 1, on_lost: false}, params: {gate: never}}`)

	huge := trigger(s, "huge")
	got := server.await(t, "the job's own recipient", func(l letter) bool { return l.to == "mei@example.com" })
	assert.Equal(t, "[jetjob] shop/huge 运行失败", got.subject)
	assert.Contains(t, got.contentType, "text/plain")
	assert.Contains(t, got.text, `错误：failed as asked"quoted" \back\ <script>&amp; 🙂`)
	assert.Contains(t, got.text, fmt.Sprint(s.URL, "/runs/", huge))
	assert.True(t, utf8.ValidString(got.text) && len(got.text) < 2000 && !strings.ContainsAny(got.text, "\x00\x1b"), "%q", got.text)
	server.await(t, "the channel's recipient", func(l letter) bool { return l.to == "ops@example.com" })
	for to, why := range map[string]string{"eve@example.org": "no e-mail channel allows", "nobody@example.com": "no such mailbox"} {
		awaitDelivery(t, s, why, func(d api.Delivery) bool {
			return d.To == to && d.State == api.DeliveryFailing && strings.Contains(d.Error, why)
		})
	}

	long := trigger(s, "long")
	w.AwaitStarted("long", 1)
	worker.Kill()
	worker.Start()
	got = server.await(t, "word of the lost run", func(l letter) bool { return strings.Contains(l.subject, "shop/long") })
	assert.Equal(t, "ops@example.com [jetjob] shop/long 运行丢失", got.to+" "+got.subject)
	assert.Contains(t, got.text, "执行器 a 已失联")
	assert.Equal(t, job.Lost, s.Run(long).Status)
	assert.Len(t, w.Of("long"), 1)
	assert.Len(t, server.all(), 3)
}

func testMail(t *testing.T, s *harness.Scheduler, server, security, secret string) error {
	_, err := s.Client.SetChannel(t.Context(), api.ChannelSpec{Secret: secret, ChannelSettings: api.ChannelSettings{
		Name: "mail", Kind: api.ChannelEmail,
		Mail: &api.Mail{Server: server, Security: security, Username: "jetjob", From: "jetjob@example.com", To: []string{"ops@example.com"}},
	}})
	require.NoError(t, err)
	_, err = s.Client.TestChannel(t.Context(), "mail")
	return err
}

func TestMailIsNotSentInTheClearUnlessAskedFor(t *testing.T) {
	t.Parallel()
	s, server := harness.StartScheduler(t, harness.SchedulerConfig{}), newMailServer(t)
	test := func(security, secret string) error { return testMail(t, s, server.address, security, secret) }
	require.ErrorContains(t, test("", password), "STARTTLS")
	require.ErrorContains(t, test("tls", password), "TLS")
	require.ErrorContains(t, test("none", "wrong"), "535")
	require.Empty(t, server.all())
	require.NoError(t, test("none", password))
	assert.Equal(t, "[jetjob] Test of channel mail", server.all()[0].subject)
}

func TestWhatNeverRanAndWhatRunsOn(t *testing.T) {
	t.Parallel()
	s, w, _ := start(t, "--misfire-after=1s")
	hook := newWebhook(t).serve(t, s, "ops", job.Duration(20*time.Millisecond))
	s.Apply(
		`{app: idle, name: tick, handler: witness, schedule: {every: 200ms}}`,
		`{app: shop, name: slow, handler: witness, params: {gate: done}, alerts: {running_longer_than: 1s, no_success_for: 2s}}`)
	slow := trigger(s, "slow")
	hook.awaitAlert(t, api.AlertOpened, api.RuleNoWorkers, "")
	hook.awaitAlert(t, api.AlertOpened, api.RuleMissed, "tick")
	assert.Equal(t, slow, hook.awaitAlert(t, api.AlertOpened, api.RuleRunningLongerThan, "slow").Run)
	hook.awaitAlert(t, api.AlertOpened, api.RuleNoSuccessFor, "slow")

	w.StartWorker(s.Access("idle"))
	w.Open("done")
	hook.awaitAlert(t, api.AlertRecovered, api.RuleNoWorkers, "")
	hook.awaitAlert(t, api.AlertRecovered, api.RuleRunningLongerThan, "slow")
	assert.Equal(t, job.Succeeded, s.Run(slow).Status)
}

func TestADeliveryOutlivesACrashAndShowsNoSecret(t *testing.T) {
	t.Parallel()
	s, _, _ := start(t)
	hook := newWebhook(t).serve(t, s, "ops", quick)
	hook.refuse.Store(true)
	s.Apply(`{app: shop, name: bad, handler: witness, params: {fail: {}}}`)
	run := trigger(s, "bad")
	awaitDelivery(t, s, "a failing delivery", func(d api.Delivery) bool { return strings.Contains(d.Error, "502") })
	_, err := s.Client.TestChannel(t.Context(), "ops")
	require.ErrorContains(t, err, "502")
	shown := fmt.Sprint(err, s.CLI("channel", "list", "-o", "json"), s.CLI("alert", "deliveries", "-o", "json"),
		s.CLI("audit", "list", "-o", "json"), s.CLI("export"), s.Output())
	assert.Contains(t, shown, "channel.set")
	assert.Contains(t, shown, "cannot deliver an alert")
	assert.NotContains(t, shown, urlToken)
	assert.NotContains(t, shown, password)

	s.Kill()
	hook.refuse.Store(false)
	s.Start()
	assert.Equal(t, run, hook.awaitAlert(t, api.AlertOpened, api.RuleFailure, "bad").Run)
}

func TestALeaderKilledBetweenFailureAndDeliveryStillAlerts(t *testing.T) {
	t.Parallel()
	c := harness.StartCluster(t, harness.SchedulerConfig{})
	leader := c.Leader()
	other := c.Others(leader)[0]
	harness.NewWitness(t).StartWorker(other.Access("shop"))
	// Nothing is delivered, and so nothing need be saved, until the wait is shortened.
	hook := newWebhook(t).serve(t, other, "ops", job.Duration(10*time.Minute))
	other.Apply(`{app: shop, name: bad, handler: witness, params: {fail: {}}}`)
	other.AwaitEnd(trigger(other, "bad"))
	harness.Await(t, "the incident", func() bool { return len(incidents(t, other)) == 1 })
	other.CLI("alert", "silence", "shop", "--for=1ms") // which saves the first failure
	other.AwaitEnd(trigger(other, "bad"))
	last := other.AwaitEnd(trigger(other, "bad"))
	leader.Kill()
	require.Zero(t, hook.calls.Load())

	harness.Await(t, "a new leader to take the change", func() bool {
		_, err := other.Client.SetChannel(t.Context(), api.ChannelSpec{
			ChannelSettings: api.ChannelSettings{Name: "ops", Kind: api.ChannelWebhook, Default: true, GroupWait: quick},
		})
		return err == nil
	})
	alert := hook.awaitAlert(t, api.AlertOpened, api.RuleFailure, "bad")
	assert.Equal(t, []int64{last.ID, 3}, []int64{alert.Run, alert.Count})
}
