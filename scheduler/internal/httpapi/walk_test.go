package httpapi_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler"
	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

// The callers who need no role in the app.
const (
	anyone   api.Role = -2
	signedIn api.Role = -1
)

// rule says who may make a request about the app vault, whose name no other caller may ever be told.
type rule struct {
	least api.Role
	// request has RUN in place of the id of a run of vault/settle that has succeeded.
	request string
	// status is what those get who may. Zero is any success.
	status int
}

// rules has every operation. One that is not here fails the test.
var rules = map[string][]rule{
	"get-sign-in-methods": {{anyone, "GET /sessions/methods", 0}},
	"sign-in":             {{anyone, `POST /sessions {"user":"other","password":"` + password + `"}`, 0}},
	"redeem-sso":          {{anyone, `POST /sessions/sso {"code":"x"}`, 401}},
	"setup":               {{anyone, `POST /sessions/setup {"password":"short"}`, 400}},
	"get-caller":          {{signedIn, "GET /me", 0}},
	"change-password":     {{signedIn, `POST /me/password {"new":"short"}`, 400}},
	"sign-out":            {{signedIn, "DELETE /sessions/current", 0}},
	"get-status":          {{signedIn, "GET /status", 0}},

	"list-users":  {{api.Admin, "GET /users", 0}},
	"add-user":    {{api.Admin, `POST /users {"name":"new","roles":["admin"]}`, 0}},
	"change-user": {{api.Admin, `POST /users/nobody {"roles":["admin"]}`, 404}},
	"reset-user":  {{api.Admin, "POST /users/nobody/reset", 404}},
	"delete-user": {{api.Admin, "DELETE /users/nobody", 404}},
	"list-audit":  {{api.Admin, "GET /audit", 0}, {api.Admin, "GET /audit?app=vault", 0}},
	"backup":      {{api.Admin, "GET /backup", 0}},
	"purge":       {{api.Admin, `POST /purge {"app":"vault","before":"2001-01-01T00:00:00Z"}`, 0}},

	"issue-token": {
		{api.Editor, `POST /tokens {"name":"t","roles":["vault:editor"]}`, 0},
		{api.Admin, `POST /tokens {"name":"t","roles":["*:operator"]}`, 0},
	},
	"list-tokens":         {{signedIn, "GET /tokens", 0}},
	"revoke-token":        {{signedIn, "DELETE /tokens/AAAAAAAAAAAA", 404}},
	"issue-worker-token":  {{api.Admin, "POST /apps/vault/tokens", 0}},
	"list-worker-tokens":  {{api.Admin, "GET /apps/vault/tokens", 0}},
	"revoke-worker-token": {{api.Admin, "DELETE /apps/vault/tokens/AAAAAAAAAAAA", 404}},

	"create-app":   {{api.Admin, `POST /apps {"name":"vault"}`, 409}},
	"update-app":   {{api.Admin, "PUT /apps/vault {}", 0}},
	"list-apps":    {{signedIn, "GET /apps", 0}},
	"get-app":      {{api.Viewer, "GET /apps/vault", 0}},
	"list-workers": {{signedIn, "GET /workers", 0}, {api.Viewer, "GET /workers?app=vault", 0}},
	"drain-worker": {{api.Operator, `POST /workers/drain {"app":"vault","worker":"w2"}`, 404}},

	"apply": {
		{api.Editor, `POST /apply {"jobs":[{"app":"vault","name":"settle","handler":"h"}]}`, 0},
		{api.Viewer, `POST /apply {"jobs":[{"app":"vault","name":"settle","handler":"x"}],"dry_run":true}`, 0},
	},
	"list-jobs":         {{signedIn, "GET /jobs", 0}, {signedIn, "GET /jobs?limit=1", 0}, {api.Viewer, "GET /jobs?app=vault", 0}},
	"get-job":           {{api.Viewer, "GET /jobs/vault/settle", 0}, {api.Viewer, "GET /jobs/vault/absent", 404}},
	"put-job":           {{api.Editor, `PUT /jobs/vault/settle {"spec":{"handler":"h"},"expect":1}`, 0}},
	"delete-job":        {{api.Editor, "DELETE /jobs/vault/settle?expect=9", 409}},
	"pause-job":         {{api.Operator, "POST /jobs/vault/settle/pause", 0}},
	"resume-job":        {{api.Operator, "POST /jobs/vault/settle/resume", 0}},
	"pause-group":       {{api.Operator, `POST /jobs/pause {"app":"vault"}`, 0}, {api.Admin, `POST /jobs/pause {"tag":"none"}`, 404}},
	"resume-group":      {{api.Operator, `POST /jobs/resume {"app":"vault"}`, 0}, {api.Admin, `POST /jobs/resume {"tag":"none","force":true}`, 404}},
	"get-param-schemas": {{api.Viewer, "GET /jobs/vault/settle/schema", 0}},
	"get-file-schema":   {{anyone, "GET /schema", 0}},
	"list-revisions":    {{api.Viewer, "GET /jobs/vault/settle/revisions", 0}},
	"get-revision":      {{api.Viewer, "GET /jobs/vault/settle/revisions/1", 0}},
	"rollback-job":      {{api.Editor, `POST /jobs/vault/settle/rollback {"revision":1}`, 0}},

	"list-fires":      {{api.Viewer, "GET /jobs/vault/settle/fires", 409}},
	"list-calendars":  {{signedIn, "GET /calendars", 0}},
	"get-calendar":    {{signedIn, "GET /calendars/absent", 404}},
	"put-calendar":    {{api.Admin, `PUT /calendars/bank {"spec":{},"expect":0}`, 0}},
	"delete-calendar": {{api.Admin, "DELETE /calendars/absent", 404}},

	"trigger": {
		{api.Operator, `POST /runs {"app":"vault","job":"settle"}`, 0},
		{api.Editor, `POST /runs {"app":"vault","job":"settle","params":null}`, 0},
		{api.Editor, `POST /runs {"app":"vault","job":"settle","workers":["w1"]}`, 0},
	},
	"trigger-many": {
		{api.Operator, `POST /runs/batch {"triggers":[{"app":"vault","job":"settle"}]}`, 0},
		{api.Editor, `POST /runs/batch {"triggers":[{"app":"vault","job":"settle"},{"app":"vault","job":"settle","params":1}]}`, 0},
	},
	"list-runs":  {{signedIn, "GET /runs", 0}, {signedIn, "GET /runs?worker=w1", 0}, {api.Viewer, "GET /runs?app=vault", 0}},
	"get-run":    {{api.Viewer, "GET /runs/RUN", 0}},
	"read-log":   {{api.Viewer, "GET /runs/RUN/logs", 0}},
	"cancel-run": {{api.Operator, "POST /runs/RUN/cancel", 409}},
	"rerun":      {{api.Operator, "POST /runs/RUN/rerun", 0}},
	"list-days":  {{signedIn, "GET /days", 0}, {api.Viewer, "GET /days?app=vault", 0}},

	"read-events": {{signedIn, "GET /events?cursor=oldest", 0}, {api.Viewer, "GET /events?app=vault&cursor=oldest", 0}},
	"get-metrics": {{signedIn, "GET /metrics", 0}},

	"get-flow":        {{api.Viewer, "GET /runs/RUN/flow", 0}},
	"resume-flow":     {{api.Operator, "POST /runs/RUN/flow/resume", 409}},
	"cancel-flow":     {{api.Operator, "POST /runs/RUN/flow/cancel", 409}},
	"mark-run":        {{api.Operator, `POST /runs/RUN/mark {"reason":"checked","start_dependants":false}`, 409}},
	"start-backfill":  {{api.Operator, `POST /jobs/vault/absent/backfills {"from":"2020-01-01","through":"2020-01-02"}`, 404}},
	"list-backfills":  {{api.Viewer, "GET /jobs/vault/settle/backfills", 0}},
	"cancel-backfill": {{api.Operator, "POST /jobs/vault/settle/backfills/1/cancel", 404}},

	"list-incidents":       {{signedIn, "GET /incidents?all=true", 0}, {api.Viewer, "GET /incidents?app=vault", 0}},
	"get-incident":         {{signedIn, "GET /incidents/1", 404}},
	"acknowledge-incident": {{signedIn, "POST /incidents/1/acknowledge", 404}},
	"create-silence":       {{api.Operator, `POST /silences {"app":"vault","for":"1h"}`, 0}, {api.Admin, `POST /silences {"for":"1h"}`, 0}},
	"list-silences":        {{signedIn, "GET /silences", 0}},
	"end-silence":          {{signedIn, "DELETE /silences/999", 404}},
	"list-channels":        {{signedIn, "GET /channels", 0}},
	"set-channel":          {{api.Admin, "PUT /channels/ops {}", 400}},
	"delete-channel":       {{api.Admin, "DELETE /channels/absent", 404}},
	"test-channel":         {{api.Admin, "POST /channels/absent/test", 404}},
	"list-deliveries":      {{api.Admin, "GET /deliveries", 0}},
}

