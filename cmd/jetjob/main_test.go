//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"jetjob": main}) }

// TestCommands gives each script a `jetjob dev` of its own: a real scheduler, NATS and worker.
func TestCommands(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("TZ", "UTC")
			env.Setenv("GORACE", "atexit_sleep_ms=0") // or each command would idle for a second under -race
			d := startDev(t, "--no-samples")
			env.Defer(func() { d.stop(t) })
			env.Vars = append(env.Vars, d.exports...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// remember NAME keeps the id of the run that standard output holds as its one JSON value.
			"remember": func(ts *testscript.TestScript, _ bool, args []string) {
				var run job.Run
				ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &run))
				ts.Setenv(args[0], number(run.ID))
			},
			// capture NAME REGEXP keeps the first match in standard output.
			"capture": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv(args[0], regexp.MustCompile(args[1]).FindString(ts.ReadFile("stdout")))
			},
			// isjson checks that standard output is one JSON value.
			"isjson": func(ts *testscript.TestScript, _ bool, _ []string) {
				ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), new(json.RawMessage)))
			},
		},
	})
}

func TestDevFiresItsSamplesAndLeavesNothing(t *testing.T) {
	t.Parallel()
	d := startDev(t)
	d.await(t, "demo/hello     succeeded")
	d.stop(t)
	left, err := filepath.Glob(filepath.Join(d.temp, "jetjob-*"))
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestABusyDefaultPortGivesWayToAFreeOne(t *testing.T) {
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer busy.Close()
	require.Equal(t, "127.0.0.1:0", loopback(nil, busy.Addr().String()))
	require.Equal(t, "127.0.0.1:9", loopback(new(uint16(9)), busy.Addr().String()))
}

type devProcess struct {
	cmd     *exec.Cmd
	out     *bufio.Reader
	temp    string
	exports []string
}

func startDev(t *testing.T, args ...string) *devProcess {
	d := &devProcess{temp: t.TempDir()}
	d.cmd = exec.CommandContext(t.Context(), "jetjob", append([]string{"dev", "--port=0", "--nats-port=0", "--log-level=warn"}, args...)...)
	d.cmd.Env, d.cmd.Stderr = append(os.Environ(), "TMPDIR="+d.temp), os.Stderr
	out, err := d.cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, d.cmd.Start())
	d.out = bufio.NewReader(out)
	d.exports = []string{d.await(t, "export "), d.await(t, "export ")}
	return d
}

// await reads up to a line that has text, and returns the rest of that line.
func (d *devProcess) await(t *testing.T, text string) string {
	for {
		line, err := d.out.ReadString('\n')
		require.NoError(t, err, "dev ended before it printed %q", text)
		if _, rest, found := strings.Cut(line, text); found {
			return strings.TrimSpace(rest)
		}
	}
}

func (d *devProcess) stop(t *testing.T) {
	require.NoError(t, d.cmd.Process.Signal(syscall.SIGTERM))
	_, _ = io.Copy(io.Discard, d.out)
	require.NoError(t, d.cmd.Wait())
}
