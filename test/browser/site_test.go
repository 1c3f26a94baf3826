package browser

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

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