// operations gives a pattern for the requests of each operation in the OpenAPI document.
func operations(s *site) map[string]*regexp.Regexp {
	var document struct {
		Paths map[string]map[string]struct{ OperationID string }
	}
	_, body := s.ask("", "GET /openapi.json")
	require.NoError(s.t, json.Unmarshal([]byte(body), &document))
	patterns := map[string]*regexp.Regexp{}
	for path, methods := range document.Paths {
		path = regexp.MustCompile(`\{\w+\}`).ReplaceAllString(strings.TrimPrefix(path, api.Prefix), `[^/ ]+`)
		for method, op := range methods {
			patterns[op.OperationID] = regexp.MustCompile("^" + strings.ToUpper(method) + " " + path + `([? ]|$)`)
		}
	}
	return patterns
}

func TestEveryOperationAsEveryCaller(t *testing.T) {
	t.Parallel()
	// Each caller has an address of their own, or together they would be throttled.
	s := start(t, scheduler.Config{Access: scheduler.AccessConfig{TrustedProxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}}})
	s.define(spec("vault/settle"), spec("shop/sell"))
	s.work("vault", succeed)
	ended := must(s.Await(s.ctx, must(s.Trigger(s.ctx, job.Trigger{App: "vault", Job: "settle"}))(t).ID))(t)
	callers := []struct {
		name, token string
		role        api.Role
	}{
		{"anonymous", "", anyone},
		{"a worker", must(s.WorkerToken(s.ctx, "vault"))(t).Token, anyone},
		{"a link", secretOf(must(s.AddUser(s.ctx, api.NewUser{Name: "invited", Roles: roles(t, "admin")}))(t).URL), anyone},
		{"no role", s.session("none"), signedIn},
		{"another app's editor", s.session("other", "shop:editor"), signedIn},
		{"viewer", s.session("viewer", "vault:viewer", "shop:editor"), api.Viewer},
		{"viewer of every app", s.session("auditor", "*:viewer"), api.Viewer},
		{"operator", s.session("operator", "vault:operator"), api.Operator},
		{"editor", s.session("editor", "vault:editor"), api.Editor},
		{"administrator", s.session("root", "admin"), api.Admin},
	}

	patterns := operations(s)
	for id := range patterns {
		assert.NotEmpty(t, rules[id], "operation %s needs a rule", id)
	}
	order := slices.DeleteFunc(slices.Sorted(maps.Keys(rules)), func(id string) bool { return id == "sign-out" })
	for _, id := range append(order, "sign-out") {
		for _, rule := range rules[id] {
			require.NotNil(t, patterns[id], "there is no operation %s", id)
			require.Regexp(t, patterns[id], rule.request)
			request := strings.Replace(rule.request, "RUN", fmt.Sprint(ended.ID), 1)
			for i, caller := range callers {
				if id == "sign-out" && caller.role > api.NoRole && caller.role != api.Admin {
					continue // each takes half a second
				}
				status, body := s.ask(caller.token, request, "X-Forwarded-For", fmt.Sprint("192.0.2.", i))
				about := fmt.Sprintf("%s as %s: %.300s", request, caller.name, body)
				switch {
				case caller.role >= rule.least && rule.status == 0:
					assert.Less(t, status, 300, about)
				case caller.role >= rule.least:
					assert.Equal(t, rule.status, status, about)
				case caller.role == anyone:
					assert.Equal(t, http.StatusUnauthorized, status, about)
				case caller.role == signedIn && request != rule.request:
					assert.Equal(t, http.StatusNotFound, status, about)
				default:
					assert.Equal(t, http.StatusForbidden, status, about)
				}
				if caller.role < api.Viewer && !strings.Contains(request, "vault") {
					assert.NotContains(t, body, "vault", about)
				}
			}
		}
	}
}

