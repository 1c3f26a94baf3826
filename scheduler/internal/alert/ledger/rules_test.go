package ledger

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestThreeHundredFailuresOpenOnceAndRecoverOnce(t *testing.T) {
	r := newRig(t)
	for i := range 300 {
		r.ends("tick", job.Failed)
		if r.pass(time.Second); i%100 == 50 {
			r.restart()
		}
	}
	r.expect(0, "ops: opened failure tick x3")
	r.ends("tick", job.Succeeded)
	r.expect(5*time.Second, "ops: recovered failure tick x300")
	r.expect(24 * time.Hour)
}

func TestOnlyFailuresAndMissesAlert(t *testing.T) {
	r := newRig(t)
	for _, status := range job.Statuses[2:] {
		r.ends(string(status), status)
	}
	r.expect(time.Minute,
		"ops: opened failure failed x1", "ops: opened failure timed_out x1", "ops: opened failure lost x1", "ops: opened missed missed x1")
	require.Len(t, r.deliveries, 1)
}

func TestRemindersNeedNewsAndStopAtAnAcknowledgement(t *testing.T) {
	r := newRig(t)
	r.ends("a", job.Failed)
	r.expect(9*time.Hour, "ops: opened failure a x1")
	r.ends("a", job.Failed)
	r.expect(time.Minute, "ops: reminder failure a x2")
	r.ends("a", job.Failed)
	r.expect(3 * time.Hour)
	r.expect(2*time.Hour, "ops: reminder failure a x3")

	_, err := r.Acknowledge(r.now, Acknowledgement{ID: 1, By: "mei"})
	require.NoError(t, err)
	r.restart()
	r.ends("a", job.Failed)
	r.expect(9 * time.Hour)
	r.ends("a", job.Succeeded)
	r.expect(time.Minute, "ops: recovered failure a x4")
	_, err = r.Acknowledge(r.now, Acknowledgement{ID: 1, By: "mei"})
	require.ErrorIs(t, err, job.ErrConflict)
}

func TestAFlappingJobKeepsOneIncident(t *testing.T) {
	r := newRig(t)
	for range 30 {
		r.ends("a", job.Failed)
		r.pass(time.Minute)
		r.ends("a", job.Succeeded)
		r.pass(time.Minute)
	}
	r.expect(0, "ops: opened failure a x1", "ops: recovered failure a x1", "ops: opened failure a x2")
	r.expect(flapWindow, "ops: recovered failure a x30")
	require.Len(t, r.incidents, 1)
}

func TestALateSuccessMendsOnlyItsOwnLoss(t *testing.T) {
	r := newRig(t)
	first, second := r.ends("a", job.Lost), r.ends("a", job.Lost)
	r.expect(time.Minute, "ops: opened failure a x2")
	first.Status, second.Status = job.Succeeded, job.Succeeded
	r.Digest(r.now, &subjects.Facts{Amended: []*job.Run{first}})
	r.expect(time.Minute)
	r.Digest(r.now, &subjects.Facts{Amended: []*job.Run{second}})
	r.expect(time.Minute, "ops: recovered failure a x2")
}

func TestAGapAlertsWhileItGrowsAndIsCountedOnce(t *testing.T) {
	r := newRig(t)
	gap := r.run("a", job.Missed)
	gap.Gap = &job.Gap{Count: 5}
	r.sightings["a"] = core.Sighting{Gap: gap}
	r.expect(time.Minute, "ops: opened missed a x5")
	r.restart()
	gap.Gap = &job.Gap{Count: 8}
	r.Digest(r.now, &subjects.Facts{Ended: []*job.Run{gap}})
	r.ends("a", job.Succeeded)
	r.expect(time.Minute, "ops: recovered missed a x8") // though the stale sighting keeps coming
}

func TestAnAppWithoutWorkers(t *testing.T) {
	r := newRig(t)
	r.app.LiveWorkers = 0
	r.expect(25 * time.Second)
	r.app.LiveWorkers = 1
	r.expect(time.Minute)
	r.app.LiveWorkers = 0
	r.expect(time.Minute, "ops: opened no_workers  x1")
	r.restart()
	r.expect(5*time.Hour, "ops: reminder no_workers  x1")
	r.app.LiveWorkers = 1
	r.expect(time.Minute, "ops: recovered no_workers  x1")
	r.app.LiveWorkers, r.app.Jobs = 0, 0
	r.expect(time.Hour)
}

