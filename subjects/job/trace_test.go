package job_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
)

func TestARunKeepsItsCallersTraceAndDecision(t *testing.T) {
	for _, header := range []string{"00-0123456789abcdef0123456789abcdef-00000000000000aa-01", "00-0123456789abcdef0123456789abcdef-00000000000000aa-00"} {
		caller, ok := job.ParseSpan(header)
		require.True(t, ok)
		assert.Equal(t, header, caller.String())
		for _, ratio := range []job.TraceRatio{0, 1} {
			span, traced := ratio.SpanOf(header, 1, 2)
			assert.True(t, traced)
			assert.Equal(t, job.Span{Trace: caller.Trace, ID: span.ID, Sampled: caller.Sampled}, span)
			assert.NotEqual(t, caller.ID, span.ID)
		}
	}
}

func TestRisingIDsAreSampledByTheRatio(t *testing.T) {
	const runs = 20000
	for _, ratio := range []job.TraceRatio{0.01, 0.5, 1} {
		traces, sampled := map[[16]byte]bool{}, 0
		for i := range int64(runs) {
			span, _ := ratio.SpanOf("", 7, 1<<50+2*i)
			if traces[span.Trace] = true; span.Sampled {
				sampled++
			}
		}
		assert.Len(t, traces, runs)
		assert.InEpsilon(t, float64(ratio), float64(sampled)/runs, 0.2)
	}
	_, traced := job.TraceRatio(0).SpanOf("", 7, 8)
	assert.False(t, traced)
}
