package jobfile_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/jetjob/jetjob/scheduler/jobfile"
	"github.com/jetjob/jetjob/subjects/job"
)

// head is a valid job of three lines.
const head = "app: a\nname: n\nhandler: h\n"

func TestMain(m *testing.M) {
	// A fixed seed keeps runs alike. The command line can still choose another.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func sample(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("testdata/jobs.yaml")
	require.NoError(t, err)
	return string(text)
}

func read(t testing.TB, text string) *jobfile.File {
	t.Helper()
	file, err := jobfile.Read("jobs.yaml", strings.NewReader(text))
	require.NoError(t, err, "%.500s", text)
	return file
}

func TestOtherSpellingsOfAFileReadTheSame(t *testing.T) {
	clean := sample(t)
	want := read(t, clean).Jobs
	require.Len(t, want, 2)

	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(windows)
		require.NoError(t, err)
		return text
	}
	asJSON := func(value any) string {
		text, err := json.MarshalIndent(value, "", "\t")
		require.NoError(t, err)
		return string(text)
	}
	for name, text := range map[string]string{
		"CRLF":            windows,
		"UTF-8 BOM":       "\ufeff" + windows,
		"joined files":    "\ufeff" + strings.Replace(clean, "---\n", "---\n\ufeff", 1),
		"UTF-16 LE":       utf16(unicode.LittleEndian),
		"UTF-16 BE":       utf16(unicode.BigEndian),
		"empty documents": "---\n---\n# nothing\n---\n" + clean + "---\n\n---",
		"tabs":            strings.NewReplacer("name: ", "name:\t", "skip", "skip\t", "0 0 2", "0\t0\t2").Replace(clean),
		"letter case":     strings.NewReplacer("round_robin", "Round-Robin", "skip", "SKIP", "shell", "Bash", "false", "No", "shards: 8", "shards: 8.0").Replace(clean),
		"nulls":           clean + "owner:\nschedule: null\nparams: ~\n",
		"JSON list":       asJSON(want),
		"JSON values":     asJSON(want[0]) + "\n" + asJSON(want[1]),
		"JSON documents":  asJSON(want[0]) + "\n---\n" + asJSON(want[1]),
	} {
		assert.Equal(t, want, read(t, text).Jobs, name)
	}
	assert.Empty(t, read(t, "").Jobs)
	assert.Empty(t, read(t, "# nothing\n").Jobs)
}

func TestScalarsBecomeTheTextAsTyped(t *testing.T) {
	spec := read(t, "app: 007\nname: 2024\ntitle: 1.10\ncommand: [sleep, 5, ~, null, 0x1F]\nlabels: {gpu: True, 1: no}\nshards: '010'").Jobs[0]
	assert.Equal(t, job.Spec{
		App: "007", Name: "2024", Title: "1.10", Shards: 10,
		Command: []string{"sleep", "5", "~", "null", "0x1F"}, Labels: map[string]string{"gpu": "True", "1": "no"},
	}, spec)
}

func TestParamsArriveExactly(t *testing.T) {
	for written, want := range map[string]string{
		`[123456789012345678901234567890, 1.10, -0, 1e400, .5]`: `[123456789012345678901234567890,1.10,-0,1e400,0.5]`,
		`["007", 007, no, On, 2027-03-01, 12:30, +8613, .inf]`:  `["007","007","no","On","2027-03-01","12:30","+8613",".inf"]`,
		`{z: True, a: ~, 1: "1", b: !!str 2, c: a<b}`:           `{"z":true,"a":null,"1":"1","b":"2","c":"a<b"}`,
		`{x: &x {a: 1, b: 2}, y: {<<: *x, b: 3}}`:               `{"x":{"a":1,"b":2},"y":{"b":3,"a":1}}`,
		`plain text`:            `"plain text"`,
		`""`:                    `""`,
		`!json '{"a":1,"a":2}'`: `{"a":1,"a":2}`,
	} {
		got := string(read(t, head+"params: "+written).Jobs[0].Params)
		assert.Equal(t, want, got)
	}
	escaped := read(t, `{"app":"a","name":"n","handler":"h","params":"\ud83c\udf89"}`)
	assert.Equal(t, `"🎉"`, string(escaped.Jobs[0].Params))
}

