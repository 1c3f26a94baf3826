//go:build unix

package builtin_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
	"github.com/jetjob/jetjob/worker/builtin"
	"github.com/jetjob/jetjob/worker/workertest"
)

func TestEveryLanguageGetsItsArgumentsAndGivesItsExitCode(t *testing.T) {
	const param = `--it's "$(账单)" ; *`
	for lang, source := range map[job.Lang]string{
		job.LangShell:      "echo \"é $1|$2|$3\"\nexit 3\n",
		job.LangPython:     "import sys\nprint('é', '|'.join(sys.argv[1:]))\nsys.exit(3)\n",
		job.LangNode:       "console.log('é', process.argv.slice(2).join('|'))\nprocess.exitCode = 3\n",
		job.LangPHP:        "<?php\necho 'é ', implode('|', array_slice($argv, 1)), \"\\n\";\nexit(3);\n",
		job.LangPowerShell: "param($p, $i, $n)\n\"é $p|$i|$n\"\nexit 3\n",
	} {
		t.Run(string(lang), func(t *testing.T) {
			t.Parallel()
			savedOnWindows := "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n")
			got := run(t.Context(), t, builtin.Config{}, workertest.Attempt{
				Action: &subjects.Action{Script: &job.Script{Lang: lang, Source: savedOnWindows}},
				Params: param, Shard: worker.Shard{Index: 1, Total: 4},
			})
			require.Equal(t, "exit status 3", got.Error)
			require.Equal(t, "é "+param+"|1|4\n", got.Text("stdout"))
		})
	}
}

func TestAScriptSeesItsRunAndNoneOfTheWorkersSettings(t *testing.T) {
	t.Setenv("JETJOB_WORKER_TOKEN", "private")
	t.Setenv("JETJOB_SECRET_UNNAMED", "private")
	t.Setenv("ORDINARY", "inherited")
	got := run(t.Context(), t, builtin.Config{}, workertest.Attempt{
		Action: shell("env"), App: "billing", Job: "settle", Run: 42, Number: 2,
		ScheduledAt: time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC), Params: json.RawMessage(`{"a":1}`), Input: "from the parent",
	})
	env := got.Text("stdout")
	require.Subset(t, strings.Split(env, "\n"), []string{
		"ORDINARY=inherited", "JETJOB_RUN_ID=42", "JETJOB_JOB=billing/settle", "JETJOB_SCHEDULED_AT=2030-01-02T03:04:05Z",
		"JETJOB_ATTEMPT=2", "JETJOB_SHARD_INDEX=0", "JETJOB_SHARD_TOTAL=1", `JETJOB_PARAMS={"a":1}`, "JETJOB_INPUT=from the parent",
	})
	require.Regexp(t, `JETJOB_IDEMPOTENCY_KEY=\S`, env)
	require.Regexp(t, `JETJOB_FENCE=[1-9]`, env)
	require.False(t, strings.Contains(env, "=private")) //nolint:testifylint // a failure must not print the environment
}

func TestScriptFilesArePrivateAndRemoved(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	got := run(t.Context(), t, builtin.Config{}, workertest.Attempt{Action: shell(`ls -ld "${0%/*}" "$0" | cut -c1-10`)})
	require.Equal(t, "drwx------\n-rw-------\n", got.Text("stdout"))
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestOutputsProgressAndFailures(t *testing.T) {
	for source, want := range map[string]workertest.Outcome{
		`echo '{"rows": 3}' >$JETJOB_OUTPUT_FILE`: {Output: []byte(`{"rows":3}`)},
		`echo all done >$JETJOB_OUTPUT_FILE`:      {Output: []byte(`"all done"`)},
		`echo ::progress 3/10 copying rows`:       {Progress: job.Progress{Done: 3, Total: 10, Message: "copying rows"}},
		`echo ::progress 3rd step`:                {Progress: job.Progress{Message: "3rd step"}},
		`seq 12 >&2; exit 7`:                      {Error: "exit status 7: 3\n4\n5\n6\n7\n8\n9\n10\n11\n12"},
		`printf unended >&2; kill -KILL $$`:       {Error: "signal: killed: unended"},
		`seq 99999 >$JETJOB_OUTPUT_FILE`: {
			Error: "the program succeeded, but its JETJOB_OUTPUT_FILE cannot be used: it is over the limit of 64 KiB", Permanent: true,
		},
	} {
		got := run(t.Context(), t, builtin.Config{}, workertest.Attempt{Action: shell(source)})
		require.Empty(t, got.Text("stdout"), source)
		got.Status, got.Lines = "", nil
		require.Equal(t, want, got, source)
	}
}

func TestACommandsArgumentsMeetNoShell(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "show"), []byte("#!/bin/sh\nprintf '[%s]' \"$@\" *"), 0o700))
	got := run(t.Context(), t, builtin.Config{WorkDir: dir}, workertest.Attempt{
		Action: &subjects.Action{Command: []string{"./show", "$HOME; *", ""}}, Params: "unused",
	})
	require.Equal(t, "[$HOME; *][][show]\n", got.Text("stdout"))

	got = run(t.Context(), t, builtin.Config{}, workertest.Attempt{Action: &subjects.Action{Command: []string{"no-such-program"}}})
	require.Contains(t, got.Error, `"no-such-program": executable file not found`)
}

func TestCancelAndTimeoutAreToldApartAndKeepTheLog(t *testing.T) {
	config := builtin.Config{KillGrace: 50 * time.Millisecond}
	stubborn := shell(`trap "" TERM; echo begun; sleep 600`)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	got := run(ctx, t, config, workertest.Attempt{Action: stubborn, OnLine: func(subjects.LogLine) { cancel() }})
	require.Equal(t, job.Cancelled, got.Status)
	require.Equal(t, "begun\n", got.Text("stdout"))

	got = run(t.Context(), t, config, workertest.Attempt{Action: stubborn, Timeout: 100 * time.Millisecond})
	require.Equal(t, job.TimedOut, got.Status)
}

func TestSecretsReachAScriptAndAreNeverReported(t *testing.T) {
	t.Setenv("JETJOB_SECRET_PASSWORD", `s3"cret`)
	config := builtin.Config{SecretsDir: t.TempDir()}
	require.NoError(t, os.WriteFile(filepath.Join(config.SecretsDir, "KEY"), []byte("\ufefffirst-line\nsecond-line\r\n"), 0o600))
	got := run(t.Context(), t, config, workertest.Attempt{Action: shell(`
		echo "${#PASSWORD} ${#KEY} $PASSWORD $KEY"
		echo "::progress $PASSWORD"
		printf '%s' '{"k": ["\u00733\"cret", 12345678901234567890]}' >$JETJOB_OUTPUT_FILE
		echo "refused $PASSWORD" >&2; exit 1`, "PASSWORD", "KEY")})
	require.Equal(t, "7 22 *** ***\n***\n", got.Text("stdout"))
	require.Equal(t, "refused ***\n", got.Text("stderr"))
	require.Equal(t, "exit status 1: refused ***", got.Error)
	require.Equal(t, "***", got.Progress.Message)
	require.Equal(t, `{"k":["***",12345678901234567890]}`, string(got.Output)) //nolint:testifylint // JSONEq would round the number

	got = run(t.Context(), t, config, workertest.Attempt{Action: shell("echo ran", "ABSENT")})
	require.Contains(t, got.Error, "set JETJOB_SECRET_ABSENT")
	require.Empty(t, got.Lines)
}
