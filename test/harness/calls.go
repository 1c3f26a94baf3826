package harness

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

// CLI runs the jetjob command against the scheduler, requires success, and returns its standard output.
func (s *Scheduler) CLI(args ...string) string {
	s.t.Helper()
	return s.cli("", args...)
}

// Apply runs `jetjob apply` on a job file made of these YAML documents.
func (s *Scheduler) Apply(documents ...string) {
	s.t.Helper()
	s.cli(strings.Join(documents, "\n---\n"), "apply", "-f", "-")
}

func (s *Scheduler) cli(input string, args ...string) string {
	s.t.Helper()
	p := Process{binary: Binary(s.t, "jetjob"), Args: args, Env: []string{"JETJOB_URL=" + s.URL, "JETJOB_TOKEN=" + s.Token}}
	var stderr strings.Builder
	ctx, cancel := context.WithTimeout(context.Background(), Patience) // the context of t has ended by its cleanups
	defer cancel()
	cmd := p.command(ctx)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	output, err := cmd.Output()
	require.NoError(s.t, errors.Join(err, ctx.Err()), "%s: %s", &p, &stderr)
	return string(output)
}

// Put creates or edits jobs through the API.
func (s *Scheduler) Put(specs ...*job.Spec) {
	s.t.Helper()
	_, err := s.Client.Apply(s.t.Context(), api.Apply{Jobs: specs})
	require.NoError(s.t, err)
}

// Trigger makes a run and returns its id.
func (s *Scheduler) Trigger(trigger job.Trigger) int64 {
	s.t.Helper()
	run, err := s.Client.Trigger(s.t.Context(), trigger)
	require.NoError(s.t, err)
	return run.ID
}

// Run gets a run as it stands.
func (s *Scheduler) Run(id int64) *job.Run {
	s.t.Helper()
	run, err := s.Client.Run(s.t.Context(), id)
	require.NoError(s.t, err)
	return run
}

// AwaitEnd returns a run once it has ended.
func (s *Scheduler) AwaitEnd(id int64) *job.Run {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), Patience)
	defer cancel()
	run, err := s.Client.Await(ctx, id)
	if err != nil {
		run = s.Run(id)
		require.NoError(s.t, err, "run %d of %s is %s: %s", id, run.Ref(), run.Status, run.Reason)
	}
	return run
}

// Runs lists the runs that the filter selects, oldest first.
func (s *Scheduler) Runs(filter job.RunFilter) []*job.Run {
	s.t.Helper()
	runs, err := client.Collect(s.Client.Runs(s.t.Context(), filter))
	require.NoError(s.t, err)
	slices.Reverse(runs)
	return runs
}

// AwaitWorkers waits until the app's ready workers are exactly those of these names.
func (s *Scheduler) AwaitWorkers(app string, names ...string) {
	s.t.Helper()
	names = slices.Sorted(slices.Values(names))
	s.await("the ready workers to be ["+strings.Join(names, " ")+"]", func() bool {
		workers, err := s.Client.Workers(s.t.Context(), app)
		var ready []string
		for _, worker := range workers {
			if worker.State == job.WorkerReady {
				ready = append(ready, worker.Name)
			}
		}
		slices.Sort(ready)
		return err == nil && slices.Equal(ready, names)
	})
}
