package service

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
)

var now = time.Date(2030, 1, 31, 0, 0, 0, 0, time.UTC)

func TestTriggerChecksNameTheField(t *testing.T) {
	long := strings.Repeat("x", job.MaxParamsBytes)
	for _, c := range []struct {
		field string
		spoil func(*job.Trigger)
	}{
		{"app", func(t *job.Trigger) { t.App = "a.>" }},
		{"job", func(t *job.Trigger) { t.Job = "" }},
		{"key", func(t *job.Trigger) { t.Key = long }},
		{"route_key", func(t *job.Trigger) { t.RouteKey = "\xff" }},
		{"workers[1]", func(t *job.Trigger) { t.Workers = []string{"a", ""} }},
		{"delay", func(t *job.Trigger) { t.Delay = -1 }},
		{"delay", func(t *job.Trigger) { t.Delay, t.At = 1, now }},
		{"at", func(t *job.Trigger) { t.At = now.AddDate(7000, 0, 0) }},
		{"at", func(t *job.Trigger) { t.At = time.Unix(0, 0) }},
		{"params", func(t *job.Trigger) { t.Params = []byte(`"` + long + `"`) }},
		{"params", func(t *job.Trigger) { t.Params = []byte(strings.Repeat("[", 101) + strings.Repeat("]", 101)) }},
	} {
		trigger := job.Trigger{App: "billing", Job: "settle"}
		c.spoil(&trigger)
		var fault *job.FieldError
		require.ErrorAs(t, prepareTrigger(&trigger, now, new(bytes.Buffer)), &fault, c.field)
		assert.Equal(t, c.field, fault.Field)
	}
}

// Every text of up to four of these pieces is judged, and compacted, as encoding/json does it.
func TestOnlyWellFormedParamsPass(t *testing.T) {
	pieces := []string{"{", "}", "[", "]", `"`, `"a"`, `"a":`, ",", " ", "\n", "\x00", "\xff", `\`, `\u12`, "0", "1", "-", ".", "e", "true", "nul", "<\u2028"}
	var scratch, want bytes.Buffer
	var extend func(text string, more int)
	extend = func(text string, more int) {
		for _, piece := range pieces {
			params := text + piece
			trigger := job.Trigger{App: "a", Job: "b", Params: []byte(params)}
			passed := prepareTrigger(&trigger, now, &scratch) == nil
			want.Reset()
			valid := json.Compact(&want, []byte(params)) == nil && utf8.ValidString(params)
			if passed != valid || passed && !bytes.Equal(want.Bytes(), trigger.Params) {
				t.Fatalf("%q: valid %v, passed %v as %q", params, valid, passed, trigger.Params)
			}
			if more > 0 {
				extend(params, more-1)
			}
		}
	}
	extend("", 3)
}

func TestAPlainTriggerIsCheckedWithoutAllocating(t *testing.T) {
	trigger := job.Trigger{App: "billing", Job: "settle", Params: []byte(`{"region":"eu"}`)}
	var scratch bytes.Buffer
	assert.Zero(t, testing.AllocsPerRun(1000, func() { _ = prepareTrigger(&trigger, now, &scratch) }))
}

func TestMergePrefersTheLiveRunAndChangesNeither(t *testing.T) {
	live := &job.Run{ID: 2, Status: job.Waiting, Reason: &job.Reason{Code: job.ReasonSlots}, Params: []byte("1"), Attempts: []job.Attempt{{Error: "boom"}}}
	merged := merge([]*job.Run{live}, []*job.Run{{ID: 3}, {ID: 2, Status: job.Lost}, {ID: 1}})
	require.Equal(t, []*job.Run{{ID: 3}, live, {ID: 1}}, merged)

	assert.Equal(t, &job.Run{
		ID: 2, Status: job.Waiting, Reason: &job.Reason{Code: job.ReasonSlots, Message: "waiting for a free slot"}, Attempts: []job.Attempt{{}},
	}, summary(live))
	assert.Empty(t, live.Reason.Message)
	assert.Equal(t, "boom", live.Attempts[0].Error)
	assert.NotNil(t, shown(merged[0]).Attempts)
}

func BenchmarkPrepareTrigger(b *testing.B) {
	trigger := job.Trigger{App: "billing", Job: "settle", Params: []byte(`{"n":123456,"region":"eu","pad":"` + strings.Repeat("x", 65) + `"}`)}
	var scratch bytes.Buffer
	for b.Loop() {
		if err := prepareTrigger(&trigger, now, &scratch); err != nil {
			b.Fatal(err)
		}
	}
}
