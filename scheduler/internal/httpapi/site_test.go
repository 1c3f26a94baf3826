package httpapi_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/jetjob/jetjob/scheduler"
	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

const password = "correct horse battery"

// site is a real scheduler in this process, with a client that has its admin token.
type site struct {
	*client.Client
	scheduler.Ready
	t      *testing.T
	ctx    context.Context
	config scheduler.Config
	logs   *observer.ObservedLogs
	stop   func()
}

func start(t *testing.T, config scheduler.Config) *site {
	core, logs := observer.New(zap.DebugLevel)
	ready := make(chan scheduler.Ready, 1)
	if config.Data == "" {
		config.Data = t.TempDir()
	}
	config.HTTP, config.NATSListen, config.Log, config.OnReady = "127.0.0.1:0", "127.0.0.1:0", zap.New(core), func(r scheduler.Ready) { ready <- r }
	s := &site{t: t, ctx: t.Context(), config: config, logs: logs}
	s.stop = background(t, func(ctx context.Context) error {
		defer close(ready)
		return scheduler.Run(ctx, config)
	})
	s.Ready = <-ready
	require.NotEmpty(t, s.URL, "the scheduler did not start")
	s.Client = s.as(s.AdminToken)
	return s
}

func background(t *testing.T, run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, run(ctx)) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}

func (s *site) as(token string) *client.Client {
	c := must(client.New(client.Config{URL: s.URL, Token: token}))(s.t)
	s.t.Cleanup(c.Close)
	return c
}

func roles(t *testing.T, words ...string) (all api.Roles) {
	require.NoError(t, json.Unmarshal(must(json.Marshal(words))(t), &all))
	return all
}

func secretOf(link string) string {
	_, secret, _ := strings.Cut(strings.TrimSpace(link), "#")
	return secret
}

// session adds a user and signs them in.
func (s *site) session(name string, grants ...string) string {
	link := must(s.AddUser(s.ctx, api.NewUser{Name: name, Roles: roles(s.t, grants...)}))(s.t)
	return must(s.Setup(s.ctx, api.Setup{Secret: secretOf(link.URL), Password: password}))(s.t).Token
}

func (s *site) token(grants ...string) string {
	return must(s.IssueToken(s.ctx, api.NewToken{Name: "test", Roles: roles(s.t, grants...)}))(s.t).Secret
}

func spec(ref string, after ...string) *job.Spec {
	app, name, _ := strings.Cut(ref, "/")
	s := &job.Spec{App: app, Name: name, Handler: "h"}
	if len(after) > 0 {
		s.After = &job.After{Jobs: after}
	}
	return s
}

func (s *site) define(specs ...*job.Spec) { must(s.Apply(s.ctx, api.Apply{Jobs: specs}))(s.t) }

type run = worker.Run[json.RawMessage]

// work starts a worker called w1, and returns once the scheduler knows it.
func (s *site) work(app string, handle func(context.Context, *run) error) {
	token := must(s.WorkerToken(s.ctx, app))(s.t)
	config := worker.Config{URL: token.NATSURL, App: app, Token: token.Token, Name: "w1", Drain: time.Second, Logger: zap.NewNop()}
	background(s.t, must(worker.New(config, worker.Func("h", handle)))(s.t).Run)
	require.EventuallyWithT(s.t, func(c *assert.CollectT) {
		workers, err := s.Workers(s.ctx, app)
		require.NoError(c, err)
		assert.NotEmpty(c, workers)
	}, time.Minute, 10*time.Millisecond)
}

func succeed(context.Context, *run) error { return nil }

// ask sends "METHOD /path BODY" to the API. headers are names and values in turn.
func (s *site) ask(token, request string, headers ...string) (status int, body string) {
	parts := append(strings.SplitN(request, " ", 3), "")
	r := must(http.NewRequestWithContext(s.ctx, parts[0], s.URL+api.Prefix+parts[1], strings.NewReader(parts[2])))(s.t)
	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	return send(s.t, http.DefaultClient, r)
}

func send(t *testing.T, by *http.Client, r *http.Request) (status int, body string) {
	response, err := by.Do(r)
	require.NoError(t, err)
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body))(t))
}

func (s *site) trail(filter job.AuditFilter) []job.AuditEntry {
	return must(client.Collect(s.Audit(s.ctx, filter)))(s.t)
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

func errOf[T any](_ T, err error) error { return err }
