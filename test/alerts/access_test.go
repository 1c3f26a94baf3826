package alerts_test

import (
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

func TestRolesInIncidentsSilencesAndChannels(t *testing.T) {
	t.Parallel()
	s, _, _ := start(t)
	hook := newWebhook(t).serve(t, s, "ops", quick)
	s.Apply(`{app: shop, name: bad, handler: witness, params: {fail: {}}}`, `{app: other, name: x, handler: h, alerts: {enabled: false}}`)
	trigger(s, "bad")
	id := hook.awaitAlert(t, api.AlertOpened, api.RuleFailure, "bad").ID
	as := func(app string, role api.Role) *client.Client {
		token, err := s.Client.IssueToken(t.Context(), api.NewToken{Name: app + role.String(), Roles: api.Roles{{App: app, Role: role}}})
		require.NoError(t, err)
		c, err := client.New(client.Config{URL: s.URL, Token: token.Secret})
		require.NoError(t, err)
		t.Cleanup(c.Close)
		return c
	}
	stranger, viewer, operator := as("other", api.Editor), as("shop", api.Viewer), as("shop", api.Operator)

	silence, err := operator.Silence(t.Context(), api.SilenceRequest{App: "shop", For: job.Duration(time.Hour)})
	require.NoError(t, err)
	for c, refusal := range map[*client.Client]error{stranger: job.ErrNotFound, viewer: client.ErrForbidden} {
		_, err := c.Acknowledge(t.Context(), id)
		require.ErrorIs(t, err, refusal)
		require.ErrorIs(t, c.EndSilence(t.Context(), silence.ID), refusal)
	}
	seen, err := client.Collect(stranger.Incidents(t.Context(), api.IncidentFilter{}))
	require.NoError(t, err)
	for _, inc := range seen {
		assert.Equal(t, "other", inc.App)
	}
	channels, err := stranger.Channels(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []api.Channel{{ChannelSettings: api.ChannelSettings{Name: "ops", Kind: api.ChannelWebhook, Default: true}}}, channels)

	_, err = operator.Acknowledge(t.Context(), id)
	require.NoError(t, err)
	assert.Regexp(t, `shop/bad +failure +open, acknowledged by admin/\w+, silenced +1 .* failed as asked`, s.CLI("alert", "list", "shop"))
	assert.Regexp(t, `(?s)incident.acknowledge.*silence.create`, s.CLI("audit", "list"))
}

func TestTheObserverSeesNoChannel(t *testing.T) {
	t.Parallel()
	s := harness.StartScheduler(t, harness.SchedulerConfig{})
	js := s.Observe()
	var heard inbox[string]
	_, err := js.Conn().Subscribe("jetjob.>", func(msg *nats.Msg) { heard.add(string(msg.Data)) })
	require.NoError(t, err)
	require.NoError(t, js.Conn().Flush())

	newWebhook(t).serve(t, s, "ops", quick)
	heard.await(t, "the audit entry", func(message string) bool { return strings.Contains(message, "channel.set") })
	assert.NotContains(t, strings.Join(heard.all(), ""), password)
	_, err = js.Stream(t.Context(), subjects.JournalStream)
	require.NoError(t, err)
	_, err = js.Stream(t.Context(), subjects.AlertStream)
	require.Error(t, err)
}
