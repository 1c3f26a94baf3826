package monitoring_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	collect "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
	"github.com/jetjob/jetjob/worker"
	"github.com/jetjob/jetjob/worker/workerotel"
)

// collector is a mock of an OTLP/HTTP receiver.
type collector struct {
	url   string
	mu    sync.Mutex
	spans []*otlp.Span
}

func startCollector(t *testing.T) *collector {
	c := &collector{}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var request collect.ExportTraceServiceRequest
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, errors.Join(err, proto.Unmarshal(body, &request)))
		assert.Equal(t, "/v1/traces", r.URL.Path)
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, resource := range request.ResourceSpans {
			for _, scope := range resource.ScopeSpans {
				c.spans = append(c.spans, scope.Spans...)
			}
		}
	}))
	t.Cleanup(server.Close)
	c.url = server.URL
	return c
}

// received is a copy of what has come so far.
func (c *collector) received() forest {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.spans)
}

type forest []*otlp.Span

// tree draws the spans below a parent, or the roots and all below them, with a ! for an error.
func (f forest) tree(parent *otlp.Span) string {
	var children []string
	for _, span := range f {
		if string(span.ParentSpanId) == string(parent.GetSpanId()) && (parent == nil || string(span.TraceId) == string(parent.TraceId)) {
			failed := map[bool]string{true: "!"}[span.Status.GetCode() == otlp.Status_STATUS_CODE_ERROR]
			children = append(children, strings.TrimSuffix(span.Name+failed+"("+f.tree(span)+")", "()"))
		}
	}
	slices.Sort(children)
	return strings.Join(children, ", ")
}

func awaitRun(t *testing.T, s *harness.Scheduler, name string) (run *job.Run) {
	harness.Await(t, "a run of "+name, func() bool {
		runs := s.Runs(job.RunFilter{App: "shop", Job: name, Statuses: []job.Status{job.Succeeded}})
		if len(runs) > 0 {
			run = s.Run(runs[0].ID)
		}
		return run != nil
	})
	return run
}

const printTraceparent = `script: {lang: shell, source: 'printf "\"%s\"" "$TRACEPARENT" > "$JETJOB_OUTPUT_FILE"'}`

func traceparentOf(t *testing.T, run *job.Run) (traceparent string) {
	require.NoError(t, json.Unmarshal(run.Attempts[0].Output, &traceparent))
	return traceparent
}

func TestOneTraceCoversACallItsRetriesItsResumeAndItsChildren(t *testing.T) {
	t.Parallel()
	c := startCollector(t)
	s := harness.NewScheduler(t, harness.SchedulerConfig{})
	s.Env = []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + c.url, "OTEL_TRACES_SAMPLER=parentbased_always_off"}
	s.Start()
	exporter, err := otlptracehttp.New(t.Context(), otlptracehttp.WithEndpointURL(c.url+"/v1/traces"))
	require.NoError(t, err)
	provider := sdk.NewTracerProvider(sdk.WithSyncer(exporter))
	s.Apply(`{app: shop, name: first, handler: h, retry: {count: 1, delay: 10ms}}`, `{app: shop, name: next, handler: h, after: {jobs: [shop/first]}}`)

	ctx, call := provider.Tracer("test").Start(t.Context(), "call")
	run, err := s.Client.Trigger(ctx, job.Trigger{App: "shop", Job: "first"})
	require.NoError(t, err)
	call.End()
	s.Kill() // so that the context comes from the journal
	s.Start()

	access := s.Access("shop")
	w, err := worker.New(worker.Config{URL: access.URL, App: "shop", Token: access.Token, Middleware: []worker.Middleware{workerotel.Middleware(provider)}},
		worker.Func("h", func(ctx context.Context, r *worker.Run[json.RawMessage]) error {
			assert.Contains(t, r.Traceparent, trace.SpanContextFromContext(ctx).SpanID().String())
			if r.ID == run.ID {
				return errors.New("not yet")
			}
			return nil
		}))
	require.NoError(t, err)
	working, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, w.Run(working)) })
	defer running.Wait()
	defer stop()
	s.AwaitEnd(run.ID)
	s.CLI("flow", "resume", fmt.Sprint(run.ID))
	awaitRun(t, s, "next")
	stop()
	running.Wait()
	s.Stop()

	spans := c.received()
	assert.Equal(t, "call(run shop/first!(attempt shop/first!(handle h!), attempt shop/first!(handle h!), "+
		"run shop/first(attempt shop/first(handle h), run shop/next(attempt shop/next(handle h))), run shop/next))", spans.tree(nil))
	assert.Len(t, spans, 13)
}

