package browser

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
)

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
	b.click("[name=language]")
	b.see("aside", "回滚到版本 1")
}
