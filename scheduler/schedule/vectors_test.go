package schedule_test

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/schedule"
)

type vector struct {
	Expr, Zone, Error string
	After             time.Time
	Next              []time.Time
}

func readVectors(t testing.TB) []vector {
	t.Helper()
	data, err := os.ReadFile("testdata/vectors.jsonl")
	require.NoError(t, err)
	var vectors []vector
	for line := range bytes.Lines(data) {
		var v vector
		require.NoError(t, json.Unmarshal(line, &v))
		vectors = append(vectors, v)
	}
	require.Len(t, vectors, 606)
	return vectors
}

// upcoming returns up to n times in RFC 3339, in the schedule's zone.
func upcoming(s schedule.Schedule, after time.Time, n int) []string {
	var times []string
	for _, t := range schedule.Upcoming(s, after, n) {
		times = append(times, t.Format(time.RFC3339Nano))
	}
	return times
}

func at(text string) time.Time {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		panic(err)
	}
	return t
}

func TestVectors(t *testing.T) {
	for _, v := range readVectors(t) {
		s, err := schedule.ParseCron(v.Expr, v.Zone, v.After)
		if v.Error != "" {
			require.Error(t, err, "%q: %s", v.Expr, v.Error)
			continue
		}
		require.NoError(t, err, "%q", v.Expr)

		var want, got []time.Time
		for _, next := range v.Next {
			want = append(want, next.UTC())
		}
		for _, next := range schedule.Upcoming(s, v.After, 5) {
			got = append(got, next.UTC())
		}
		assert.Equal(t, want, got, "%q in %s after %s", v.Expr, v.Zone, v.After)
		assert.NotContains(t, s.Describe(), "  ", "%q", v.Expr)

		if len(want) > 0 {
			count, last := s.Between(v.After, want[len(want)-1])
			assert.EqualValues(t, len(want), count, "%q", v.Expr)
			assert.Equal(t, want[len(want)-1], last.UTC(), "%q", v.Expr)
		}
	}
}
