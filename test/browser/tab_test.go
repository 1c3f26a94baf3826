package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// patience bounds one step. It is reached only by a test that fails.
const patience = time.Minute

// chromium is the one browser of all tests. It is nil if none is installed.
var chromium context.Context

func TestMain(m *testing.M) {
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			os.Exit(runWith(m, path))
		}
	}
	os.Exit(m.Run())
}

func runWith(m *testing.M, path string) int {
	// chromedp turns the sandbox off by itself, and only for root, for whom Chromium does not start otherwise.
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("accept-lang", "en-US"), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.StartTimeout(patience),
	)...)
	defer stop()
	ctx, cancel := chromedp.NewContext(ctx)
	defer cancel()
	if err := chromedp.Do(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "cannot start", path+":", err)
		return 1
	}
	chromium = ctx
	return m.Run()
}

// tab is a visitor with cookies of their own. Any error of a script fails the test.
type tab struct {
	t    *testing.T
	ctx  context.Context
	base string
}

func needBrowser(t *testing.T) {
	if chromium == nil && os.Getenv("CI") == "true" {
		t.Fatal("the browser tests need Chromium: install it, or set CHROMIUM to its path")
	} else if chromium == nil {
		t.Skip("skipped the browser tests: install Chromium, or set CHROMIUM to its path")
	}
}

func newTab(t *testing.T, base string) *tab {
	var mu sync.Mutex
	var faults []string
	ctx, cancel := chromedp.NewContext(chromium, chromedp.WithNewBrowserContext(), chromedp.WithListener(func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			details, _ := json.Marshal(e.ExceptionDetails)
			faults = append(faults, string(details))
		case *cdplog.EventEntryAdded: // such as a breach of the content policy; a refusal's status is no fault
			if e.Entry.Level == "error" && (e.Entry.Source != "network" || strings.Contains(e.Entry.URL, "/static/") && strings.Contains(e.Entry.Text, "404")) {
				faults = append(faults, e.Entry.Text)
			}
		}
	}))
	t.Cleanup(func() {
		cancel()
		mu.Lock()
		defer mu.Unlock()
		assert.Empty(t, faults)
	})
	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(1280, 800)))
	return &tab{t, ctx, base}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}

// js fills the verbs of a script with values as JSON.
func js(format string, values ...any) string {
	for i, value := range values {
		text, _ := json.Marshal(value)
		values[i] = string(text)
	}
	return fmt.Sprintf(format, values...)
}

// await evaluates a script until it is true, across any loads of pages.
func (b *tab) await(format string, values ...any) {
	b.t.Helper()
	script := js("'ready' in document.documentElement.dataset && Boolean("+format+")", values...)
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	for tick := time.Tick(25 * time.Millisecond); ctx.Err() == nil; <-tick {
		if done, _ := chromedp.Run(ctx, chromedp.Evaluate[bool](script)); done {
			return
		}
	}
	b.t.Fatalf("never true: %s\n%s", script, b.value("location.href + '\\n' + document.body.innerText.slice(0, 3000)"))
}

func (b *tab) value(format string, values ...any) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](js("String("+format+")", values...)))
	require.NoError(b.t, err)
	return text
}

func (b *tab) open(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.base + path))
	b.await("true")
}

// see waits until some visible element that matches has the text.
func (b *tab) see(selector, text string) {
	b.t.Helper()
	b.await("[...document.querySelectorAll(%s)].some(e => e.checkVisibility() && e.textContent.includes(%s))", selector, text)
}

// toasted does not ask that the toast still shows, because it goes by itself.
func (b *tab) toasted(text string) {
	b.t.Helper()
	b.await("document.getElementById('toast').textContent.includes(%s)", text)
}

func (b *tab) count(selector string) string {
	return b.value("document.querySelectorAll(%s).length", selector)
}

// click finds and clicks in one step, because a live page may move things between two.
func (b *tab) click(selector string) {
	b.t.Helper()
	b.await("(e => e?.checkVisibility() && !e.disabled && setTimeout(() => e.click()))(document.querySelector(%s))", selector)
}

// fill replaces the text of a field by typing.
func (b *tab) fill(selector, text string) {
	b.t.Helper()
	b.await("(e => e?.checkVisibility() && (e.focus(), e.select(), document.execCommand('insertText', false, %s)))(document.querySelector(%s))", text, selector)
}

func (b *tab) choose(selector, value string) {
	b.t.Helper()
	b.await("(e => e && (e.value = %s, ['input', 'change'].every(type => e.dispatchEvent(new Event(type, {bubbles: true})))))(document.querySelector(%s))", value, selector)
}

func (b *tab) confirm() { b.t.Helper(); b.click("#confirm[open] [value=yes]") }

func named(name string) string { return fmt.Sprintf("[name=%q]", name) }

func (b *tab) signInWith(token string) *tab {
	b.t.Helper()
	b.do(chromedp.Navigate(b.base + "/signin#" + token))
	b.await("document.querySelector('.side nav')")
	return b
}
