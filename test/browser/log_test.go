package browser

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
)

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
