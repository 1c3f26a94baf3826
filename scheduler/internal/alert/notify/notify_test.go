package notify

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

const (
	token  = "tok-123456789"
	secret = "SECabcdef"
	markup = `<!channel> <at user_id="all"> <@bob> & "q"`
)

func message(n int, errorText string) api.AlertMessage {
	at := time.Date(2030, 1, 7, 18, 0, 0, 0, time.UTC)
	m := api.AlertMessage{ID: "msg_1", Counts: map[api.AlertEvent]int{api.AlertOpened: n}, Apps: map[string]int{"shop": n}}
	for range min(n, 50) {
		m.Alerts = append(m.Alerts, api.Alert{
			Event: api.AlertOpened, Zone: "Asia/Shanghai", Owner: "payments", Runbook: "call the bank\nOwner: nobody",
			Incident: api.Incident{
				ID: 3, Rule: api.RuleFailure, App: "shop", Job: "settle", Count: 2, Run: 42, Status: job.Failed, OpenedAt: at, ScheduledAt: at,
				Reason: &job.Reason{Code: job.ReasonError, Text: errorText, Shards: []int{1, 5}},
			},
		})
	}
	return m
}

type exchange struct {
	request    *http.Request
	body       []byte
	retryAfter time.Duration
	err        error
}

func send(t *testing.T, channel api.ChannelSpec, m api.AlertMessage, answer http.HandlerFunc) (x exchange) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		x.request = r
		x.body, _ = io.ReadAll(r.Body)
		answer(w, r)
	}))
	channel.URL = server.URL + "/send?key=" + token
	retryAfter, err := Sender{PublicURL: "https://jobs.example.com"}.Send(t.Context(), channel, "", m)
	server.Close()
	x.retryAfter, x.err = retryAfter, err
	return x
}

func of(kind api.ChannelKind, secret string) api.ChannelSpec {
	return api.ChannelSpec{ChannelSettings: api.ChannelSettings{Name: "ops", Kind: kind}, Secret: secret}
}

func saying(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
}

var fine = saying(`{"errcode":0,"code":0}`)

func (x exchange) at(t *testing.T, path ...string) any {
	require.NoError(t, x.err)
	var value any
	require.NoError(t, json.Unmarshal(x.body, &value))
	for _, name := range path {
		value = value.(map[string]any)[name]
	}
	return value
}

func mac(key, content string) string {
	h := hmac.New(sha256.New, []byte(key))
	h.Write([]byte(content))
	return base64.StdEncoding.EncodeToString(h.Sum(nil))
}

func TestWording(t *testing.T) {
	channel := of(api.ChannelWebhook, "")
	x := send(t, channel, message(1, "no funds"), fine)
	assert.Equal(t, "[jetjob] shop/settle failed (2 times)", x.at(t, "title"))
	assert.Equal(t, `Incident 3, since 2030-01-08 02:00:00 +08:00 Asia/Shanghai
Scheduled: 2030-01-08 02:00:00 +08:00 Asia/Shanghai
Run: https://jobs.example.com/runs/42
Error: no funds
Failed shards: 1 5
Owner: payments
Runbook: call the bank Owner: nobody`, x.at(t, "text"))

	channel.Language = "zh"
	assert.Equal(t, "[jetjob] shop/settle 运行失败（共 2 次）", send(t, channel, message(1, "x"), fine).at(t, "title"))
	assert.Equal(t, "[jetjob] 70 条告警：新增 70 条", send(t, channel, message(70, "x"), fine).at(t, "title"))
}

func TestEveryRuleAndEventHasWords(t *testing.T) {
	for _, w := range []writer{{Language: "en"}, {Language: "zh"}} {
		for _, rule := range api.Rules {
			for _, event := range []api.AlertEvent{api.AlertOpened, api.AlertReminder, api.AlertRecovered, api.AlertClosed} {
				headline := w.headline(&api.Alert{Event: event, Incident: api.Incident{Rule: rule, App: "shop", Count: 1, Status: job.Lost}})
				assert.Contains(t, headline, "shop")
				assert.NotContains(t, headline, "<no value>")
			}
		}
	}
}