func TestListsAndCountsHoldOnlyTheCallersApps(t *testing.T) {
	t.Parallel()
	s := start(t, scheduler.Config{})
	s.define(spec("a/one"), spec("b/hidden"), spec("c/two"), spec("d/hidden"))
	var want []int64
	for _, ref := range []job.Ref{{App: "a", Name: "one"}, {App: "b", Name: "hidden"}, {App: "c", Name: "two"}} {
		s.work(ref.App, succeed)
		id := must(s.Await(s.ctx, must(s.Trigger(s.ctx, job.Trigger{App: ref.App, Job: ref.Name}))(t).ID))(t).ID
		if ref.App != "b" {
			want = slices.Insert(want, 0, id)
		}
	}
	token := s.token("a:operator", "c:viewer")
	c := s.as(token)

	_, first := s.ask(token, "GET /jobs?limit=1")
	assert.Contains(t, first, `"next":"a/one"`)
	_, last := s.ask(token, "GET /jobs?limit=1&cursor=a/one")
	assert.Contains(t, last, `"two"`)
	assert.NotContains(t, last, `"next"`)
	var got []int64
	for _, r := range must(client.Collect(c.Runs(s.ctx, job.RunFilter{})))(t) {
		got = append(got, r.ID)
	}
	assert.Equal(t, want, got)
	status := must(c.Status(s.ctx))(t)
	assert.Equal(t, []int{2, 2, 2, 0}, []int{status.Apps, status.Jobs, status.Workers, int(status.Position)})
	var succeeded int64
	for _, day := range must(c.Days(s.ctx, api.DayQuery{}))(t) {
		succeeded += day.Counts[job.Succeeded]
	}
	assert.EqualValues(t, 2, succeeded)
	_, none := s.ask(s.session("none"), "GET /days")
	assert.JSONEq(t, `{"items":[]}`, none)
	assert.Equal(t, "a", must(s.as(s.token("a:operator")).Drain(s.ctx, "", "w1"))(t)[0].App, "the workers of that name in other apps do not count")
}

func TestParentsAndDependantsInOtherApps(t *testing.T) {
	t.Parallel()
	s := start(t, scheduler.Config{})
	s.define(spec("shop/sell"), spec("vault/settle", "shop/sell"), spec("shop/report", "vault/settle"))
	c := s.as(s.token("shop:editor"))
	apply := func(c *client.Client, spec *job.Spec) error {
		return errOf(c.Apply(s.ctx, api.Apply{Jobs: []*job.Spec{spec}}))
	}

	present, absent := apply(c, spec("shop/spy", "vault/settle")), apply(c, spec("shop/spy", "vault/absent"))
	require.ErrorIs(t, present, client.ErrForbidden)
	require.EqualError(t, absent, present.Error())
	require.NoError(t, apply(s.as(s.token("shop:editor", "vault:viewer")), spec("shop/spy", "vault/settle")))

	for _, err := range []error{c.DeleteJob(s.ctx, job.Ref{App: "shop", Name: "sell"}, 0), apply(c, spec("shop/sell", "shop/report"))} {
		require.ErrorContains(t, err, "a job of another app")
		assert.NotContains(t, err.Error(), "vault")
	}
}
