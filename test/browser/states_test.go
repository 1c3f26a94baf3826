package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/jetjob/jetjob/test/harness"
)

func TestANewClusterIsSeenStartingEmptyAndWithANodeDown(t *testing.T) {
	needBrowser(t)
	t.Parallel()
	c := harness.NewCluster(t, harness.SchedulerConfig{})
	first := c.Nodes[0]
	first.Process.Start()
	b := newTab(t, first.URL)
	harness.Await(t, "the wait for the others", func() bool { return strings.Contains(first.Output(), "a new cluster needs all") })
	b.do(chromedp.Navigate(first.URL + "/signin#kept"))
	harness.Await(t, "the reason", func() bool { // the page may be loading again
		shown, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("document.body.innerText.includes('a new cluster needs all')"))
		return shown
	})
	c.Start()
	b.see("h1", "Sign in")

	b.open("/setup") // or the next address would differ only in its fragment
	b.signInWith(first.Token)
	for path, advice := range map[string]string{
		"/runs": "Go to the jobs", "/runs?status=failed": "Clear the filters", "/audit?who=nobody": "Clear the filters", "/workers": "Go to the apps",
	} {
		b.open(path)
		b.see(".empty a", advice)
	}

	b.open("/cluster")
	b.see(".notice.good", "ready")
	c.Nodes[1].Stop()
	b.see(".notice.warn", "Jobs still fire")
	assert.Equal(t, "0", b.count(".notice.good"))
	b.do(chromedp.EmulateViewport(375, 700))
	b.inspect("/cluster", "dark")
}