func TestSignatures(t *testing.T) {
	recent := func(timestamp string, unit time.Duration) {
		n, err := strconv.ParseInt(timestamp, 10, 64)
		require.NoError(t, err)
		assert.WithinDuration(t, time.Now(), time.Unix(0, n*int64(unit)), time.Minute)
	}
	x := send(t, of(api.ChannelWebhook, "whsec_"+base64.StdEncoding.EncodeToString([]byte("key"))), message(1, "x"), fine)
	header := x.request.Header
	recent(header.Get("Webhook-Timestamp"), time.Second)
	assert.Equal(t, "msg_1", header.Get("Webhook-Id"))
	assert.Equal(t, "v1,"+mac("key", "msg_1."+header.Get("Webhook-Timestamp")+"."+string(x.body)), header.Get("Webhook-Signature"))

	query := send(t, of(api.ChannelDingTalk, secret), message(1, "x"), fine).request.URL.Query()
	recent(query.Get("timestamp"), time.Millisecond)
	assert.Equal(t, token, query.Get("key"))
	assert.Equal(t, mac(secret, query.Get("timestamp")+"\n"+secret), query.Get("sign"))

	x = send(t, of(api.ChannelFeishu, secret), message(1, "x"), fine)
	timestamp := x.at(t, "timestamp").(string)
	recent(timestamp, time.Second)
	assert.Equal(t, mac(timestamp+"\n"+secret, ""), x.at(t, "sign"))
}

func TestUsersTextMentionsNobody(t *testing.T) {
	x := send(t, of(api.ChannelSlack, ""), message(1, markup), saying("ok"))
	assert.Contains(t, x.at(t, "text"), `&lt;!channel&gt; &lt;at user_id="all"&gt; &lt;@bob&gt; &amp; "q"`)
	assert.Equal(t, false, x.at(t, "mrkdwn"))
	for _, kind := range []api.ChannelKind{api.ChannelWeCom, api.ChannelFeishu} {
		x := send(t, of(kind, ""), message(1, markup), fine)
		assert.Contains(t, fmt.Sprint(x.at(t)), "‹@bob›")
		assert.NotContains(t, fmt.Sprint(x.at(t)), "<")
	}
}

func TestMessagesFitTheirProviders(t *testing.T) {
	for _, filler := range []string{"x", "<", "错", `"`, "\xff"} {
		for _, n := range []int{1, 100_000} {
			m := message(n, strings.Repeat(filler, 300))
			m.Alerts[0].Runbook = strings.Repeat(filler, job.MaxTextBytes)
			text := send(t, of(api.ChannelWeCom, ""), m, fine).at(t, "text", "content").(string)
			assert.LessOrEqual(t, len(text), 2048)
			assert.True(t, utf8.ValidString(text))
			assert.Contains(t, text, "/runs/42")
			assert.Equal(t, n > 1, strings.Contains(text, "more: see jetjob alert list"))
			assert.LessOrEqual(t, len(send(t, of(api.ChannelSlack, ""), m, fine).at(t, "text").(string)), 4000)
			for _, kind := range []api.ChannelKind{api.ChannelFeishu, api.ChannelDingTalk} {
				assert.Less(t, len(send(t, of(kind, secret), m, fine).body), 20_000)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		kind       api.ChannelKind
		answer     http.HandlerFunc
		err        string
		retryAfter time.Duration
	}{
		{api.ChannelDingTalk, saying(`{"errcode":310000,"errmsg":"sign not match"}`), "code 310000: sign not match", 0},
		{api.ChannelDingTalk, saying(`{"errcode":410100,"errmsg":"too fast"}`), "too fast", 10 * time.Minute},
		{api.ChannelWeCom, saying(`{"errcode":45009,"errmsg":"limit"}`), "45009", time.Minute},
		{api.ChannelFeishu, saying(`{"code":11232,"msg":"limited"}`), "11232: limited", time.Minute},
		{api.ChannelFeishu, saying(`<html>welcome</html>`), "not that of a chat robot", 0},
		{api.ChannelSlack, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "30")
			w.WriteHeader(http.StatusTooManyRequests)
		}, "HTTP 429", 30 * time.Second},
		{api.ChannelWebhook, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/moved", http.StatusFound) }, "HTTP 302", 0},
		{api.ChannelWebhook, func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, r.URL.String()+" "+secret, http.StatusNotFound)
		}, "/send?key=*** ***", 0},
		{api.ChannelWebhook, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "EOF", 0},
	} {
		x := send(t, of(c.kind, secret), message(1, "x"), c.answer)
		require.ErrorContains(t, x.err, c.err)
		assert.NotContains(t, x.err.Error(), token)
		assert.Equal(t, c.retryAfter, x.retryAfter, c.err)
	}
}
