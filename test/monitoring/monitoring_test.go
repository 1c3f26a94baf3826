// Package monitoring_test judges the metrics, traces, logs and events of real processes.
package monitoring_test

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

func get(t *testing.T, url, token string) (status int, body string) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(text)
}

// viewer issues a token that may view one app.
func viewer(t *testing.T, s *harness.Scheduler, app string) string {
	token, err := s.Client.IssueToken(t.Context(), api.NewToken{Name: "viewer", Roles: api.Roles{{App: app, Role: api.Viewer}}})
	require.NoError(t, err)
	return token.Secret
}

func TestLogsAreQuietWhenAllIsWell(t *testing.T) {
	t.Parallel()
	s := harness.StartScheduler(t, harness.SchedulerConfig{Flags: []string{"--log-format=json", "--disk-reserve=1MiB"}})
	w := harness.StartWorker(t, s.Access("shop"), "--allow=script", "--log-format=json")
	s.Apply(`{app: shop, name: good, script: {lang: shell, source: echo hello}}`, `{app: shop, name: bad, script: {lang: shell, source: exit 1}}`)
	for range 10 {
		s.AwaitEnd(s.Trigger(job.Trigger{App: "shop", Job: "good"}))
		s.AwaitEnd(s.Trigger(job.Trigger{App: "shop", Job: "bad"}))
	}
	w.Stop()
	s.Stop()
	s.Start()
	s.Stop()

	known := []string{"time", "level", "msg", "app", "worker", "node", "url", "nats", "file", "handlers", "running"}
	lines := 0
	for line := range strings.Lines(s.Output() + w.Output()) {
		if strings.HasPrefix(line, "-- started at") { // by the harness
			continue
		}
		var entry map[string]any
		require.NoError(t, json.Unmarshal([]byte(line), &entry), line)
		assert.Equal(t, "info", entry["level"], line)
		assert.Subset(t, known, slices.Collect(maps.Keys(entry)), line)
		lines++
	}
	assert.Greater(t, lines, 3)
	assert.Less(t, lines, 15, "nothing is logged for a run")
}
