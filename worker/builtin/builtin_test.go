package builtin_test

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
	"github.com/jetjob/jetjob/worker/builtin"
	"github.com/jetjob/jetjob/worker/workertest"
)

// run runs an attempt on the handler for its action, and skips the test if this machine has no interpreter for it.
func run(ctx context.Context, t *testing.T, config builtin.Config, attempt workertest.Attempt) workertest.Outcome {
	t.Helper()
	config.Allow = []builtin.Kind{builtin.Script, builtin.Command}
	if attempt.Action.HTTP != nil {
		config.Allow = []builtin.Kind{builtin.HTTP}
	}
	handlers, err := builtin.Handlers(config)
	require.NoError(t, err)
	spec := job.Spec{Script: attempt.Action.Script, Command: attempt.Action.Command, HTTP: attempt.Action.HTTP}
	i := slices.IndexFunc(handlers, func(h worker.Handler) bool { return h.Name() == spec.HandlerName() })
	if i < 0 {
		t.Skip("no interpreter for", spec.HandlerName())
	}
	outcome, err := workertest.Run(ctx, handlers[i], attempt)
	require.NoError(t, err)
	return outcome
}

func shell(source string, secrets ...string) *subjects.Action {
	return &subjects.Action{Script: &job.Script{Lang: job.LangShell, Source: source}, Secrets: secrets}
}

func TestOnlyWhatIsAllowedIsOffered(t *testing.T) {
	handlers, err := builtin.Handlers(builtin.Config{})
	require.NoError(t, err)
	require.Empty(t, handlers)

	handlers, err = builtin.Handlers(builtin.Config{Allow: []builtin.Kind{builtin.Command, builtin.Command}})
	require.NoError(t, err)
	require.Len(t, handlers, 1)
	require.Equal(t, job.CommandHandler, handlers[0].Name())
}

func TestABadConfigNamesItsMend(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for want, config := range map[string]builtin.Config{
		"script, command and http": {Allow: []builtin.Kind{"scripts"}},
		"--allow-host":             {Allow: []builtin.Kind{builtin.HTTP}},
		"no scheme or path":        {Allow: []builtin.Kind{builtin.HTTP}, AllowHosts: []string{"https://example.com/"}},
		"no interpreter":           {Allow: []builtin.Kind{builtin.Script}},
		"not a directory":          {WorkDir: "builtin.go"},
	} {
		_, err := builtin.Handlers(config)
		require.ErrorContains(t, err, want)
	}
}
