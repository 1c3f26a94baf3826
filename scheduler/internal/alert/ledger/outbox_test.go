package ledger

import (
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

var errDown = errors.New("down")

func TestAHundredThousandJobsFailingInAMinuteMakeAHandfulOfMessages(t *testing.T) {
	r := newRig(t)
	const jobs = 100_000
	for i := range jobs {
		r.ends(strconv.Itoa(i), job.Failed)
		if r.now = r.now.Add(time.Minute / jobs); i%400 == 0 {
			r.deliver()
		}
	}
	for range 600 {
		r.now = r.now.Add(time.Second)
		r.deliver()
	}
	told := 0
	for _, letter := range r.sent {
		told += letter.Message.Counts[api.AlertOpened]
		assert.Len(t, letter.Message.Alerts, maxListed)
	}
	assert.Equal(t, jobs, told)
	assert.Len(t, r.sent, 4)
}

func TestAReceiverThatWasAwayGetsOneLetterOfThePresent(t *testing.T) {
	r := newRig(t)
	r.channel(api.ChannelSettings{Name: "other", Kind: api.ChannelWebhook, Default: true})
	r.down["ops"] = errDown
	r.ends("stale", job.Failed)
	r.ends("lasting", job.Failed)
	r.expect(5*time.Second, "other: opened failure stale x1", "other: opened failure lasting x1")
	r.ends("stale", job.Succeeded)
	r.pass(25 * time.Hour)
	for range 5 {
		r.ends("lasting", job.Failed)
		r.ends("passing", job.Failed)
		r.pass(time.Hour)
		r.ends("passing", job.Succeeded)
		r.pass(time.Hour)
	}
	r.restart()
	channels, _ := r.Channels(r.now, struct{}{})
	assert.Equal(t, []string{"down", ""}, []string{channels[0].Problem, channels[1].Problem})
	deliveries, _ := r.Deliveries(r.now, struct{}{})
	assert.Equal(t, api.DeliveryFailing, deliveries[0].State)
	assert.InDelta(t, 35*time.Hour/longestRetry, deliveries[0].Attempts, 15)

	r.sent, r.down = nil, nil
	r.expect(time.Hour, "ops: opened failure lasting x6", "ops: recovered failure passing x5")
}

func TestALetterThatWasNeverAnsweredIsSentAgainUnderItsID(t *testing.T) {
	r := newRig(t)
	r.ends("a", job.Failed)
	r.now = r.now.Add(DefaultGroupWait)
	first := r.Letters(r.now)
	require.Len(t, first, 1)
	require.Empty(t, r.Letters(r.now.Add(time.Hour)), "one at a time")
	r.restart()
	r.pass(time.Minute)
	require.Len(t, r.sent, 1)
	assert.Equal(t, first[0].Message.ID, r.sent[0].Message.ID)
}

func TestARecoveryDuringTheOpeningLetterIsStillTold(t *testing.T) {
	r := newRig(t)
	r.ends("a", job.Failed)
	r.now = r.now.Add(DefaultGroupWait)
	letter := r.Letters(r.now)[0]
	r.ends("a", job.Succeeded)
	r.Outcome(r.now, letter, nil, 0)
	r.expect(time.Minute, "ops: recovered failure a x1")
}

func TestRetryAfterIsHeeded(t *testing.T) {
	r := newRig(t)
	r.ends("a", job.Failed)
	r.now = r.now.Add(DefaultGroupWait)
	assert.True(t, r.Outcome(r.now, r.Letters(r.now)[0], errDown, 10*time.Minute))
	r.expect(10*time.Minute - time.Second)
	r.expect(time.Second, "ops: opened failure a x1")
}

func TestAJobAddsOnlyTheAddressesThatAreAllowed(t *testing.T) {
	r := newRig(t)
	mail := func(allow ...string) {
		r.channel(api.ChannelSettings{Name: "m", Kind: api.ChannelEmail, Mail: &api.Mail{Server: "127.0.0.1:25", From: "j@example.com", Allow: allow}})
	}
	mail("@example.com")
	r.put(job.Spec{Name: "a", Alerts: &job.Alerts{Channels: []string{"typo"}, Email: []string{
		"a@EXAMPLE.com", "b@example.org", "c@notexample.com", "d%example.org@example.com",
	}}})
	r.ends("a", job.Failed)
	r.expect(time.Minute, "ma@EXAMPLE.com: opened failure a x1")
	var refused []string
	for _, d := range r.failing() {
		refused = append(refused, d.Channel+d.To)
	}
	assert.ElementsMatch(t, []string{"typo", "b@example.org", "c@notexample.com", "d%example.org@example.com"}, refused)

	mail("@example.com", "b@example.org")
	r.expect(time.Second, "mb@example.org: opened failure a x1")
}

func TestANewChannelHearsOfWhatIsOpenAndADeletedOneOfNothing(t *testing.T) {
	r := newRig(t)
	r.ends("a", job.Failed)
	r.expect(time.Minute, "ops: opened failure a x1")
	r.channel(api.ChannelSettings{Name: "new", Kind: api.ChannelSlack, Default: true})
	_, err := r.DeleteChannel(r.now, "ops")
	require.NoError(t, err)
	r.expect(time.Minute, "new: opened failure a x1")
	r.ends("a", job.Succeeded)
	r.expect(time.Minute, "new: recovered failure a x1")
	assert.Empty(t, r.failing())
}

func TestAPasswordDoesNotFollowAChannelToAnotherServer(t *testing.T) {
	r := newRig(t)
	set := func(server, secret string) error {
		_, err := r.SetChannel(r.now, api.ChannelSpec{Secret: secret, ChannelSettings: api.ChannelSettings{
			Name: "mail", Kind: api.ChannelEmail, Mail: &api.Mail{Server: server, Username: "u", From: "j@example.com", To: []string{"o@example.com"}},
		}})
		return err
	}
	require.NoError(t, set("127.0.0.1:25", "hunter2"))
	require.NoError(t, set("127.0.0.1:25", ""))
	require.ErrorIs(t, set("127.0.0.1:26", ""), job.ErrInvalid)
	assert.Equal(t, "hunter2", r.channels["mail"].Secret)
}

func TestEndedIncidentsAreForgotten(t *testing.T) {
	r := newRig(t)
	r.ends("a", job.Failed)
	r.ends("a", job.Succeeded)
	r.expect(keepFor+time.Hour, "ops: recovered failure a x1")
	r.restart()
	assert.Empty(t, r.incidents)
	assert.Empty(t, r.receivers)
}

func TestASuccessAllocatesNothing(t *testing.T) {
	r := newRig(t)
	facts := &subjects.Facts{Ended: []*job.Run{r.run("a", job.Succeeded)}}
	assert.Zero(t, testing.AllocsPerRun(10, func() { r.Digest(r.now, facts) }))
}
