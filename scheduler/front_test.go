package scheduler

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.uber.org/zap"
)

func TestAStartIsExplainedToBrowsersAndToPrograms(t *testing.T) {
	f := newFront(zap.NewNop())
	f.waiting("waiting for <b> to copy its data into the cluster")
	ask := func(accept string) *httptest.ResponseRecorder {
		w, r := httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/jobs", nil)
		r.Header = http.Header{"Accept": {accept}, "Accept-Language": {"zh-CN"}}
		f.ServeHTTP(w, r)
		assert.Equal(t, http.StatusServiceUnavailable, w.Code)
		return w
	}
	page := ask("text/html,*/*;q=0.8")
	assert.Contains(t, page.Body.String(), "正在等待 &lt;b&gt; 把数据复制到集群")
	problem := ask("*/*")
	assert.Equal(t, "application/problem+json", problem.Header().Get("Content-Type"))
	assert.Contains(t, problem.Body.String(), "not ready: waiting for")
}
