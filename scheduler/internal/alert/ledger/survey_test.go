package ledger

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/jetjob/jetjob/subjects/job"
)

func TestOnlyJobsThatCanBreakARuleAreSurveyed(t *testing.T) {
	r := newRig(t)
	timed := &job.Alerts{NoSuccessFor: duration(time.Hour)}
	r.put(job.Spec{Name: "timed", Alerts: timed})
	r.ends("failing", job.Failed)
	r.ends("plain", job.Succeeded)
	surveyed := func(want ...int64) {
		t.Helper()
		r.pass(time.Second)
		assert.ElementsMatch(t, want, r.Jobs())
	}
	surveyed(1, 2)

	r.app.Alerts, r.app.Revision = timed, 1
	surveyed(1, 2, 3)
	r.restart()
	surveyed(1, 2, 3)

	r.app.Alerts, r.app.Revision = nil, 2
	surveyed(1, 2)
}

func TestTimeAloneCallsForASurveyOnlyWhenSomethingFallsDue(t *testing.T) {
	r := newRig(t)
	r.put(job.Spec{Name: "timed", Alerts: &job.Alerts{NoSuccessFor: duration(time.Hour)}})
	r.expect(10*time.Hour, "ops: opened no_success_for timed x1", "ops: reminder no_success_for timed x1", "ops: reminder no_success_for timed x1")
	assert.Equal(t, 4, r.surveys)
	assert.True(t, r.NextTick().After(r.now))
}
