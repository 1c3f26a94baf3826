package jobfile_test

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/jobfile"
	"github.com/jetjob/jetjob/subjects/job"
)

// What a refusal allocates, garbage included, bounds its memory and stands in for its time.
func TestFilesOfTinyItemsAreRefusedEarly(t *testing.T) {
	fill := func(start, item, end string) string {
		return start + strings.Repeat(item, (job.MaxRequestBytes-200)/len(item)) + end
	}
	for name, c := range map[string]struct{ start, item, end, cause string }{
		"block list":     {"", "- a\n", "", "more than 300000 items"},
		"flow list":      {"", "[a,", "", "nest it less"},
		"flow params":    {head + "params: [", "a,", "]", "more than 300000 items"},
		"flow keys":      {"{", "a,", "}", "more than 300000 items"},
		"comments":       {"", "#\n\n", "", "more than 300000 items"},
		"documents":      {"", "---\n", "", "jobs or documents"},
		"JSON params":    {`{"params":[`, "1,", "1]}", "more than 300000 items"},
		"JSON list":      {"[", "1,", "1]", "not a job"},
		"JSON documents": {"", "[]", "", "jobs or documents"},
	} {
		text := fill(c.start, c.item, c.end)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		began := time.Now()
		_, err := jobfile.Read("jobs.yaml", strings.NewReader(text))
		runtime.ReadMemStats(&after)
		t.Logf("%s: %s, %d MiB", name, time.Since(began), (after.TotalAlloc-before.TotalAlloc)>>20)
		require.ErrorContains(t, err, c.cause, name)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(700<<20), name)
	}
}

func TestTheLargestInputsPass(t *testing.T) {
	read(t, "app: a\nname: b\nscript:\n  lang: shell\n  source: |-\n    "+strings.Repeat("1,", job.MaxScriptBytes/2))

	jobs := make([]string, 40_000) // more items than a YAML document may have
	for i := range jobs {
		jobs[i] = fmt.Sprintf(`{"app":"a","name":"n%d","handler":"h","tags":["x"]}`, i)
	}
	assert.Len(t, read(t, "["+strings.Join(jobs, ",")+"]").Jobs, len(jobs))
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		head, head + "params: &p {a: [1, 2.0, 😀]}\nlabels: {<<: {x: y}}", `[{"app":"a","name":"b","command":["x"]}] {}`,
		head + "schedule: {at: 2030-01-01 02:00, zone: Asia/Shanghai}\n---\n", "\ufeff- &a {app: a, name: b, script: {lang: shell, source: \"a\\n\"}}\n- {<<: *a, name: c}",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		file, err := jobfile.Read("jobs.yaml", bytes.NewReader(text))
		if err != nil {
			require.ErrorIs(t, err, job.ErrInvalid)
			return
		}
		var written bytes.Buffer
		require.NoError(t, jobfile.Write(&written, file.Jobs))
		require.Len(t, read(t, written.String()).Jobs, len(file.Jobs))
	})
}
