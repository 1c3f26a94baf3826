package placeholder_test

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/placeholder"
	"github.com/jetjob/jetjob/subjects/job"
)

// at is Wednesday 31 March 2027, 02:30 in Shanghai.
var at = time.Date(2027, 3, 30, 18, 30, 0, 0, time.UTC)

func command(arg string) *job.Spec {
	return &job.Spec{Command: []string{"echo", arg}, Schedule: &job.Schedule{Cron: "CRON_TZ=Asia/Shanghai 30 2 * * *"}}
}

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		"{{scheduled}}": "2027-03-31T02:30:00+08:00",
		"--day={{ scheduled -1d | YYYY-MM-DD }}!":                   "--day=2027-03-30!",
		"{{scheduled-1mo|yyyyMMdd}}":                                "20270228",
		"{{scheduled -1mo start of month}}":                         "2027-02-01T00:00:00+08:00",
		"{{scheduled end of week | YYYY/M/D HH:mm:ss.SSS}}":         "2027/4/4 23:59:59.999",
		"{{scheduled start of quarter +1y | YYYY[Q]Q MM-DD}}":       "2028Q1 01-01",
		"{{scheduled -90m start of hour | HH}}{{scheduled | unix}}": "011806431400",
		"{{scheduled in UTC | YYYY年M月D日}}":                          "2027年3月30日",
		"{{!scheduled -1d}} {{!!scheduled}} {{scheduled | DD}}":     "{{scheduled -1d}} {{!scheduled}} 31",
		// Days keep the clock's time across a change, hours do not, and a skipped midnight stays in its day.
		"{{scheduled in Europe/Berlin -3d}} {{scheduled in Europe/Berlin -72h}}": "2027-03-27T20:30:00+01:00 2027-03-27T19:30:00+01:00",
		"{{scheduled in America/Havana -16d start of day}}":                      "2027-03-14T01:00:00-04:00",
	} {
		template, err := placeholder.Parse(command(text))
		require.NoError(t, err, text)
		require.Equal(t, []string{"echo", want}, template.Command(at), text)
	}
}

func TestOrdinaryTextMakesNoTemplate(t *testing.T) {
	for _, text := range []string{"${HOME} ${scheduled:-x} $scheduled", "{{.Names}}", "{{ schedule_id }}", `{"a":{"scheduled":{}}}`, "{{! note }}", "{{"} {
		template, err := placeholder.Parse(command(text))
		require.NoError(t, err, text)
		require.Nil(t, template, text)
	}
	plain := &job.Spec{Handler: "h", Params: json.RawMessage(`{"a":1}`)}
	require.Zero(t, testing.AllocsPerRun(10, func() { _, _ = placeholder.Parse(plain) }))
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"{{scheduled_at}}":                   "is written {{scheduled}}",
		"{{scheduled -1d}":                   "not closed",
		"{{scheduled -1}}":                   "is not a step",
		"{{scheduled YYYY-MM-DD}}":           "a format goes after |",
		"{{scheduled in Mars/Base}}":         "unknown time zone",
		"{{scheduled | YYYY-mm-DD}}":         "for the month, write MM",
		"{{scheduled | HH:MM}}":              "for the minute, write mm",
		"{{scheduled | %Y-%m-%d}}":           "is not part of a format",
		"{{scheduled | 2006-01-02}}":         "is not part of a format",
		"{{scheduled | YYYY[$(id)]}}":        "is not part of a format",
		`{{scheduled | YYYY"MM}}`:            "cannot hold a quote",
		"{{scheduled |}}":                    "shows no part of the time",
		strings.Repeat("{{scheduled}}", 101): "more than 100",
	} {
		_, err := placeholder.Parse(command(text))
		require.ErrorContains(t, err, want, text)
		require.ErrorContains(t, err, "command[1]: ")
	}
	_, err := placeholder.Parse(&job.Spec{Command: []string{"run-{{scheduled}}"}})
	require.ErrorContains(t, err, "the program cannot")
}

func TestValuesStayData(t *testing.T) {
	const text, want = "{{scheduled in Asia/Shanghai | YYYY/MM/DD HH:mmZ}}", "2027/03/31 02:30+08:00"
	spec := &job.Spec{
		Params: json.RawMessage(`{"n":1.50,"at":["\"` + text + `\""]}`),
		HTTP: &job.HTTPCall{
			URL: "https://example.com/" + text + "?at=" + text + "&b=1", Body: "at=" + text,
			Headers: map[string]string{"X-At": text, "Authorization": "Bearer ${TOKEN}", "content-type": "application/x-www-form-urlencoded"},
		},
	}
	template, err := placeholder.Parse(spec)
	require.NoError(t, err)
	require.JSONEq(t, `{"n":1.50,"at":["\"`+want+`\""]}`, string(template.Params(at)))

	call := template.HTTP(at)
	address, err := url.Parse(call.URL)
	require.NoError(t, err)
	require.Equal(t, "/2027%2F03%2F31%2002%3A30%2B08%3A00", address.EscapedPath())
	require.Equal(t, url.Values{"at": {want}, "b": {"1"}}, address.Query())
	form, err := url.ParseQuery(call.Body)
	require.NoError(t, err)
	require.Equal(t, want, form.Get("at"))
	require.Equal(t, want, call.Headers["X-At"])
	require.Equal(t, "Bearer ${TOKEN}", call.Headers["Authorization"])
	require.Equal(t, text, spec.HTTP.Headers["X-At"], "the definition is shared, and must not change")
}
