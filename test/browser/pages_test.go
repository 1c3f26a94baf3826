package browser

import (
	_ "embed"
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

//go:embed testdata/inspect.js
var inspection string

func TestEveryPageKeepsMarkupAsTextAndIsLegible(t *testing.T) {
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
	chinese := map[string]string{
		"/": "shop/odd", "/jobs": "每年 1 月 1 日 00:00", "/jobs/new": "新建任务", "/jobs/shop/odd": markup, "/jobs/shop/odd/edit": markup,
		"/jobs/shop/odd/script": markup, "/jobs/shop/odd/revisions": markup, "/jobs/shop/odd/backfill": "补跑", "/jobs/shop/odd/yaml": markup,
		"/runs": "触发条件未满足", run: markup, "/alerts": "运行失败", "/alerts/channels": "渠道", "/apps": "shop", "/apps/shop": "till", "/workers": "till",
		"/calendars": markup, "/calendars/days": markup, "/users": "用户", "/account": "admin", "/audit": markup, "/cluster": "已就绪", "/nowhere": "未找到",
	}
	b.do(chromedp.EmulateViewport(375, 700))
	for path, text := range chinese {
		b.open(path)
		b.see("main", text)
		assert.Equal(t, "0", b.count(".smuggled"), path)
		assert.NotRegexp(t, `\bui\.\w|<no value>|ZgotmplZ`, b.value("document.body.innerHTML + document.body.innerText"), path)
		b.inspect(path, "light")
	}
	b.open("/audit")
	b.see("main", "日历 days")
	b.click("[name=language]")
	b.await("document.documentElement.lang === 'en'")
	for path := range chinese {
		b.do(chromedp.EmulateViewport(375, 700))
		b.open(path)
		b.inspect(path, "dark")
		b.do(chromedp.EmulateViewport(900, 700)) // the narrowest with the menu at the side
		b.inspect(path, "light")
	}
}

// inspect fails on what is too faint, too wide or without a name, in the page and its dialogs.
func (b *tab) inspect(path, theme string) {
	b.t.Helper()
	b.value("document.documentElement.dataset.theme = %s", theme)
	faults, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](inspection))
	require.NoError(b.t, err)
	assert.Empty(b.t, faults, "%s, %s", path, theme)
}

func TestAPhoneReachesEverySectionAndShowsItsFilters(t *testing.T) {
	s := newSite(t)
	s.Put(script("ours", "true"), &job.Spec{App: "vault", Name: "theirs", Handler: "h"})
	b := s.admin()
	b.see(`#figures [href$="/jobs"] b`, "2")
	b.choose(named("app"), "vault")
	b.see(`#figures [href$="/jobs?app=vault"] b`, "1")

	b.do(chromedp.EmulateViewport(375, 700))
	b.click(".more")
	b.click(`#more [href$="/cluster"]`)
	b.see("h1", "Cluster")
	b.open("/jobs?app=vault")
	b.see(".filters select", "vault")
}
