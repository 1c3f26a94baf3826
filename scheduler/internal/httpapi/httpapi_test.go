package httpapi

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/service"
)

// The service has no engine, so a request that got past the checks would panic.
var handler = sync.OnceValue(func() http.Handler {
	return New(service.New(service.Config{AdminToken: "secret", Version: "test"}), zap.NewNop())
})

func ask(token, request, body string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(request, " ")
	r := httptest.NewRequest(method, path, strings.NewReader(body))
	r.Header.Set("Authorization", "Bearer "+token)
	w := httptest.NewRecorder()
	handler().ServeHTTP(w, r)
	return w
}

func problemIn(t *testing.T, w *httptest.ResponseRecorder) api.Problem {
	t.Helper()
	var p api.Problem
	require.NoError(t, json.Unmarshal(w.Body.Bytes(), &p), w.Body.String())
	assert.Equal(t, problemType, w.Header().Get("Content-Type"))
	assert.Equal(t, w.Code, p.Status)
	return p
}

type schema struct {
	Ref        string `json:"$ref"`
	Type       any    // a list, if it may be null
	Properties map[string]schema
}

type description struct {
	Paths map[string]map[string]struct {
		Security    []struct{}
		RequestBody struct {
			Content map[string]struct{ Schema schema }
		}
	}
	Components struct{ Schemas map[string]schema }
}

func describe(t *testing.T) (d description) {
	require.NoError(t, json.Unmarshal(ask("", "GET /api/v1/openapi.json", "").Body.Bytes(), &d))
	require.NotEmpty(t, d.Paths)
	return d
}

func TestEveryOperationNeedsTheToken(t *testing.T) {
	for path, methods := range describe(t).Paths {
		for method, op := range methods {
			if op.Security != nil {
				continue // it is for signing in
			}
			for _, token := range []string{"", "secre", "secret2"} {
				w := ask(token, strings.ToUpper(method)+" "+path, "{")
				assert.Equal(t, api.CodeUnauthorized, problemIn(t, w).Code, path)
			}
		}
	}
}

func TestOpenAPIDescribesBodies(t *testing.T) {
	d := describe(t)
	assert.Equal(t, "#/components/schemas/Batch", d.Paths["/api/v1/runs/batch"]["post"].RequestBody.Content[jsonType].Schema.Ref)
	trigger := d.Components.Schemas["Trigger"].Properties
	require.Contains(t, trigger, "params")
	assert.Empty(t, trigger["params"].Type, "any JSON value")
	assert.Equal(t, "string", trigger["delay"].Type)
	assert.Equal(t, "array", d.Components.Schemas["Run"].Properties["attempts"].Type)
	assert.Contains(t, d.Components.Schemas["Problem"].Properties, "code")
}

func TestRefusalsNameTheField(t *testing.T) {
	const spec = `"app":"a","name":"b","handler":"h"`
	for _, c := range []struct{ request, body, field string }{
		{"GET /runs?limit=1001", "", "limit"},
		{"GET /runs?limit=many", "", "limit"},
		{"GET /runs?status=failed,broken", "", "status"},
		{"GET /runs?status=failed&status=lost", "", "status"},
		{"GET /runs?state=failed", "", "state"},
		{"GET /runs?job=settle", "", "job"},
		{"GET /runs?since=yesterday", "", "since"},
		{"GET /runs?since=9999-01-01T00:00:00Z", "", "since"},
		{"GET /runs/latest", "", "run"},
		{"GET /runs/1?wait=1h", "", "wait"},
		{"GET /runs/1?wait=" + strings.Repeat("x", 1<<16), "", "wait"},
		{"GET /runs/1/logs?from_line=3", "", "from_line"},
		{"GET /jobs?cursor=x", "", "cursor"},
		{"GET /jobs/a.%3E/b", "", "app"},
		{"DELETE /jobs/a/b", `{"expect":3}`, "expect"},
		{"POST /apps", `{"name":"a b"}`, "name"},
		{"PUT /apps/a", `{"name":"b"}`, "name"},
		{"POST /apply", `{"jobs":[{` + spec + `}],"expect":[1,2]}`, "expect"},
		{"POST /apply", `{"jobs":[{` + spec + `,"schedule":{"cron":"61 * * * *"}}]}`, "schedule.cron"},
		{"POST /apply", `{"jobs":[null]}`, ""},
		{"PUT /jobs/a/b", `{"spec":{"handler":"h","shards":-1}}`, "spec.shards"},
		{"PUT /jobs/a/b", "", "spec"},
		{"POST /jobs/a/b/rollback", "", "revision"},
		{"POST /runs", "", "app"},
		{"POST /runs/batch", `{"triggers":[{"app":"a","job":"b","parms":1}]}`, "parms"},
		{"POST /purge", "{}", "before"},
		{"POST /workers/drain", "{}", "worker"},
	} {
		w := ask("secret", strings.Replace(c.request, " ", " "+api.Prefix, 1), c.body)
		p := problemIn(t, w)
		assert.Equal(t, api.CodeInvalid, p.Code, p.Detail)
		assert.Equal(t, c.field, p.Field, p.Detail)
		assert.Less(t, w.Body.Len(), 4<<10)
	}
}

func TestNoWorkerTokensOnAnExistingNATS(t *testing.T) {
	assert.Contains(t, problemIn(t, ask("secret", "POST /api/v1/apps/billing/tokens", "")).Detail, "operator's NATS credentials apply")
}

func TestOpenPages(t *testing.T) {
	assert.Equal(t, "ok\n", ask("", "GET /healthz", "").Body.String())
	assert.NotRegexp(t, `(src|href)="(https?:)?//`, ask("", "GET "+docsPath, "").Body.String())
	assert.Equal(t, 200, ask("", "GET "+docsPath+"swagger-ui-bundle.js", "").Code)
	assert.Equal(t, api.CodeNotFound, problemIn(t, ask("", "PATCH /api/v1/apps", "")).Code)
}
