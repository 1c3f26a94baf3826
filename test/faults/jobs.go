package faults

import (
	"fmt"
	"strconv"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/faults/judge"
	"github.com/jetjob/jetjob/test/harness/witness"
)

// edited is the job that is edited, paused and resumed all along.
const edited = "edited"

func every(d time.Duration) *job.Schedule { return &job.Schedule{Every: job.Duration(d)} }

func lasting(d time.Duration) []byte { return witness.Params{Sleep: job.Duration(d), Lines: 1}.JSON() }

// mixedJobs are the jobs of the load. Their retries outlast any run of bad luck.
func mixedJobs() []*job.Spec {
	const ms = time.Millisecond
	retry := &job.Retry{Count: 50}
	specs := []*job.Spec{
		{Name: "plain", Overlap: job.OverlapAllow, Retry: retry},
		{Name: "once", Overlap: job.OverlapAllow},
		{Name: "flaky", Overlap: job.OverlapAllow, Retry: &job.Retry{Count: 50, Delay: job.Duration(50 * ms), MaxDelay: job.Duration(200 * ms)}},
		{Name: "sharded", Overlap: job.OverlapAllow, Retry: retry, Shards: 4},
		{Name: "parent", Overlap: job.OverlapAllow, Retry: retry},
		{Name: "child", Overlap: job.OverlapAllow, Retry: retry, After: &job.After{Jobs: []string{"parent"}}},
		{Name: "serial", Overlap: job.OverlapQueue, Retry: retry, Priority: 1},

		{Name: "queue", Schedule: every(500 * ms), Overlap: job.OverlapQueue, Retry: retry, Params: lasting(100 * ms)},
		{Name: "skip", Schedule: every(200 * ms), Overlap: job.OverlapSkip, Misfire: job.MisfireSkip, Params: lasting(300 * ms)},
		{Name: "replace", Schedule: every(300 * ms), Overlap: job.OverlapReplace, Params: lasting(400 * ms)},
		{Name: "long", Schedule: every(time.Second), Overlap: job.OverlapSkip, Retry: retry, Params: lasting(2 * goneAfter)},
		{Name: edited, Schedule: every(200 * ms), Overlap: job.OverlapAllow},
	}
	for i := range 40 {
		spec := &job.Spec{
			Name: fmt.Sprint("cron-", i), Schedule: &job.Schedule{Cron: "* * * * * *"}, Misfire: job.MisfireAll,
			Overlap: job.OverlapAllow, Retry: retry, Params: lasting(time.Duration(i) * 10 * ms),
		}
		if i%2 == 0 {
			spec.Schedule, spec.Route = every(time.Second), job.RouteRoundRobin
		}
		specs = append(specs, spec)
	}
	for _, spec := range specs {
		if spec.App, spec.Handler = app, "witness"; spec.Schedule != nil {
			spec.Priority = 1
		}
	}
	return specs
}

// expectation is what the judge may ask of a job that was created at some time.
func expectation(spec *job.Spec, created time.Time) *judge.Job {
	j := &judge.Job{
		Shards: spec.Shards, Exclusive: spec.Overlap != job.OverlapAllow,
		Certain: spec.Retry != nil && (spec.Schedule == nil || spec.Misfire == job.MisfireAll),
	}
	if spec.After != nil {
		j.Parent = spec.After.Jobs[0]
	}
	if spec.Schedule != nil {
		j.Grid = &judge.Grid{Every: spec.Schedule.Every.Std(), From: created}
		if spec.Schedule.Cron != "" {
			j.Grid.Every = time.Second
		}
	}
	return j
}

// nthTrigger is mostly for a handler that returns at once. Enough take a while that a fault finds some under way.
func nthTrigger(n int) job.Trigger {
	name, params := "plain", witness.Params{Tag: strconv.Itoa(n)}
	switch {
	case n%1000 == 0:
		name, params.Sleep = "serial", job.Duration(10*time.Millisecond)
	case n%100 == 1:
		name, params.Fail = "flaky", &witness.Failure{Attempts: []int{1}}
	case n%100 == 2:
		name, params.Fail = "sharded", &witness.Failure{Attempts: []int{1}, Shards: []int{2}}
	case n%100 == 3:
		name, params.Lines = "parent", 3
	case n%10 == 4:
		name = "once"
	}
	if n%33 == 5 && params.Sleep == 0 {
		params.Sleep = job.Duration(200 * time.Millisecond)
	}
	return job.Trigger{App: app, Job: name, Params: params.JSON()}
}
