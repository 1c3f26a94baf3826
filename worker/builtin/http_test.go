package builtin_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker/builtin"
	"github.com/jetjob/jetjob/worker/workertest"
)

type site struct {
	url, host string
	calls     atomic.Int32
}

// newSite answers /STATUS with that status and an account of the request. The query's "to" is its Location.
func newSite(t *testing.T) *site {
	s := &site{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.calls.Add(1)
		status, _ := strconv.Atoi(r.URL.Path[1:])
		padding, _ := strconv.Atoi(r.URL.Query().Get("pad"))
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Location", r.URL.Query().Get("to"))
		w.Header().Set("Retry-After", "7")
		w.WriteHeader(status)
		fmt.Fprintf(w, "%s%s key=%s keyed=%t type=%s body=%s", strings.Repeat(".", padding),
			r.Method, r.Header.Get("X-Key"), r.Header.Get("Idempotency-Key") != "", r.Header.Get("Content-Type"), body)
	}))
	t.Cleanup(server.Close)
	s.url, s.host = server.URL, server.Listener.Addr().String()
	return s
}

func call(t *testing.T, c job.HTTPCall, params any, hosts ...string) workertest.Outcome {
	t.Helper()
	t.Setenv("JETJOB_SECRET_KEY", "s3cret-value")
	c.Headers = map[string]string{"X-Key": "${KEY}"}
	return run(t.Context(), t, builtin.Config{AllowHosts: hosts}, workertest.Attempt{
		Action: &subjects.Action{HTTP: &c, Secrets: []string{"KEY"}}, Params: params,
	})
}

func TestTheMethodAndTheBodyHaveDefaults(t *testing.T) {
	s := newSite(t)
	for _, c := range []struct {
		method, body string
		params       any
		want         string
	}{
		{"", "", nil, "GET key=*** keyed=true type= body="},
		{"", "", []int{1}, "POST key=*** keyed=true type=application/json body=[1]"},
		{"GET", "", []int{1}, "GET key=*** keyed=true type= body="},
		{"PUT", "text", []int{1}, "PUT key=*** keyed=true type= body=text"},
	} {
		got := call(t, job.HTTPCall{URL: s.url + "/200", Method: c.method, Body: c.body}, c.params, s.host)
		require.Equal(t, job.Succeeded, got.Status)
		require.Equal(t, c.want+"\n", got.Text("stdout"))
		require.Equal(t, strconv.Quote(c.want), string(got.Output))
	}
}

func TestTheStatusDecides(t *testing.T) {
	s := newSite(t)
	got := call(t, job.HTTPCall{URL: s.url + "/503?token=private"}, nil, s.host)
	require.Equal(t, "GET "+s.url+"/503 answered 503 Service Unavailable: GET key=*** keyed=true type= body=", got.Error)
	require.Equal(t, 7*time.Second, got.RetryAfter)

	require.Equal(t, job.Failed, call(t, job.HTTPCall{URL: s.url + "/200", Expect: []int{201}}, nil, s.host).Status)
	require.Equal(t, job.Succeeded, call(t, job.HTTPCall{URL: s.url + "/302?to=/500", Expect: []int{302}}, nil, s.host).Status)
	require.Contains(t, call(t, job.HTTPCall{URL: s.url + "/302?to=/200", Body: "work"}, nil, s.host).Error, "would turn it into GET")
}

func TestRedirectsKeepToTheAllowListAndShedSecrets(t *testing.T) {
	home, other := newSite(t), newSite(t)
	away := job.HTTPCall{URL: home.url + "/307?to=" + other.url + "/200"}
	require.Contains(t, call(t, job.HTTPCall{URL: other.url + "/200"}, nil, home.host).Error, "--allow-host "+other.host)
	require.Contains(t, call(t, away, nil, home.host).Error, "--allow-host "+other.host)
	require.Zero(t, other.calls.Load())

	require.Contains(t, call(t, job.HTTPCall{URL: home.url + "/307?to=/200"}, nil, home.host).Text("stdout"), "key=*** ")
	require.Contains(t, call(t, away, nil, home.host, other.host).Text("stdout"), "key= ")
	andBack := job.HTTPCall{URL: home.url + "/307?to=" + other.url + "/307?to=" + home.url + "/200"}
	require.Contains(t, call(t, andBack, nil, home.host, other.host).Text("stdout"), "key= ")
}

func TestALongResponseIsCutOutsideASecret(t *testing.T) {
	s := newSite(t)
	got := call(t, job.HTTPCall{URL: fmt.Sprintf("%s/200?pad=%d", s.url, job.MaxOutputBytes-len("GET key=s3c"))}, nil, s.host)
	require.Equal(t, job.Succeeded, got.Status)
	require.Equal(t, "GET key=***", strings.NewReplacer(".", "", "\n", "").Replace(got.Text("stdout")))
	require.Contains(t, got.Text("warn"), "cut at 64 KiB")
	require.Empty(t, got.Output)
}
