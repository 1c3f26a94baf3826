package job_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
)

// specWith returns job a/n with more fields, given as JSON members. It has a handler unless they name an action.
func specWith(t *testing.T, members string) job.Spec {
	t.Helper()
	spec := job.Spec{App: "a", Name: "n"}
	require.NoError(t, json.Unmarshal([]byte("{"+members+"}"), &spec))
	if spec.HandlerName() == "" && !strings.Contains(members, `"handler"`) {
		spec.Handler = "h"
	}
	return spec
}

func TestValidateAccepts(t *testing.T) {
	for _, members := range []string{
		`"name":"` + strings.Repeat("n", job.MaxNameLength) + `","title":"对账 🎉","tags":["财务"],"runbook":"one\ntwo"`,
		`"handler":"com.example.Job#run","labels":{"example.com/gpu":""},"priority":-1000,"shards":10000`,
		`"overlap":"allow","max_running":2,"misfire":"all","misfire_window":"1h","after":{"jobs":["b/n"]}`,
		`"schedule":{"every":"100ms","start":"2027-01-01T00:00:00Z","end":"2027-01-01T00:00:00Z"},"retry":{"delay":"2h"}`,
		`"command":["echo",""],"secrets":["DB_PASSWORD"],"params":"` + strings.Repeat("x", job.MaxParamsBytes-2) + `"`,
		`"script":{"lang":"shell","source":"` + strings.Repeat("x", job.MaxScriptBytes) + `"}`,
		`"http":{"url":"https://[::1]:8443/a?b","method":"PUT","headers":{"X-Key":"${KEY}"},"expect":[204]}`,
	} {
		spec := specWith(t, members)
		require.NoError(t, spec.Validate(), "%.100s", members)
	}
}

func TestValidateNamesTheFieldAndTheMend(t *testing.T) {
	for _, c := range []struct{ members, field, mend string }{
		{`"app":""`, "app", "required"},
		{`"name":"a.b"`, "name", "title"},
		{`"name":"` + strings.Repeat("n", 65) + `"`, "name", "64"},
		{`"title":"a\u001b[2J"`, "title", "plain line"},
		{`"tags":["a","a"]`, "tags[1]", "twice"},
		{`"workers":[` + strings.Repeat(`"w",`, 256) + `"w"]`, "workers", "256"},
		{`"workers":["w "]`, "workers[0]", "blank"},
		{`"labels":{"":"x"}`, "labels", "empty"},
		{`"labels":{"os":"a\nb"}`, "labels.os", "plain line"},
		{`"handler":""`, "handler", "nothing to run"},
		{`"handler":"h","command":["x"]`, "command", "keep one"},
		{`"handler":"builtin:shell"`, "handler", "colon"},
		{`"secrets":["A"]`, "secrets", "only scripts"},
		{`"command":["x"],"secrets":["A=hunter2"]`, "secrets[0]", "DB_PASSWORD"},
		{`"command":["x"],"secrets":["JETJOB_WORKER_TOKEN"]`, "secrets[0]", "worker's own"},
		{`"command":[""]`, "command", "program"},
		{`"command":["x","a\u0000"]`, "command[1]", "NUL"},
		{`"xxl_job_id":-1`, "xxl_job_id", "0 to 2147483647"},
		{`"script":{"source":"x"}`, "script.lang", "shell, python"},
		{`"script":{"lang":"ruby","source":"x"}`, "script.lang", "shell, python"},
		{`"script":{"lang":"shell","source":" "}`, "script.source", "empty"},
		{`"script":{"lang":"shell","source":"` + strings.Repeat("x", job.MaxScriptBytes+1) + `"}`, "script.source", "shorten"},
		{`"script":{"lang":"shell","source":"` + strings.Repeat(`\"`, job.MaxScriptBytes) + `"}`, "script", "800 KiB"},
		{`"http":{"url":"ftp://u:hunter2@h/"}`, "http.url", "https://"},
		{`"http":{"url":"http://:80"}`, "http.url", "https://"},
		{`"http":{"url":"http://h","method":"FETCH"}`, "http.method", "GET"},
		{`"http":{"url":"http://h","headers":{"a b":""}}`, "http.headers.a b", "Content-Type"},
		{`"http":{"url":"http://h","headers":{"A":"hunter2\r\nB: c"}}`, "http.headers.A", "plain line"},
		{`"http":{"url":"http://h","headers":{"A":"","a":""}}`, "http.headers.a", "keep one"},
		{`"http":{"url":"http://h","expect":[200,42]}`, "http.expect[1]", "100 to 599"},
		{`"params":"` + strings.Repeat("x", job.MaxParamsBytes) + `"`, "params", "64 KiB"},
		{`"schedule":{}`, "schedule", "needs one"},
		{`"schedule":{"cron":"@daily","every":"1s"}`, "schedule.every", "keep one"},
		{`"schedule":{"fixed_delay":"99ms"}`, "schedule.fixed_delay", "100ms"},
		{`"schedule":{"every":"100.5ms"}`, "schedule.every", "whole milliseconds"},
		{`"schedule":{"at":"0027-01-01T00:00:00Z"}`, "schedule.at", "1970 to 2199"},
		{`"schedule":{"at":"2027-01-02T00:00:00Z","end":"2027-01-01T00:00:00Z"}`, "schedule.at", "never run"},
		{`"schedule":{"every":"1s","start":"2027-01-02T00:00:00Z","end":"2027-01-01T00:00:00Z"}`, "schedule.end", "later"},
		{`"after":{"jobs":["a/b","a/c"],"fan_out":true}`, "after.fan_out", "one parent"},
		{`"after":{"jobs":["a/b/c"]}`, "after.jobs[0]", "APP/JOB"},
		{`"after":{"jobs":["a/n"]}`, "after.jobs[0]", "itself"},
		{`"route":"nearest"`, "route", "round_robin"},
		{`"route":"broadcast","shards":2`, "shards", "remove one"},
		{`"priority":1001`, "priority", "-1000 to 1000"},
		{`"max_running":2`, "max_running", "overlap to allow"},
		{`"misfire_window":"1h"`, "misfire_window", "misfire to all"},
		{`"timeout":"-1s"`, "timeout", "positive"},
		{`"retry":{"count":1001}`, "retry.count", "0 to 1000"},
		{`"retry":{"delay":"1m","max_delay":"1s"}`, "retry.max_delay", "1m or more"},
	} {
		spec := specWith(t, c.members)
		var fault *job.FieldError
		require.ErrorAs(t, spec.Validate(), &fault, "%.100s", c.members)
		assert.Equal(t, c.field, fault.Field)
		assert.Contains(t, fault.Message, c.mend)
		assert.NotContains(t, fault.Error(), "hunter2")
	}

	broken := job.Spec{App: "a", Name: "n", Handler: "h", Params: []byte("{a")}
	broken.Normalize()
	require.ErrorContains(t, broken.Validate(), "params: is not valid JSON")
}

