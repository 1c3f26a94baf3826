package browser

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

const password = "a long enough password"

// site is a scheduler behind a proxy, under a path prefix, with a worker that runs scripts.
type site struct {
	*harness.Scheduler
	t     *testing.T
	proxy *httptest.Server
	base  string
}

func newSite(t *testing.T) *site {
	needBrowser(t)
	t.Parallel()
	proxy := httptest.NewUnstartedServer(nil)
	base := "http://" + proxy.Listener.Addr().String() + "/ops"
	s := harness.StartScheduler(t, harness.SchedulerConfig{Flags: []string{"--public-url=" + base}})
	target, err := url.Parse(s.URL)
	require.NoError(t, err)
	proxy.Config.Handler = &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(target) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	proxy.Start()
	t.Cleanup(func() { proxy.CloseClientConnections(); proxy.Close() })
	harness.StartWorker(t, s.Access("shop"), "--allow=script", "--name=till")
	s.AwaitWorkers("shop", "till")
	return &site{s, t, proxy, base}
}

func (s *site) admin() *tab { return newTab(s.t, s.base).signInWith(s.Token) }

func (s *site) job(name string) job.Info {
	info, err := s.Client.Job(s.t.Context(), job.Ref{App: "shop", Name: name})
	require.NoError(s.t, err)
	return info
}

func (s *site) start(name string) int64 { return s.Trigger(job.Trigger{App: "shop", Job: name}) }

func script(name, source string) *job.Spec {
	return &job.Spec{App: "shop", Name: name, Script: &job.Script{Lang: job.LangShell, Source: source}}
}

func TestCreateAJobAndSeeItFire(t *testing.T) {
	s := newSite(t)
	b := s.admin()
	b.click(`main a[href$="/jobs/new"]`)
	b.fill(named("name"), "no spaces")
	b.fill(named("title"), "每日结算")
	b.click(`[name=_action][value=script]`)
	b.fill(named("script.source"), "echo fired")
	b.choose("[data-part=pattern]", "{time} * * MON-FRI")
	b.see("#schedule-preview", "At 02:00, on Monday to Friday")
	assert.Equal(t, "5", b.count("#schedule-preview li"))
	b.fill(named("schedule.cron"), "* * * * * ?")
	b.click(".save-bar .primary")
	b.await("document.querySelector('.field:has([name=name][aria-invalid]) .complaint')")
	assert.Equal(t, "echo fired", b.value("document.querySelector('.editor textarea').value"))

	b.fill(named("name"), "settle")
	b.click(".save-bar .primary")
	b.see("#recent", "Succeeded")
	assert.Equal(t, "每日结算", s.job("settle").Spec.Title)

	b.open("/jobs?q=结算")
	b.click(".switch")
	b.see(".jobs", "Paused")
	assert.True(t, s.job("settle").Paused)
	b.click("[data-all]")
	b.click(".bulk [value=delete]")
	b.confirm()
	b.see("#list", "No job matches")
}

func TestTheFormKeepsEveryFieldAndShowsAConcurrentEdit(t *testing.T) {
	s := newSite(t)
	s.Put(script("first", "true"))
	s.Apply(`{app: shop, name: rich, title: T, owner: O, tags: [a, b], runbook: "one\ntwo", xxl_job_id: 7, paused: true,
schedule: {cron: "0 9 * * *", zone: Asia/Shanghai, start: 2031-01-02T03:04:05+08:00, jitter: 5s}, after: {jobs: [first], on: either, match: day},
command: [printf, " a b ", ""], params: {z: 12345678901234567890, a: [1.50]}, secrets: [KEY], labels: {region: eu}, workers: [till],
route: hash, shards: 3, priority: -2, overlap: allow, max_running: 4, misfire: all, misfire_window: 2h, timeout: 90s,
retry: {count: 2, delay: 1s, on_lost: false}, alerts: {failure: false, no_success_for: 0s, succeed_by: "05:00"}}`)
	before := s.job("rich")
	b := s.admin()
	b.open("/jobs/shop/rich/edit")
	b.fill(named("title"), "mine")
	theirs := *before.Spec
	theirs.Owner = "someone else"
	s.Put(&theirs)

	b.click(".save-bar .primary")
	b.see(".answer .diff .added", "owner: someone else")
	assert.Equal(t, "T", s.job("rich").Spec.Title)
	b.click(named("overwrite"))
	b.click(".save-bar .primary")
	b.see("#overview", "Details")
	want, after := *before.Spec, s.job("rich")
	want.Title = "mine"
	assert.Equal(t, &want, after.Spec)
	assert.True(t, after.Paused)
}