func TestRunningLongerThan(t *testing.T) {
	r := newRig(t)
	r.put(job.Spec{Name: "a", Alerts: &job.Alerts{RunningLongerThan: duration(10 * time.Minute)}})
	r.sightings["a"] = core.Sighting{Longest: &job.Run{ID: 7, StartedAt: r.now}}
	r.expect(10 * time.Minute)
	r.expect(time.Hour, "ops: opened running_longer_than a x1")
	delete(r.sightings, "a")
	r.expect(time.Minute, "ops: recovered running_longer_than a x1")
}

func TestNoSuccessForCountsThroughRestartsButNotPauses(t *testing.T) {
	r := newRig(t)
	r.put(job.Spec{Name: "a", Alerts: &job.Alerts{NoSuccessFor: duration(time.Hour)}})
	r.expect(50 * time.Minute)
	r.ends("a", job.Succeeded)
	r.expect(50 * time.Minute)
	r.restart()
	r.expect(11*time.Minute, "ops: opened no_success_for a x1")
	r.sightings["a"] = core.Sighting{Paused: true}
	r.expect(9*time.Hour, "ops: closed no_success_for a x1")
	delete(r.sightings, "a")
	r.expect(59 * time.Minute)
	r.expect(2*time.Minute, "ops: opened no_success_for a x1")
	r.ends("a", job.Succeeded)
	r.expect(time.Minute, "ops: recovered no_success_for a x1")
}

func TestSucceedByFollowsTheJobsZoneAndDays(t *testing.T) {
	r := newRig(t) // at 20:00 on a Monday in Shanghai
	r.put(job.Spec{Name: "a", Schedule: &job.Schedule{Cron: "0 2 * * TUE-THU", Zone: "Asia/Shanghai"}, Alerts: &job.Alerts{SucceedBy: "05:00"}})
	r.expect(6 * time.Hour)
	r.ends("a", job.Succeeded) // Tuesday, 02:00
	r.expect(26*time.Hour + 59*time.Minute)
	r.restart()
	r.expect(2*time.Minute, "ops: opened succeed_by a x1") // Wednesday, 05:01
	r.ends("a", job.Succeeded)
	r.expect(time.Minute, "ops: recovered succeed_by a x1")
	r.expect(24*time.Hour, "ops: opened succeed_by a x1") // making up for Wednesday did not count for Thursday
	r.ends("a", job.Succeeded)
	r.expect(4*24*time.Hour, "ops: recovered succeed_by a x1") // and from Friday to Monday it is not due
}

func TestSucceedByWithoutACronIsDaily(t *testing.T) {
	r := newRig(t)
	r.put(job.Spec{Name: "a", Alerts: &job.Alerts{SucceedBy: "13:00"}})
	r.expect(24 * time.Hour) // what came before the rule is not known
	r.expect(2*time.Hour, "ops: opened succeed_by a x1")
	r.ends("a", job.Succeeded)
	r.expect(time.Minute, "ops: recovered succeed_by a x1")
	r.expect(24*time.Hour, "ops: opened succeed_by a x1")
}

func TestAJobOverridesItsApp(t *testing.T) {
	r := newRig(t)
	r.channel(api.ChannelSettings{Name: "team", Kind: api.ChannelWebhook})
	r.app.Revision, r.app.Alerts = 1, &job.Alerts{Channels: []string{"team"}, Missed: new(false)}
	r.pass(time.Second)
	r.put(job.Spec{Name: "own", Alerts: &job.Alerts{Channels: []string{"ops"}, Missed: new(true), Failure: new(false)}})
	r.put(job.Spec{Name: "off", Alerts: &job.Alerts{Enabled: new(false)}})
	for _, name := range []string{"plain", "own", "off"} {
		r.ends(name, job.Failed)
		r.ends(name, job.Missed)
	}
	r.expect(time.Minute, "team: opened failure plain x1", "ops: opened missed own x1")

	r.put(job.Spec{Name: "own"})
	r.Digest(r.now, &subjects.Facts{Deleted: []int64{r.revisions["plain"].UID}})
	r.expect(time.Minute, "team: closed failure plain x1", "ops: closed missed own x1")
}

func TestASilenceHoldsAlertsBackUntilItExpires(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"lasting", "passing"} {
		_, err := r.AddSilence(r.now, api.Silence{App: "shop", Job: name, Until: r.now.Add(time.Hour)})
		require.NoError(t, err)
		r.ends(name, job.Failed)
	}
	r.ends("other", job.Failed)
	r.restart()
	r.ends("passing", job.Succeeded)
	r.expect(59*time.Minute, "ops: opened failure other x1")
	r.expect(2*time.Minute, "ops: opened failure lasting x1")
	r.restart()
	require.Empty(t, r.silences)
}
