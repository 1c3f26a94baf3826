package jobfile_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/jetjob/jetjob/scheduler/jobfile"
	"github.com/jetjob/jetjob/subjects/job"
)

func write(t require.TestingT, specs ...job.Spec) string {
	var out bytes.Buffer
	require.NoError(t, jobfile.Write(&out, specs))
	return out.String()
}

func TestWriteIsTidy(t *testing.T) {
	require.Equal(t, `app: billing
name: settle
title: Nightly settlement
tags: [finance, nightly]
schedule:
  cron: 0 0 2 * * ?
  zone: Asia/Shanghai
  start: "2027-03-01T00:00:00+08:00"
  end: "2027-12-31T18:00:00+08:00"
handler: settle
params:
  region: eu
  rate: 1.10
  account: "007"
route: round_robin
shards: 8
overlap: skip
timeout: 10m
retry:
  count: 3
  delay: 10s
  max_delay: 5m
paused: false
---
app: billing
name: report
after:
  jobs: [billing/settle]
script:
  lang: shell
  source: |
    set -e
    echo "report for $1"
labels:
  gpu: "true"
`, write(t, read(t, sample(t)).Jobs...))
	require.Empty(t, write(t))
}

func TestRealScriptsAreWrittenAsBlocks(t *testing.T) {
	for _, source := range []string{"echo 你好\nexit 0", "if x; then\n\techo\nfi\n", "echo a \necho b\n", "echo 🎉 👩\u200d🔧\n", "\n  echo\n\n"} {
		spec := job.Spec{App: "a", Name: "n", Script: &job.Script{Lang: job.LangShell, Source: source}}
		text := write(t, spec)
		require.Contains(t, text, "source: |")
		require.Equal(t, source, read(t, text).Jobs[0].Script.Source)
	}
}

// awkwardText is rich in what YAML gives a meaning to.
func awkwardText() *rapid.Generator[string] {
	pieces := append(strings.Fields(`- --- ... # : ? * & ! | > ' " % @ \ , [ ] { } ~ << = a 中 🎉 null true no 0 007 1.10 .5 1e999 0x1F 2027-03-01 !json`),
		" ", "  ", "\n", "\n\n", "\t", "\r", "\r\n", "\x01", "\x7f", "\u0085", "\u00a0", "\u2028", "\ufeff", "\ufffd", "\u200d", "\ue000000041", strings.Repeat("long ", 300))
	piece := rapid.OneOf(rapid.SampledFrom(pieces), rapid.SampledFrom([]string{" ", "\n", "\t", "x"}), rapid.StringN(0, 2, -1))
	return rapid.Map(rapid.SliceOfN(piece, 0, 6), func(parts []string) string { return strings.Join(parts, "") })
}

func drawJSON(t *rapid.T, depth int) string {
	quoted := func() string {
		text, err := json.Marshal(awkwardText().Draw(t, "text"))
		require.NoError(t, err)
		return string(text)
	}
	kind := rapid.IntRange(0, min(depth+1, 3)).Draw(t, "kind")
	switch kind {
	case 0:
		return quoted()
	case 1:
		return rapid.SampledFrom(strings.Fields(`null true false 0 -0 1.10 1E+2 1e999 123456789012345678901234567890 "\ud800" "\/"`)).Draw(t, "literal")
	}
	members := make([]string, rapid.IntRange(0, 3).Draw(t, "members"))
	for i := range members {
		if members[i] = drawJSON(t, depth-1); kind == 2 {
			members[i] = quoted() + " : " + members[i]
		}
	}
	if kind == 2 {
		return "{" + strings.Join(members, ",") + "}"
	}
	return "[" + strings.Join(members, ", ") + "]"
}

func TestWriteThenReadGivesTheSameJobs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		specs := []job.Spec{
			{App: "a", Name: "007", Runbook: job.Cut(awkwardText().Draw(t, "runbook"), job.MaxTextBytes), Handler: "null", Params: json.RawMessage(drawJSON(t, 3))},
			{App: "a", Name: "script", Script: &job.Script{Lang: job.LangShell, Source: awkwardText().Draw(t, "head") + "x" + awkwardText().Draw(t, "tail")}},
			{App: "a", Name: "command", Command: append([]string{"x"}, rapid.SliceOfN(awkwardText().Filter(func(s string) bool { return !strings.Contains(s, "\x00") }), 0, 3).Draw(t, "args")...)},
			{App: "a", Name: "http", HTTP: &job.HTTPCall{URL: "http://localhost/#a", Body: awkwardText().Draw(t, "body")}, Schedule: &job.Schedule{
				At:   time.Unix(rapid.Int64Range(0, 7e9).Draw(t, "at"), rapid.Int64Range(0, 1e9-1).Draw(t, "nanos")),
				Zone: rapid.SampledFrom([]string{"", "Africa/Monrovia", "America/New_York"}).Draw(t, "zone"),
			}},
		}
		text := write(t, specs...)
		for i := range specs {
			specs[i].Normalize()
		}
		file, err := jobfile.Read("jobs.yaml", strings.NewReader(text))
		require.NoError(t, err, text)
		require.Equal(t, specs, file.Jobs, text)
	})
}
