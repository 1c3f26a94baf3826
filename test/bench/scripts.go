package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

var scripts = workload{"scripts", "an empty shell script on jetjob-worker", func(o *options) []scenario {
	return atSizes(o, "runs", []int{200, 2000}, measureScripts)
}}

// scriptSystem counts the worker, and the shells that it has waited for, among the servers.
type scriptSystem struct {
	*jetjobSystem
	worker *process
}

func (s *scriptSystem) Servers() []*process { return append(s.jetjobSystem.Servers(), s.worker) }

func measureScripts(ctx context.Context, t *trial) ([]figure, error) {
	const singles = 50
	j, script := t.jetjob(), noopJob(benchApp, noop)
	script.Handler, script.Script = "", &job.Script{Lang: job.LangShell, Source: "exit 0\n"}
	if err := j.apply(ctx, script); err != nil {
		return nil, err
	}
	credential, err := j.client.WorkerToken(ctx, benchApp)
	if err != nil {
		return nil, err
	}
	worker := &process{
		name: "worker", argv: []string{t.worker, "--nats-url", j.natsURL, "--app", benchApp, "--allow", "script"},
		env: []string{"JETJOB_WORKER_TOKEN=" + credential.Token, "PATH=" + os.Getenv("PATH"), "TMPDIR=" + t.folder},
	}
	t.system = &scriptSystem{j, worker}
	if err := worker.launch(t.folder); err != nil {
		return nil, err
	}
	if err := j.awaitWorkers(ctx, benchApp, 1); err != nil {
		return nil, err
	}
	figures, err := t.timeRuns(ctx, t.n, nil, func() error { return t.SubmitMany(ctx, t.n, time.Time{}) })
	if err != nil {
		return nil, err
	}
	took := make([]time.Duration, singles)
	for i := range took {
		run, err := j.client.Trigger(ctx, job.Trigger{App: benchApp, Job: noop})
		if err == nil {
			run, err = j.client.Await(ctx, run.ID)
		}
		if err != nil {
			return nil, err
		}
		if run.Status != job.Succeeded {
			return nil, fmt.Errorf("a script ended as %s", run.Status)
		}
		took[i] = run.EndedAt.Sub(run.CreatedAt)
	}
	return append(figures, percentiles(took)...), nil
}
