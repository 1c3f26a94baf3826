package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"
)

// Process is a program that can be stopped and started again. It is not for concurrent use.
// It never outlives its T. A data race or a crash in it fails that, and its output is shown on failure.
type Process struct {
	// Args and Env may be changed before a start. Env is added to the caller's, less any JETJOB_ variable.
	Args, Env []string
	// Dir is its own folder and its working directory.
	Dir string

	t       T
	binary  string
	logFile string
	cmd     *exec.Cmd
	exited  chan struct{}
}

// NewProcess prepares one of the programs that [Binary] knows, and does not start it.
func NewProcess(t T, name string, args ...string) *Process {
	t.Helper()
	p := &Process{Args: args, Dir: t.TempDir(), t: t, binary: Binary(t, name), logFile: filepath.Join(t.TempDir(), "output")}
	t.Cleanup(p.finish)
	return p
}

func (p *Process) command(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, p.binary, p.Args...)
	cmd.Dir, cmd.SysProcAttr = p.Dir, diesWithParent()
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "JETJOB_") })
	cmd.Env = append(append(cmd.Env, "GORACE=atexit_sleep_ms=0"), p.Env...)
	return cmd
}

// Start starts the program, for the first time or again, and does not wait for it to be ready.
func (p *Process) Start() {
	p.t.Helper()
	require.False(p.t, p.Running(), "%s is running already", p)
	output, err := os.OpenFile(p.logFile, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	require.NoError(p.t, err)
	defer output.Close()
	fmt.Fprintf(output, "-- started at %s\n", time.Now().Format(time.RFC3339Nano))

	cmd, started, exited := p.command(context.Background()), make(chan error), make(chan struct{})
	cmd.Stdout, cmd.Stderr = output, output
	go func() {
		runtime.LockOSThread() // the process dies with this thread
		defer runtime.UnlockOSThread()
		defer close(exited)
		started <- cmd.Start()
		_ = cmd.Wait() // Wait tells the exit code
	}()
	require.NoError(p.t, <-started)
	p.cmd, p.exited = cmd, exited
}

// Running reports whether the process exists, frozen or not.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return p.cmd != nil
	}
}

// PID is that of the latest start.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends a signal to a process that must be running.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	require.NoError(p.t, p.cmd.Process.Signal(signal), "signalling %s", p)
}

// Wait waits for the process to end, and returns its exit code, or -1 if a signal ended it.
func (p *Process) Wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.Signal(syscall.SIGQUIT) // for its stacks
		select {
		case <-p.exited:
		case <-time.After(10 * time.Second): // it is frozen
		}
		require.FailNow(p.t, p.String()+" did not end")
	}
	return p.cmd.ProcessState.ExitCode()
}

// Stop sends SIGTERM and requires a clean exit.
func (p *Process) Stop() {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	require.Zero(p.t, p.Wait(), "the exit code of %s", p)
}

// Kill sends SIGKILL and waits for the process to be gone.
func (p *Process) Kill() {
	p.t.Helper()
	p.Signal(syscall.SIGKILL)
	p.Wait()
}

var threadAwake = regexp.MustCompile(`(?m)^State:\s+[RSD]`)

// Freeze sends SIGSTOP and waits until every thread has stopped. Connections stay open.
func (p *Process) Freeze() {
	p.t.Helper()
	p.Signal(freezeSignal)
	Await(p.t, p.String()+" to freeze", func() bool {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", p.PID()))
		return !slices.ContainsFunc(threads, func(path string) bool {
			status, _ := os.ReadFile(path) // a thread may have ended
			return threadAwake.Match(status)
		})
	})
}

// Thaw undoes Freeze.
func (p *Process) Thaw() {
	p.t.Helper()
	p.Signal(thawSignal)
}

// Output is all that the program has written, over all of its starts.
func (p *Process) Output() string {
	output, _ := os.ReadFile(p.logFile) // there is none before the first start
	return string(output)
}

func (p *Process) String() string {
	return strings.Join(append([]string{filepath.Base(p.binary)}, p.Args...), " ")
}

// await waits for a condition, and gives up at once if the process ends.
func (p *Process) await(what string, done func() bool) {
	p.t.Helper()
	Await(p.t, what, func() bool {
		require.True(p.t, p.Running(), "%s ended while waiting for %s", p, what)
		return done()
	})
}

var crash = regexp.MustCompile(`(?m)^(WARNING: DATA RACE|panic: |fatal error: )`)

func (p *Process) finish() {
	if p.Running() {
		_ = p.cmd.Process.Kill()
		<-p.exited
	}
	const shown = 16 << 10
	output := p.Output()
	if at := crash.FindStringIndex(output); at != nil {
		p.t.Errorf("%s crashed or raced:\n%.*s", p, shown, output[at[0]:])
	} else if p.t.Failed() {
		p.t.Logf("output of %s:\n%s", p, output[max(0, len(output)-shown):])
	}
}