func TestAFireBeginsATraceThatReachesScriptsAndCalls(t *testing.T) {
	t.Parallel()
	c, headers := startCollector(t), new(sync.Map)
	target := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { headers.Store(r.Header.Get("Traceparent"), true) }))
	defer target.Close()
	s := harness.StartScheduler(t, harness.SchedulerConfig{Flags: []string{"--otlp-endpoint=" + c.url, "--misfire-after=5m"}})
	harness.StartWorker(t, s.Access("shop"), "--allow=script,http", "--allow-host="+target.Listener.Addr().String())
	s.Apply(`{app: shop, name: fire, schedule: {every: 1s}, `+printTraceparent+`}`, `{app: shop, name: call, after: {jobs: [shop/fire]}, http: {url: "`+target.URL+`"}}`)
	call := awaitRun(t, s, "call")
	ofScript := traceparentOf(t, s.Run(call.Origin))
	s.Stop()

	spans := slices.DeleteFunc(c.received(), func(span *otlp.Span) bool { return !strings.Contains(ofScript, fmt.Sprintf("%x", span.TraceId)) })
	require.Equal(t, "run shop/fire(attempt shop/fire, run shop/call(attempt shop/call))", spans.tree(nil))
	for _, span := range spans {
		traceparent := fmt.Sprintf("00-%x-%x-01", span.TraceId, span.SpanId)
		_, sent := headers.Load(traceparent)
		assert.Equal(t, span.Name == "attempt shop/call", sent, span.Name)
		assert.Equal(t, span.Name == "attempt shop/fire", traceparent == ofScript, span.Name)
	}
}

func TestWithNoCollectorOnlyACallersTraceTravels(t *testing.T) {
	t.Parallel()
	s := harness.StartScheduler(t, harness.SchedulerConfig{})
	harness.StartWorker(t, s.Access("shop"), "--allow=script")
	s.Apply(`{app: shop, name: show, ` + printTraceparent + `}`)
	const caller = "00-0123456789abcdef0123456789abcdef-00000000000000aa-00"
	for given, want := range map[string]string{"": "^$", "malformed": "^$", caller: "^" + caller[:36] + "[0-9a-f]{16}-00$"} {
		run, err := s.Client.Trigger(client.WithTraceparent(t.Context(), given), job.Trigger{App: "shop", Job: "show"})
		require.NoError(t, err)
		assert.Regexp(t, want, traceparentOf(t, s.AwaitEnd(run.ID)))
	}
	assert.Contains(t, s.CLI("job", "trigger", "shop/show", "--traceparent", caller, "-o", "json"), caller)
}

func TestWrongTraceSettingsAreRefused(t *testing.T) {
	t.Parallel()
	c := startCollector(t)
	for variable, want := range map[string]string{
		"OTEL_EXPORTER_OTLP_PROTOCOL=grpc": "not gRPC", "JETJOB_TRACE_RATIO=2": "from 0 to 1", "OTEL_TRACES_SAMPLER=other": "not supported",
	} {
		s := harness.NewScheduler(t, harness.SchedulerConfig{Flags: []string{"--otlp-endpoint=" + c.url}})
		s.Env = []string{variable}
		s.Process.Start()
		assert.NotZero(t, s.Wait())
		assert.Contains(t, s.Output(), want)
	}
}