func TestEditAScriptRunItAndRollItBack(t *testing.T) {
	s := newSite(t)
	s.Put(script("greet", "echo old\n"))
	b := s.admin()
	b.open("/jobs/shop/greet/script")
	b.fill(".editor textarea", "if true; then")
	b.do(chromedp.KeyEvent(kb.Enter + "echo new" + kb.Enter))
	b.do(chromedp.KeyEvent(kb.Tab, chromedp.KeyModifiers(kb.ModifierShift)), chromedp.KeyEvent("fi"))
	b.see(".editor .keyword", "fi")
	b.fill("#script [name=note]", "say something new")
	b.click("#script [value=run]")
	b.see("#log .line", "new")
	b.see("#watched", "Succeeded")
	assert.Equal(t, "if true; then\n    echo new\nfi", s.job("greet").Spec.Script.Source)

	b.click(`.tabs [href$="/revisions"]`)
	b.see(".diff .removed", "echo old")
	b.see("aside", "say something new")
	b.click(`[name=revision][value="1"]`)
	b.confirm()
	b.see("aside", "Revision 3")
	assert.Equal(t, "echo old\n", s.job("greet").Spec.Script.Source)
}

func TestFollowALogThroughABreakAndCancel(t *testing.T) {
	s := newSite(t)
	s.Put(script("endless", "i=0; while true; do i=$((i+1)); echo $i; sleep 0.05; done"))
	b := s.admin()
	b.open("/jobs/shop/endless")
	b.click("[data-open=trigger]")
	b.await("(e => e && setTimeout(() => { e.click(); e.click(); }))(document.querySelector('#trigger[open] .primary'))")
	b.see("#log .line", "3")
	require.Len(t, s.Runs(job.RunFilter{}), 1, "a double click makes one run")

	b.value("(sign => new MutationObserver(() => window.broke ||= !sign.hidden).observe(sign, {attributes: true}))(document.querySelector('[data-show=retrying]'))")
	s.proxy.CloseClientConnections()
	b.await("window.broke")
	b.await("document.querySelectorAll('#log .line').length > Number(%s) + 5", b.count("#log .line"))
	assert.Equal(t, "true", b.value("[...document.querySelectorAll('#log .line')].every((line, i) => line.textContent == i + 1)"), "each line once")

	b.click("#cancel")
	b.confirm()
	b.see("#status", "Cancelled")
	b.click("#to-mark")
	b.fill(named("reason"), "done by hand")
	b.click("#mark .primary")
	b.see("#marked", "done by hand")
}

func TestALongLogIsShownByTheWindow(t *testing.T) {
	s := newSite(t)
	s.Put(script("chatty", "seq -f 'line %g.' 30000"))
	id := s.AwaitEnd(s.start("chatty")).ID
	b := s.admin()
	b.open(fmt.Sprint("/runs/", id))
	b.see("#log .line", "line 30000.")
	assert.Equal(t, "1000", b.count("#log .line"))
	b.click("[data-go=earlier]")
	b.see("#log .line:last-child", "line 29000.")
	b.click("[data-go=start]")
	b.see("#log .line:first-child", "line 1.")
	b.click("[data-go=later]")
	b.see("#log .line:first-child", "line 1001.")
	b.fill("#log input", "LINE 12345.")
	b.see("#log mark", "line 12345.")
	assert.Equal(t, "1", b.count("#log .line"))

	status, text := s.request(http.MethodGet, fmt.Sprintf("/runs/%d/log.txt", id), nil)
	assert.Equal(t, []int{http.StatusOK, 30000}, []int{status, strings.Count(text, "\n")})
}

func (s *site) request(method, path string, header http.Header) (status int, body string) {
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.base+path, nil)
	require.NoError(s.t, err)
	if header != nil {
		request.Header = header
	}
	request.AddCookie(&http.Cookie{Name: "jetjob_session", Value: s.Token})
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return response.StatusCode, string(text)
}

