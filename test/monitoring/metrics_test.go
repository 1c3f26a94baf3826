package monitoring_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

const (
	rulesFile     = "../../docs/deploy/prometheus-rules.yaml"
	dashboardFile = "../../docs/deploy/grafana-dashboard.json"
	manualFile    = "../../docs/monitoring.md"
)

func scrape(t *testing.T, url, token string) string {
	status, body := get(t, url+"/metrics", token)
	require.Equal(t, http.StatusOK, status, body)
	return body
}

// sum adds up one series over some schedulers.
func sum(t *testing.T, series string, nodes ...*harness.Scheduler) (total float64) {
	for _, node := range nodes {
		for line := range strings.Lines(scrape(t, node.URL, node.Token)) {
			if text, ok := strings.CutPrefix(line, series+" "); ok {
				value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
				require.NoError(t, err)
				total += value
			}
		}
	}
	return total
}

// requireReaches waits for a sum to get as far as want, and requires that it has gone no further.
func requireReaches(t *testing.T, want float64, series string, nodes ...*harness.Scheduler) {
	t.Helper()
	var total float64
	harness.Await(t, fmt.Sprint(series, " to reach ", want), func() bool {
		total = sum(t, series, nodes...)
		return total >= want
	})
	require.InDelta(t, want, total, 0, series)
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func promtool(t *testing.T, input string, args ...string) {
	if _, err := exec.LookPath("promtool"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("it needs promtool, which Debian has in the package prometheus")
	}
	cmd := exec.CommandContext(t.Context(), "promtool", args...)
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func TestRules(t *testing.T) {
	t.Parallel()
	const tests = "testdata/rules-test.yaml"
	promtool(t, "", "check", "rules", rulesFile)
	promtool(t, "", "test", "rules", tests)
	for _, alert := range regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(read(t, rulesFile), -1) {
		assert.Contains(t, read(t, tests), "alertname: "+alert[1]+"\n")
	}
}

func TestTheDashboardsQueriesParse(t *testing.T) {
	t.Parallel()
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	require.NoError(t, json.Unmarshal([]byte(read(t, dashboardFile)), &dashboard))
	require.NotEmpty(t, dashboard.Panels)
	rules := "groups:\n- name: dashboard\n  rules:\n"
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			rules += "  - {record: r" + strconv.Itoa(len(rules)) + ", expr: " + strconv.Quote(strings.ReplaceAll(target.Expr, "$__rate_interval", "1m")) + "}\n"
		}
	}
	promtool(t, rules, "check", "rules", "/dev/stdin")
}

func TestWhatIsExportedAndToWhom(t *testing.T) {
	t.Parallel()
	s, address := harness.StartScheduler(t, harness.SchedulerConfig{}), harness.Address(t)
	harness.StartWorker(t, s.Access("shop"), "--allow=command", "--metrics-listen="+strings.TrimPrefix(address, "127.0.0.1:"))
	s.Apply(`{app: shop, name: tick, tags: [metrics], command: ["true"], schedule: {every: 1s}}`, `{app: shop, name: untagged, handler: h}`,
		`{app: vault, name: settle, tags: [metrics], handler: h}`)
	s.Trigger(job.Trigger{App: "vault", Job: "settle"})
	harness.Await(t, "a success", func() bool {
		return sum(t, `jetjob_job_runs_total{app="shop",job_name="tick",status="succeeded"}`, s) > 0
	})
	requireReaches(t, 1, `jetjob_runs_waiting{app="vault"}`, s)
	requireReaches(t, 64, `jetjob_slots{app="shop"}`, s)
	assert.Positive(t, sum(t, `jetjob_fire_lag_seconds_count`, s))
	assert.Positive(t, sum(t, `jetjob_commit_duration_seconds_sum`, s))

	ofScheduler := scrape(t, s.URL, s.Token)
	exported := ofScheduler + scrape(t, "http://"+address, "")
	assert.NotContains(t, exported, "untagged")
	names := regexp.MustCompile(`\bjetjob_[a-z_]+`)
	for _, name := range names.FindAllString(read(t, rulesFile)+read(t, dashboardFile)+read(t, manualFile), -1) {
		assert.True(t, regexp.MustCompile(`(?m)^(# TYPE )?`+name+`[ {]`).MatchString(exported), "%s is not exported", name)
	}
	for _, family := range regexp.MustCompile(`# TYPE (jetjob_\w+)`).FindAllStringSubmatch(exported, -1) {
		assert.Contains(t, read(t, manualFile), "`"+family[1]+"`")
	}

	status, _ := get(t, s.URL+"/metrics", "")
	assert.Equal(t, http.StatusUnauthorized, status)
	for line := range strings.Lines(scrape(t, s.URL, viewer(t, s, "shop"))) {
		assert.Regexp(t, `^#|app="shop"|^jetjob_(build_info|leader|ready)\b`, line)
	}
	t.Run("lint", func(t *testing.T) { promtool(t, ofScheduler, "check", "metrics") })
}

func TestAClusterCountsEachRunOnce(t *testing.T) {
	t.Parallel()
	const succeeded, lastSuccess = `jetjob_runs_total{app="shop",status="succeeded"}`, `jetjob_job_last_success_timestamp_seconds{app="shop",job_name="sell"}`
	c := harness.StartCluster(t, harness.SchedulerConfig{NATSURL: harness.StartNATS(t).URL})
	first := c.Leader()
	harness.NewWitness(t).StartWorker(first.Access("shop"))
	first.Apply(`{app: shop, name: sell, tags: [metrics], handler: witness}`)
	var last *job.Run
	for _, node := range c.Nodes {
		last = node.AwaitEnd(node.Trigger(job.Trigger{App: "shop", Job: "sell"}))
	}
	requireReaches(t, 3, succeeded, c.Nodes...)
	harness.Await(t, "one worker", func() bool { return sum(t, `jetjob_workers{app="shop"}`, c.Nodes...) == 1 })

	counted := sum(t, succeeded, c.Others(first)...)
	first.Kill()
	next := c.Leader()
	first.Start()
	harness.Await(t, "the last success", func() bool { return int64(sum(t, lastSuccess, c.Nodes...)) == last.EndedAt.Unix() })
	next.AwaitEnd(next.Trigger(job.Trigger{App: "shop", Job: "sell"}))
	requireReaches(t, counted+1, succeeded, c.Nodes...) // neither a replay nor a takeover counts a run again
}
