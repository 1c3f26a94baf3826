// Package interop_test runs jetjob's binaries against real XXL-JOB executors. `make interop` fetches those.
package interop_test

import (
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

const (
	app         = "billing"
	accessToken = "a-long-random-token"
)

// The executors are named as the Makefile leaves them in .tools/interop.
const java2 = "java-2.5.0"

var libraries = []string{java2, "java-3.3.2", "pyxxl-0.4.7", "goexecutor"}

type rig struct {
	*harness.Scheduler
	t *testing.T
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	return &rig{Scheduler: harness.StartScheduler(t, harness.SchedulerConfig{}), t: t}
}

type bridge struct {
	*harness.Process
	address string
}

func (r *rig) startBridge(flags ...string) *bridge {
	access, address := r.Access(app), harness.Address(r.t)
	p := harness.NewProcess(r.t, "jetjob-worker", append([]string{"xxl-job", "--nats-url", access.URL, "--app", app, "--listen", address}, flags...)...)
	p.Env = []string{"JETJOB_WORKER_TOKEN=" + access.Token, "JETJOB_XXL_JOB_ACCESS_TOKEN=" + accessToken}
	p.Start()
	b := &bridge{p, address}
	harness.Await(r.t, "the bridge to listen", b.listens)
	return b
}

func (b *bridge) url() string { return "http://" + b.address }

func (b *bridge) listens() bool {
	response, err := http.Get(b.url() + "/healthz")
	return err == nil && response.Body.Close() == nil
}

// balance passes each request to the next bridge that is up.
func (r *rig) balance(bridges ...*bridge) (url string) {
	var turn atomic.Int64
	server := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(request *httputil.ProxyRequest) {
		for range bridges {
			if b := bridges[int(turn.Add(1))%len(bridges)]; b.listens() {
				request.Out.URL.Scheme, request.Out.URL.Host = "http", b.address
				return
			}
		}
	}})
	r.t.Cleanup(server.Close)
	return server.URL
}

// executor is an application whose handler, "work", fails for the parameter "fail", and for one
// that begins with "wait" waits for a file of that name.
type executor struct {
	t        *testing.T
	url, dir string
	argv     []string
	fetched  string
	cmd      *exec.Cmd
}

func (r *rig) startExecutor(library, admin string) *executor {
	fetched, err := filepath.Abs(filepath.Join("..", "..", ".tools", "interop", library))
	require.NoError(r.t, err)
	_, err = os.Stat(fetched)
	require.NoError(r.t, err, "run `make interop`, which fetches the executors")
	sources, _ := filepath.Abs("testdata")
	address := harness.Address(r.t)
	_, port, _ := net.SplitHostPort(address)

	e := &executor{t: r.t, url: "http://" + address, dir: r.t.TempDir(), fetched: fetched, argv: []string{fetched}}
	switch {
	case strings.HasPrefix(library, "java"):
		e.argv = []string{
			"java", "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8", "-Djava.net.preferIPv4Stack=true", "--add-opens=java.base/java.net=ALL-UNNAMED",
			"-cp", fetched + "/*", sources + "/Executor.java",
		}
	case strings.HasPrefix(library, "pyxxl"):
		e.argv = []string{"python3", sources + "/executor.py"}
	}
	e.argv = append(e.argv, admin, app, accessToken, port)
	e.start()
	r.t.Cleanup(func() {
		if e.kill(); r.t.Failed() {
			r.t.Logf("output of %s:\n%s", library, e.read("output"))
		}
	})
	return e
}

func (e *executor) start() {
	output, err := os.Create(filepath.Join(e.dir, "output"))
	require.NoError(e.t, err)
	defer output.Close()
	e.cmd = exec.Command(e.argv[0], e.argv[1:]...)
	e.cmd.Dir, e.cmd.Stdout, e.cmd.Stderr = e.dir, output, output
	e.cmd.Env = append(os.Environ(), "PYTHONPATH="+e.fetched)
	e.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(e.t, e.cmd.Start())
}

func (e *executor) kill() {
	_ = e.cmd.Process.Kill()
	_ = e.cmd.Wait() // it says that it was killed
}

func (e *executor) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(e.dir, name)) // none is as good as empty
	return string(text)
}

// starts is the parameters of every run that the handler has begun.
func (e *executor) starts() []string { return strings.Fields(e.read("starts")) }

func (e *executor) release(param string) {
	require.NoError(e.t, os.WriteFile(filepath.Join(e.dir, param), nil, 0o600))
}

func (r *rig) trigger(name, param string) int64 {
	params, _ := json.Marshal(param)
	return r.Trigger(job.Trigger{App: app, Job: name, Params: params})
}

// expect returns the one attempt of a run that must end with a status.
func (r *rig) expect(id int64, status job.Status) job.Attempt {
	r.t.Helper()
	run := r.AwaitEnd(id)
	require.Equal(r.t, status, run.Status, "%s", run.Reason)
	require.Len(r.t, run.Attempts, 1)
	return run.Attempts[0]
}

// awaitLog returns a run's log once it has a text.
func (r *rig) awaitLog(id int64, text string) (lines []string) {
	r.t.Helper()
	harness.Await(r.t, "the log to have "+text, func() bool {
		got, _ := client.Collect(r.Client.Logs(r.t.Context(), id, api.LogQuery{}))
		lines = nil
		for _, line := range got {
			lines = append(lines, line.Text)
		}
		return slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, text) })
	})
	return lines
}