func TestAViewerSignsInAndIsRefused(t *testing.T) {
	s := newSite(t)
	s.Put(script("ours", "true"), &job.Spec{App: "vault", Name: "theirs", Handler: "h"})
	admin := s.admin()
	admin.open("/users")
	admin.click("[data-open=new-user]")
	admin.fill("#new-user [name=name]", "vera")
	admin.fill("#new-user [name=roles]", "shop:viewer")
	admin.click("#new-user .primary")
	admin.see("#new-user pre", api.SetupPath)

	b := newTab(t, "")
	b.open(admin.value("document.querySelector('#new-user pre').textContent"))
	b.fill(named("password"), password)
	b.click(".primary")
	b.click(`[formaction$="/signout"]`)
	b.see("h1", "Sign in")

	b.base = s.base
	b.open("/jobs?state=active")
	b.fill(named("user"), "vera")
	b.fill(named("password"), "not the password")
	b.click(".primary")
	b.see(".complaint", "is wrong")
	b.fill(named("password"), password)
	b.click(".primary")
	b.see(".jobs", "ours")
	assert.Equal(t, s.base+"/jobs?state=active", b.value("location.href"))
	assert.NotContains(t, b.value("document.body.innerHTML"), "vault")
	assert.Equal(t, "0", b.count(`main [href$="/new"], .bulk, .switch:enabled, nav [href$="/users"]`))

	b.await("(e => (e.disabled = false, e.click(), true))(document.querySelector('.switch'))")
	b.toasted("Your role does not allow this")
	for _, path := range []string{"/jobs/shop/ours/edit", "/jobs/new", "/jobs/vault/theirs", "/users", "/audit"} {
		b.open(path)
		b.see("h1", "Your role does not allow this")
	}
	status, _ := s.request(http.MethodPost, "/jobs/shop/ours/pause", http.Header{"Sec-Fetch-Site": {"cross-site"}})
	assert.Equal(t, http.StatusForbidden, status)
	assert.False(t, s.job("ours").Paused)
}

func TestEveryPageKeepsMarkupAsTextAndFitsAPhone(t *testing.T) {
	const markup = `</textarea>"'><img class=smuggled src=x>`
	s := newSite(t)
	spec := script("odd", "cat <<'END'\n"+markup+"\nEND\nexit 1")
	spec.Title, spec.Owner, spec.Runbook, spec.Params = markup, markup, markup, fmt.Appendf(nil, "%q", markup)
	spec.Schedule = &job.Schedule{Cron: "0 0 1 1 *", Calendar: "days"}
	child := script("child", "true")
	child.After = &job.After{Jobs: []string{"odd"}}
	_, err := s.Client.Apply(t.Context(), api.Apply{
		Jobs: []*job.Spec{spec, child}, Note: markup, Calendars: []*job.Calendar{{Name: "days", Title: markup, Weekend: []string{}}},
	})
	require.NoError(t, err)
	run := fmt.Sprint("/runs/", s.AwaitEnd(s.start("odd")).ID)

	b := s.admin()
	b.open(run)
	b.see("#log .line", markup)
	b.see("#reason", markup)
	b.see("#flow .node.skipped", "shop/child")
	b.await("document.querySelector('.brand img').naturalWidth")
	b.click("[name=language]")
	b.see("#status", "失败")
	b.do(chromedp.EmulateViewport(375, 700))
	for path, text := range map[string]string{
		"/": "shop/odd", "/jobs": "每年 1 月 1 日 00:00", "/jobs/new": "新建任务", "/jobs/shop/odd": markup, "/jobs/shop/odd/edit": markup,
		"/jobs/shop/odd/script": markup, "/jobs/shop/odd/revisions": markup, "/jobs/shop/odd/backfill": "补跑", "/jobs/shop/odd/yaml": markup,
		"/runs": "触发条件未满足", run: markup, "/alerts": "运行失败", "/alerts/channels": "渠道", "/apps": "shop", "/apps/shop": "till", "/workers": "till",
		"/calendars": markup, "/calendars/days": markup, "/users": "用户", "/account": "admin", "/audit": markup, "/cluster": "已就绪", "/nowhere": "未找到",
	} {
		b.open(path)
		b.see("main", text)
		assert.Equal(t, "0", b.count(".smuggled"), path)
		assert.Equal(t, "0", b.value("document.documentElement.scrollWidth - document.documentElement.clientWidth"), "%s is too wide", path)
		assert.NotRegexp(t, `\bui\.\w|<no value>|ZgotmplZ`, b.value("document.body.innerHTML + document.body.innerText"), path)
	}
}
