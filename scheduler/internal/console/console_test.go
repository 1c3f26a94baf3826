package console

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/words"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestASignInLeadsOnlyToTheConsole(t *testing.T) {
	assert.Equal(t, "/runs?status=failed", ownPath("/runs?status=failed"))
	for _, next := range []string{"", "jobs", "//example.com", "https://example.com", `/\example.com`, "/\t/example.com", "javascript:1"} {
		assert.Equal(t, "/", ownPath(next), next)
	}
}

func TestHighlightingKeepsTheText(t *testing.T) {
	const text = "if [ \"<b>\" ]; then # 注释\r\n\techo $x 'open\n\n&amp;"
	for _, lang := range append(slices.Clone(job.Langs), "yaml", "unknown") {
		for _, limit := range []time.Duration{0, time.Minute} {
			marked := string(highlight(string(lang), text, limit))
			plain := regexp.MustCompile(`</?(div|span)[^>]*>`).ReplaceAllString(strings.ReplaceAll(marked, "</div><div>", "\n"), "")
			assert.Equal(t, text, html.UnescapeString(plain), lang)
			assert.NotContains(t, plain, "<", lang)
			assert.Equal(t, limit > 0 && lang != "unknown", strings.Contains(marked, "<span"), lang)
		}
	}
}

func TestAFlowIsDrawnFromLeftToRightWithoutOverlap(t *testing.T) {
	g := drawFlow(api.Flow{
		Steps: []*job.Run{{ID: 1, App: "x", Job: "a"}}, Pending: []string{"x/d", "x/c", "x/b"},
		Edges: []api.Edge{{From: "x/a", To: "x/b"}, {From: "x/a", To: "x/c"}, {From: "x/a", To: "x/d"}, {From: "x/b", To: "x/d"}, {From: "x/d", To: "y/unseen"}},
	}, 1)
	places := map[string][2]int{}
	for _, n := range g.Nodes {
		places[n.Job] = [2]int{n.X / columnPitch, n.Y / rowPitch}
	}
	assert.Equal(t, map[string][2]int{"x/a": {0, 0}, "x/b": {1, 0}, "x/c": {1, 1}, "x/d": {2, 0}}, places)
	assert.Len(t, g.Edges, 4)
}

func TestARelativeTimeIsTheNearest(t *testing.T) {
	v := &visit{lang: words.English}
	for d, want := range map[time.Duration]string{
		59 * time.Second: "59 s", time.Minute - time.Millisecond: "1 min", 4*time.Hour - time.Minute: "4 h", 2*day - time.Minute: "2 days", 30*day - time.Minute: "30 days",
	} {
		assert.Equal(t, want, v.roughly(d))
	}
}

func TestAReasonGivesItsTimeOnTheVisitorsClock(t *testing.T) {
	reason := &job.Reason{Code: job.ReasonRetry, Until: time.Date(2031, 1, 2, 3, 4, 5, 0, time.UTC)}
	for _, lang := range []words.Language{words.English, words.Chinese} {
		v := &visit{lang: lang, zone: time.FixedZone("", 8*60*60)}
		assert.Contains(t, v.reason(reason), "2031-01-02 11:04:05")
	}
}
