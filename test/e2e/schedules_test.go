package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/jetjob/jetjob/subjects/job"
)

func TestFixedDelayCountsFromTheEnd(t *testing.T) {
	s := embedded(t)
	s.worker("a")
	s.Apply(jobFile("poll", "schedule: {fixed_delay: 300ms}, overlap: allow, params: {sleep: 400ms}"))
	s.witness.AwaitStarted("poll", 2)
	s.crash()
	s.witness.AwaitEnded("poll", 4)
	runs, executions := s.settle("poll"), s.witness.All()
	for i, e := range executions[1:] {
		assert.Greater(t, e.Start.Sub(executions[i].End), 298*time.Millisecond)
	}
	requireAgreement(t, executions, runs...)
}

func TestTimesAndDelaysSurviveARestart(t *testing.T) {
	s := embedded(t)
	s.worker("a")
	s.Apply(jobFile("asked", "overlap: allow"), jobFile("hurried", "start_deadline: 500ms, workers: [absent]"))
	distant := s.runFrom("job", "trigger", "shop/asked", "--delay=24h").ID
	at := time.Now().Add(5 * time.Second).Truncate(time.Second).UTC()
	second := job.Duration(time.Second)
	s.Put(
		&job.Spec{App: app, Name: "at", Handler: "witness", Schedule: &job.Schedule{At: at}},
		&job.Spec{App: app, Name: "bounded", Handler: "witness", Schedule: &job.Schedule{Cron: "* * * * * ?", Start: at, End: at.Add(2 * time.Second), Jitter: second / 2}},
	)
	asked := time.Now().Truncate(time.Millisecond)
	delayed := s.Trigger(job.Trigger{App: app, Job: "asked", Delay: 3 * second})
	timed := s.Trigger(job.Trigger{App: app, Job: "asked", At: at})
	hurried := s.trigger("hurried")
	s.crash()

	assert.Equal(t, job.ReasonDeadline, s.ends(hurried, job.Missed).Reason.Code)
	s.ends(delayed, job.Succeeded)
	s.ends(timed, job.Succeeded)
	assert.GreaterOrEqual(t, s.witness.OfRun(delayed)[0].Start.Sub(asked), 3*time.Second)
	assert.GreaterOrEqual(t, s.witness.OfRun(timed)[0].Start, at)
	s.witness.AwaitEnded("bounded", 3)
	s.crash()

	s.waits(distant, job.ReasonNotDue)
	for name, due := range map[string][]time.Time{"at": {at}, "bounded": {at, at.Add(time.Second), at.Add(2 * time.Second)}} {
		assert.Zero(t, s.job(name).NextFire)
		runs := s.settle(name)
		assert.Equal(t, due, each(s.witness.Of(name), dueOf))
		requireAgreement(t, s.witness.Of(name), runs...)
	}
	assert.Empty(t, where(s.witness.All(), func(e execution) bool { return e.Start.Before(e.ScheduledAt) }))
}