func TestValidateAppAndName(t *testing.T) {
	require.NoError(t, job.ValidateName("Billing_2-eu"))
	require.ErrorIs(t, job.ValidateName("billing.>"), job.ErrInvalid)
	require.NoError(t, (&job.AppSpec{Name: "a", Workers: []string{"w.1"}, MaxRunning: 3}).Validate())
	require.ErrorContains(t, (&job.AppSpec{Name: "a", MaxRunning: -1}).Validate(), "max_running")
}

func TestNormalize(t *testing.T) {
	for members, canonical := range map[string]string{
		`"params":null,"tags":[],"labels":{},"shards":1`:                         ``,
		`"route":"Pool","overlap":"QUEUE","misfire":" once"`:                     ``,
		`"retry":{"on_lost":true,"max_delay":"60m"}`:                             ``,
		`"route":"Round-Robin","misfire":"ALL","misfire_window":"24h"`:           `"route":"round_robin","misfire":"all"`,
		`"params":{ "b" : [1.10, 1e400], "a": "\u003c\u4e2d\/", "c": "\ud800" }`: `"params":{"b":[1.10,1e400],"a":"<中/","c":"\ud800"}`,
		`"after":{"jobs":["extract"]}`:                                           `"after":{"jobs":["a/extract"]}`,
		`"script":{"lang":"Bash","source":"\ufeffa\r\nb\r\r\nc\rd"}`:             `"script":{"lang":"shell","source":"a\nb\nc\rd"}`,
		`"http":{"url":" http://h ","method":"post","headers":{}}`:               `"http":{"url":"http://h","method":"POST"}`,

		`"schedule":{"cron":" 0  9\t* * * ","zone":"utc","end":"2027-01-01T08:00:00+08:00"}`: `"schedule":{"cron":"0 9 * * *","end":"2027-01-01T00:00:00Z"}`,
	} {
		original := specWith(t, members)
		spec := original
		for range 2 {
			spec.Normalize()
			assert.Equal(t, specWith(t, canonical), spec, members)
		}
		assert.Equal(t, specWith(t, members), original, "a shallow copy must leave the original alone")
	}
}
