package xxljob_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
	"github.com/jetjob/jetjob/worker/xxljob"
)

func TestBadConfigurationsAreRefused(t *testing.T) {
	billing := worker.Config{App: app}
	for want, apps := range map[string][]xxljob.App{
		"at least one app":  nil,
		"token is required": {{Worker: billing}},
		"well-known":        {{Worker: billing, AccessToken: "Default_Token"}},
		"control character": {{Worker: billing, AccessToken: "a\nb"}},
		"given twice":       {{Worker: billing, AccessToken: accessToken}, {Worker: worker.Config{App: "b"}, Name: app, AccessToken: accessToken}},
		"must be like http": {{Worker: billing, AccessToken: accessToken, Executors: []string{"127.0.0.1:9999"}}},
		"at most 1024":      {{Worker: worker.Config{App: app, Slots: 1025}, AccessToken: accessToken}},
	} {
		_, err := xxljob.New(xxljob.Config{Apps: apps})
		assert.ErrorContains(t, err, want)
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	r := newRig(t)
	const otherToken = "the-other-apps-token"
	b := r.startBridge(func(c *xxljob.Config) { c.Apps[1].AccessToken = otherToken })
	m := r.startMock(java24, b)
	r.define(job.Spec{Name: "j"})
	id := r.trigger("j", "wait")
	failure := fmt.Sprintf(`[{"logId":%d,"handleCode":500}]`, m.awaitRun(1).LogID)
	registration := func(name, address string) string {
		return fmt.Sprintf(`{"registryGroup":"EXECUTOR","registryKey":%q,"registryValue":%q}`, name, address)
	}
	for _, c := range []struct{ path, token, body, want string }{
		{"/api/callback", "", failure, "token is wrong"},
		{"/api/callback", otherToken, failure, `"code":200`}, // and is not believed
		{"/api/callback", accessToken, `[{"logId":`, "not a list of results"},
		{"/api/callback", accessToken, `{}`, "no callbackList"},
		{"/xxl-job-admin//api/callback", accessToken, `[]`, `"code":200`},
		{"/api/registryRemove", otherToken, registration(appName, m.URL), "serves no app"},
		{"/api/registry", accessToken, `{}`, "not the registration"},
		{"/api/registry", accessToken, registration(appName, ""), "must be like"},
		{"/api/registry", accessToken, registration(appName, m.URL+"/?x"), "must be like"},
		{"/api/registry", accessToken, registration(appName, strings.Replace(m.URL, "//", "//me:pw@", 1)), "must be like"},
		{"/api/registry", accessToken, registration(appName, m.URL+"/"+strings.Repeat("x", 100)), "at most 100"},
	} {
		answer, err := post(t.Context(), b.url+c.path, http.Header{"Xxl-Job-Access-Token": {c.token}}, c.body)
		require.NoError(t, err)
		assert.Contains(t, answer, c.want, "%+v", c)
	}
	m.finish(m.awaitRun(1), "")
	r.expect(id, job.Succeeded)
	r.awaitWorker(m.URL, job.WorkerReady)
}

func TestAWorkerCannotNameAnExecutor(t *testing.T) {
	r := newRig(t)
	first := r.startBridge()
	standby := r.startBridge()
	known, madeUp := r.startMock(java24, first), r.newMock(java24, standby)

	standIn, err := worker.NewStandIn(r.access(app))
	require.NoError(t, err)
	defer standIn.Close()
	key := base64.RawURLEncoding.EncodeToString([]byte("123456789" + madeUp.URL))
	seat, err := standIn.Seat(t.Context(), key, "made-up", worker.Func("none", func(context.Context, *worker.Run[struct{}]) error { return nil }))
	require.NoError(t, err)
	leave := r.background(func(ctx context.Context) error { return seat.Run(ctx, func() {}) })
	r.awaitWorker("made-up", job.WorkerReady)
	leave()
	r.awaitWorker("made-up", job.WorkerSilent)

	// The standby hears of both, in this order.
	known.moveTo(standby)
	first.stop()
	r.define(job.Spec{Name: "j"})
	r.expect(r.trigger("j", ""), job.Succeeded)
	madeUp.locked(func() { assert.Zero(t, madeUp.requests) })
}
