package client_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

// These tests script what a scheduler cannot be made to do on cue: vanish at a given byte.

// scripted answers its nth request with the nth step, and any later one with the last.
type scripted struct {
	*httptest.Server
	requests atomic.Int64
}

func serve(t *testing.T, steps ...http.HandlerFunc) *scripted {
	s := &scripted{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		steps[min(int(s.requests.Add(1)), len(steps))-1](w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func vanish(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func connect(t *testing.T, addresses ...string) *client.Client {
	c, err := client.New(client.Config{URL: strings.Join(addresses, ", "), Token: "secret"})
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

var settle = job.Trigger{App: "billing", Job: "settle"}

func TestFailsOverWhenNothingWasSent(t *testing.T) {
	up, down := serve(t, answer(201, `{"id":7}`)), serve(t, vanish)
	down.Close()
	run, err := connect(t, down.URL, up.URL).Trigger(t.Context(), settle)
	require.NoError(t, err)
	assert.EqualValues(t, 7, run.ID)

	_, err = connect(t, down.URL).Trigger(t.Context(), settle)
	require.ErrorIs(t, err, job.ErrUnavailable)
	require.NotErrorIs(t, err, client.ErrUnanswered)
}

func TestNeverResendsWhatMayHaveTakenEffect(t *testing.T) {
	keyed := job.Trigger{App: "billing", Job: "settle", Key: "k"}
	for name, failure := range map[string]http.HandlerFunc{
		"connection lost": vanish,
		"no leader":       answer(503, `{"code":"unavailable","detail":"no leader"}`),
		"gateway timeout": answer(504, "<html>"),
	} {
		t.Run(name, func(t *testing.T) {
			first, second := serve(t, failure), serve(t, answer(201, `{"items":[{"run":1},{"run":2}]}`))
			c := connect(t, first.URL, second.URL)
			_, err := c.TriggerMany(t.Context(), []job.Trigger{keyed, settle})
			require.ErrorIs(t, err, job.ErrUnavailable)
			assert.Zero(t, second.requests.Load())

			_, err = c.TriggerMany(t.Context(), []job.Trigger{settle, settle})
			require.NoError(t, err, "the next call goes to the next address")

			_, err = connect(t, first.URL, second.URL).TriggerMany(t.Context(), []job.Trigger{keyed, keyed})
			require.NoError(t, err, "with keys it is safe to resend")
			assert.EqualValues(t, 2, first.requests.Load())
		})
	}
}

func TestALostAnswerIsToldFromARefusal(t *testing.T) {
	for _, lose := range []http.HandlerFunc{vanish, answer(502, ""), answer(503, ""), answer(504, "<html>")} {
		c := connect(t, serve(t, lose).URL)
		_, err := c.Trigger(t.Context(), settle)
		require.ErrorIs(t, err, client.ErrUnanswered)

		_, err = c.Run(t.Context(), 7)
		require.ErrorIs(t, err, job.ErrUnavailable)
		require.NotErrorIs(t, err, client.ErrUnanswered, "a read has no effect")
	}
}

func TestNothingIsSentPastAFailedHandshake(t *testing.T) {
	untrusted := httptest.NewUnstartedServer(http.HandlerFunc(vanish))
	untrusted.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	untrusted.StartTLS()
	t.Cleanup(untrusted.Close)
	plain := strings.Replace(serve(t, vanish).URL, "http:", "https:", 1)
	for _, address := range []string{untrusted.URL, plain} {
		_, err := connect(t, address).Trigger(t.Context(), settle)
		require.ErrorIs(t, err, job.ErrUnavailable)
		require.NotErrorIs(t, err, client.ErrUnanswered)

		_, err = connect(t, address, serve(t, answer(201, `{"id":7}`)).URL).Trigger(t.Context(), settle)
		require.NoError(t, err)
	}
}

func TestANegativeLimitIsNone(t *testing.T) {
	c := connect(t, serve(t, answer(200, `{"items":[{}]}`)).URL)
	entries, err := client.Collect(c.Audit(t.Context(), job.AuditFilter{Limit: -1}))
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestAwaitRidesOutAnOutage(t *testing.T) {
	s := serve(t, vanish, answer(502, ""), answer(200, `{"status":"running"}`), answer(200, `{"status":"failed"}`))
	run, err := connect(t, s.URL).Await(t.Context(), 7)
	require.NoError(t, err)
	assert.Equal(t, job.Failed, run.Status)

	_, err = connect(t, serve(t, answer(404, `{"code":"not_found"}`)).URL).Await(t.Context(), 7)
	require.ErrorIs(t, err, job.ErrNotFound)

	ctx, cancel := context.WithCancel(t.Context())
	s = serve(t, vanish, func(w http.ResponseWriter, r *http.Request) { cancel(); vanish(w, r) })
	_, err = connect(t, s.URL).Await(ctx, 7)
	require.ErrorIs(t, err, context.Canceled)
}

func TestFollowResumesAfterTheLastWholeLine(t *testing.T) {
	from := func(attempt, line, body string, end http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			assert.Equal(t, attempt, r.FormValue("from_attempt"))
			assert.Equal(t, line, r.FormValue("from_line"))
			fmt.Fprint(w, body)
			assert.NoError(t, http.NewResponseController(w).Flush())
			if end != nil {
				end(w, r)
			}
		}
	}
	s := serve(t,
		from("", "", `{"attempt":5,"line":3,"text":"a"}`+"\n"+`{"attempt":5,"li`, vanish),
		from("5", "4", `{"attempt":9,"line":0,"text":"b"}`+"\n"+`{"problem":{"code":"unavailable"}}`+"\n", nil),
		from("9", "1", `{"attempt":9,"line":1,"text":"c"}`+"\n", nil),
	)
	var text string
	for line, err := range connect(t, s.URL).Logs(t.Context(), 7, api.LogQuery{Follow: true}) {
		require.NoError(t, err)
		text += line.Text
	}
	assert.Equal(t, "abc", text)

	s = serve(t, from("", "", `{"text":"a"}`+"\n", vanish))
	_, err := client.Collect(connect(t, s.URL).Logs(t.Context(), 7, api.LogQuery{}))
	require.ErrorIs(t, err, job.ErrUnavailable, "a cut log is not taken for a whole one")
}

func TestNamesStayInTheirSegment(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/behind/api/v1/jobs/%2E%2E/a%2Fb%3Fc", r.RequestURI)
		w.WriteHeader(http.StatusNoContent)
	})
	require.NoError(t, connect(t, s.URL+"/behind/").DeleteJob(t.Context(), job.Ref{App: "..", Name: "a/b?c"}, 0))
}

func TestBadRequestsAreNotSent(t *testing.T) {
	s := serve(t, vanish)
	c := connect(t, s.URL)
	for _, params := range []string{`{"a":`, `1,"key":"k"`, `"` + strings.Repeat("x", job.MaxRequestBytes) + `"`} {
		_, err := c.Trigger(t.Context(), job.Trigger{App: "a", Job: "b", Params: json.RawMessage(params)})
		require.ErrorIs(t, err, job.ErrInvalid)
	}
	_, err := c.Job(t.Context(), job.Ref{App: "billing"})
	require.ErrorIs(t, err, job.ErrInvalid)
	assert.Zero(t, s.requests.Load())
}

func TestARedirectIsNoSuccess(t *testing.T) {
	s := serve(t, http.RedirectHandler("/login", http.StatusFound).ServeHTTP, answer(200, "{}"))
	_, err := connect(t, s.URL).Resume(t.Context(), job.Ref{App: "a", Name: "b"})
	require.ErrorContains(t, err, "check the URL")
}

func TestBadConfigurationShowsNoSecret(t *testing.T) {
	for _, config := range []client.Config{{URL: "localhost:8080"}, {URL: "nats://u:hush@localhost"}, {URL: "http://localhost,"}, {Token: "hush\nhush"}} {
		_, err := client.New(config)
		require.Error(t, err)
		assert.NotContains(t, err.Error(), "hush")
	}
}
