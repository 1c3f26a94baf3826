package browser

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

// submit opens a dialog, fills its fields, which are given as names and values by turns, and sends it.
func (b *tab) submit(dialog string, pairs ...string) {
	b.t.Helper()
	b.click("[data-open=" + dialog + "]")
	for i := 0; i < len(pairs); i += 2 {
		b.fill("#"+dialog+" "+named(pairs[i]), pairs[i+1])
	}
	b.click("#" + dialog + " .primary")
}

type order struct {
	Region string `json:"region" required:"true"`
	Limit  int    `json:"limit"`
}

func TestRunWithTypedParametersAndBackfill(t *testing.T) {
	s := newSite(t)
	access := s.Access("shop")
	w, err := worker.New(worker.Config{URL: s.NATSURL, App: "shop", Token: access.Token, Name: "typed"},
		worker.Func("order", func(_ context.Context, run *worker.Run[order]) error { return run.SetOutput(run.Params) }))
	require.NoError(t, err)
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, w.Run(t.Context())) })
	t.Cleanup(running.Wait)
	s.AwaitWorkers("shop", "till", "typed")
	s.Apply(`{app: shop, name: order, handler: order, params: {region: eu}, schedule: {cron: "0 0 * * *", zone: Asia/Shanghai}}`)

	b := s.admin()
	b.open("/jobs/shop/order")
	b.see("aside .times", "00:00:00 +08:00")
	b.submit("trigger", "params.limit", "7")
	b.see("#status", "Succeeded")
	assert.JSONEq(t, `{"region": "eu", "limit": 7}`, b.value("document.querySelector('#values pre').textContent"))

	b.open("/jobs/shop/order/backfill")
	b.click("[value=preview]")
	b.see(".answer", "This makes 7 runs.")
	b.see(".answer .times", "00:00:00 +08:00")
	assert.Equal(t, "0", b.count("#backfills tr"))
	b.click("[value=start]")
	b.see("#backfills", "7 / 7")
}

func TestManageAppsCalendarsAlertsAndTokens(t *testing.T) {
	s := newSite(t)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer receiver.Close()
	b := s.admin()

	b.open("/apps/shop")
	b.submit("settings", "title", "The shop", "max_running", "5")
	b.see(".head", "The shop")
	b.submit("new-credential")
	b.see("#new-credential pre", "jjw_")

	b.open("/calendars")
	b.submit("new-calendar", "calendar", "days", "exclude", "2031-02-03..2031-02-04 Festival")
	b.see("dd", "Festival")
	b.open("/calendars/days?year=2031")
	assert.Equal(t, "2", b.count(".months .holiday"))

	b.open("/alerts/channels")
	b.submit("new-channel", "name", "ops", "url", receiver.URL+"/private")
	b.click("#channel-ops button")
	b.toasted("was delivered")
	assert.NotContains(t, b.value("document.body.innerHTML"), "/private")

	s.Put(script("broken", "exit 1"))
	assert.Equal(t, job.Failed, s.AwaitEnd(s.start("broken")).Status)
	b.open("/")
	b.click("#trouble [name=id]")
	b.see("#trouble", "Acknowledged by admin")
	b.click("#trouble [name=for]")
	b.see("#trouble", "Silenced")

	b.open("/account")
	b.submit("new-token", "name", "deploy", "roles", "shop:editor")
	b.see("#new-token pre", "jj")
	b.click("#new-token [data-close]")
	b.click("[id^=token-] button")
	b.confirm()
	b.see(".empty", "Create a token")
}
