package core_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// A report stays in the inbox until it is dealt with, so one that stopped a leader would stop every leader.
func TestADeclarationThatCannotBeWrittenIsRefused(t *testing.T) {
	for name, fields := range map[string]string{
		"a year of five digits": `"schedule":{"at":"9999-12-31T23:59:59-10:00"}`,
		"an offset of a day":    `"schedule":{"every":"1s","start":"0000-01-01T00:00:00+24:00"}`,
	} {
		t.Run(name, func(t *testing.T) {
			r := declaringRig(t)
			w := r.workers[0]
			data := fmt.Appendf(nil, `{"v":1,"declaration":{"handlers":["work"],"jobs":[{"app":"a","name":"j","handler":"work",%s}]}}`, fields)
			r.inbox = append(r.inbox, stored{from: w.address, data: data})
			r.advance(2 * time.Second)
			require.Len(t, w.verdict.Objections, 1)
			require.Empty(t, r.found(job.Filter{}))
		})
	}
}

func TestAnyJSONValueGetsThroughTheJournal(t *testing.T) {
	for _, value := range []string{
		`1e999`, `[-1E+400,{"a":1e999}]`, `-0`, strings.Repeat("9", 400), `"\ud800"`, `"\u0000"`, ` { "a" : [ ] } `, `"\\"`, `{"":"\/"}`,
		`"` + strings.Repeat("\u2028", job.MaxOutputBytes/3-1) + `"`,
	} {
		t.Run(fmt.Sprintf("%.12s", value), func(t *testing.T) {
			r := newRig(t)
			r.startWorker("a", "w", 8, func(w *simWorker) {
				w.handle = func(*execution) behaviour { return behaviour{Output: json.RawMessage(value)} }
			})
			r.apply("", "name: k, after: {jobs: [j]}")
			id := r.trigger(value)
			r.changeLeader()
			r.advance(5 * time.Second)
			require.Equal(t, "succeeded: j succeeded, k succeeded", r.steps(id))
		})
	}
}

func TestPlaceholdersCannotOutgrowAMessage(t *testing.T) {
	r := newRig(t)
	wide := strings.Repeat("{{scheduled in Asia/Shanghai|"+strings.Repeat("Z:", 90)+"}}", 100)
	form := map[string]string{"Content-Type": "application/x-www-form-urlencoded"}
	for field, spec := range map[string]*job.Spec{
		"http":   {HTTP: &job.HTTPCall{URL: "http://localhost/", Headers: form, Body: wide + strings.Repeat("x", 775<<10)}},
		"params": {Handler: "work", Params: json.RawMessage(`"` + wide + strings.Repeat("x", 40<<10) + `"`)},
	} {
		spec.App, spec.Name = "a", "j"
		require.NoError(t, spec.Validate())
		_, err := try(r, (*core.Leader).Apply, core.Apply{Jobs: []*job.Spec{spec}})
		require.ErrorContains(t, err, "once its placeholders are filled in", field)
	}
}

func TestAClaimCannotSwellItsTrigger(t *testing.T) {
	r := newRig(t, "w")
	r.apply("")
	w := r.workers[0]
	w.freeze(10_000)
	r.trigger()
	r.node.do(r.node.leader, func() {
		r.node.leader.Claim(r.now, w.address, &subjects.Claim{Number: 1000, Free: 1, Holder: strings.Repeat("\x01", 8000)})
	})
	r.advance(time.Second)
	for _, message := range r.journal {
		require.Less(t, len(message.data), 8000)
	}
}