func TestJobsInAListCanShareFields(t *testing.T) {
	jobs := read(t, "- &base {app: a, name: one, handler: h}\n- <<: *base\n  name: two\n").Jobs
	assert.Equal(t, []job.Spec{{App: "a", Name: "one", Handler: "h"}, {App: "a", Name: "two", Handler: "h"}}, jobs)
}

func TestTimes(t *testing.T) {
	for fields, want := range map[string]string{
		"at: 2027-03-01T02:00:00+08:00, zone: America/New_York":  "2027-02-28T18:00:00Z",
		"at: 2027-03-01 02:00, zone: Asia/Shanghai":              "2027-02-28T18:00:00Z",
		"at: 2027/3/1 2:00:05.25":                                "2027-03-01T02:00:05.25Z",
		"at: 2027-03-01 2:30 pm, zone: utc":                      "2027-03-01T14:30:00Z",
		"at: 2027-03-01 02:00 UTC, zone: Asia/Shanghai":          "2027-03-01T02:00:00Z",
		"at: 2027-03-01 02:00:00 -0500":                          "2027-03-01T07:00:00Z",
		"at: 1 Mar 2027 02:00":                                   "2027-03-01T02:00:00Z",
		"at: 'March 1, 2027'":                                    "2027-03-01T00:00:00Z",
		"at: 2027-03-01, zone: Asia/Shanghai":                    "2027-02-28T16:00:00Z",
		"at: 2027-03-14 02:30, zone: America/New_York":           "2027-03-14T07:00:00Z", // skipped
		"at: 2027-10-31 02:30, zone: Europe/Berlin":              "2027-10-31T00:30:00Z", // repeated
		"end: 2027-03-01, every: 1h, zone: Asia/Shanghai":        "2027-03-01T15:59:59Z",
		"end: 2027-03-01 00:00, cron: CRON_TZ=Asia/Tokyo @daily": "2027-02-28T15:00:00Z",
	} {
		s := read(t, head+"schedule: {"+fields+"}").Jobs[0].Schedule
		got := s.At
		if got.IsZero() {
			got = s.End
		}
		assert.Equal(t, want, got.Format(time.RFC3339Nano), fields)
	}
}

func TestErrorsNameThePlaceAndTheMend(t *testing.T) {
	for _, c := range []struct{ text, place, mend string }{
		{head + "timout: 5m", "4: timout", "did you mean timeout?"},
		{head + "retry:\n  maxDelay: 5m", "5: retry.maxDelay", "did you mean max_delay?"},
		{head + "cron: '@daily'", "4: cron", "belongs inside schedule"},
		{head + "xyzzy: 1", "4: xyzzy", "the fields here are app, name"},
		{head + `"\e[2J": 1`, `4: "\x1b[2J"`, "not a field"},
		{head + "name: m", "4: name", "already set at line 2"},
		{head + "params: {a: 1,\n a: 2}", "5: params.a", "already set at line 4"},
		{head + "---\n" + head, "6: name", "a/n is already defined at line 2"},
		{head + "schedule:\n  cron: */5 * * * *", "5: schedule.cron", `cron: "*/5 * * * *"`},
		{head + "schedule: {cron: @daily, zone: UTC}", "4: schedule.cron", `cron: "@daily"`},
		{head + "schedule: {cron: 0 9,18 * * *}", "4: schedule.18 * * *", "put quotes"},
		{head + "schedule: 0 9 * * *", "4: schedule", "{cron: ...}"},
		{head + "schedule:\n  zone: UTC\n  cron: 0 25 * * *", "6: schedule.cron", "use 0 to 23"},
		{head + "schedule:\n  at: 2027-03-01\n  zone: Mars/Base", "6: schedule.zone", "IANA"},
		{head + "schedule: {at: 01/02/2027}", "4: schedule.at", "ambiguous"},
		{head + "schedule: {at: 2027-02-30}", "4: schedule.at", "real date"},
		{head + "schedule: {at: [1]}", "4: schedule.at", "real date"},
		{head + "schedule: {at: 2027-03-01 02:00 CST}", "4: schedule.at", "+08:00"},
		{head + "schedule: {every: 1h, end: 9999-12-31}", "4: schedule.end", "leave the field out"},
		{head + "timeout: 30", "4: timeout", "30s, 30m or 30h"},
		{head + "timeout: 1d", "4: timeout", "24h"},
		{head + "shards: many", "4: shards", "digits"},
		{head + "paused: maybe", "4: paused", "true"},
		{head + "tags:\n- a\n- a", "6: tags[1]", "twice"},
		{head + "labels: {gpu:true}", "4: labels.gpu:true", "space after the colon"},
		{head + "title: [a] b", "4: title", "quotes"},
		{head + "title: a: b", "4: title", "quotes"},
		{head + "title: !urgent", "4: title", "quotes"},
		{head + "title: \"open\nowner: me", "4: title", "close the quotes"},
		{head + `title: "C:\jobs"`, "4: title", "single quotes"},
		{head + "title: \x01", "4", "escape"},
		{head + "title: \xb6\xd4", "4", "save the file as UTF-8"},
		{head + "retry:\n\tcount: 1", "5", "spaces, not tabs"},
		{"app: a\nname: n\ncommand: echo hi", "3: command", "[backup, --all]"},
		{"\n\napp: a\nhandler: h", "3: name", "is required"},
		{"```yaml\n" + head + "```", "1", "Markdown"},
		{"// jobs\n" + head, "1", "with #"},
		{"app:\u00a0a\nname: n", "1", "no-break"},
		{"app: a\nname：n\nhandler: h", "2", "full-width colon"},
		{"// jobs\n{\n\"app\": \"a\"}", "1", "with #"},
		{"hello", "1", "not a job"},
		{"{\n\"app\": \"a\",\n\"name\": \"n n\"}", "3: name", "A-Z"},
	} {
		_, err := jobfile.Read("jobs.yaml", strings.NewReader(c.text))
		if assert.ErrorIs(t, err, job.ErrInvalid, c.text) {
			assert.Contains(t, err.Error(), "jobs.yaml:"+c.place+": ")
			assert.Contains(t, err.Error(), c.mend)
		}
	}
}

func TestUnboundedInputIsRefused(t *testing.T) {
	bomb := func(level string) string {
		var text strings.Builder
		text.WriteString(head + "params:\n  l0: &l0 {a: b}\n")
		for i := range 40 {
			fmt.Fprintf(&text, "  l%d: &l%[1]d "+level+"\n", i+1, i)
		}
		return text.String()
	}
	var wide strings.Builder
	wide.WriteString("- &base {app: a, name: n, command: [" + strings.Repeat("x", 500<<10) + "]}\n")
	for i := range 1000 {
		fmt.Fprintf(&wide, "- {<<: *base, name: n%d}\n", i)
	}
	for _, c := range []struct{ text, cause string }{
		{strings.Repeat("#", 32<<20+1), "larger than 32 MiB"},
		{bomb("[*l%[2]d, *l%[2]d]"), "aliases expanded"},
		{bomb("{<<: [*l%[2]d, *l%[2]d]}"), "aliases expanded"},
		{wide.String(), "aliases expand the file"},
		{head + "params: &p [*p]", "refers to itself"},
		{head + "labels: &p {<<: *p}", "refers to itself"},
		{head + "params: " + strings.Repeat("[", 101) + strings.Repeat("]", 101), "100 levels"},
		{strings.Repeat("[", 1<<20), "nest it less"},
	} {
		_, err := jobfile.Read("jobs.yaml", strings.NewReader(c.text))
		require.ErrorContains(t, err, c.cause)
	}
	read(t, head+"params: "+strings.Repeat("[", 100)+strings.Repeat("]", 100))
}

func TestLocate(t *testing.T) {
	file := read(t, sample(t))
	for _, c := range []struct {
		index int
		field string
		line  int
	}{{0, "schedule.cron", 7}, {0, "schedule.jitter", 6}, {1, "after.jobs[0]", 25}, {1, "timeout", 23}, {1, "", 23}, {2, "name", 0}} {
		filename, line := file.Locate(c.index, c.field)
		assert.Equal(t, "jobs.yaml", filename)
		assert.Equal(t, c.line, line, c.field)
	}
}

func BenchmarkRead(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, "---\napp: a\nname: n%d\nhandler: h\nschedule: {cron: '0 %d 2 * * ?'}\nparams: {id: %[1]d}\n", i, i%60)
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				require.Len(b, read(b, text.String()).Jobs, n)
			}
		})
	}
}
