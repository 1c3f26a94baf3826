package worker_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/worker"
)

func batch(first, size int) subjects.Work {
	w := work("noop")
	w.Starts = make([]subjects.Start, size)
	for i := range w.Starts {
		w.Starts[i] = subjects.Start{ID: int64(first + i + 1), Run: int64(first + i + 1), ScheduledAt: 1_700_000_000_000}
	}
	return w
}

// BenchmarkNoop is one run from its claim to its stored result. The server and the leader's
// encoding are in this process, and count.
func BenchmarkNoop(b *testing.B) {
	r := newRig(b)
	r.start(worker.Config{}, noop)
	r.signal(subjects.Signal{Claim: true})
	b.ReportAllocs()
	b.ResetTimer()
	claims := 0
	for sent := 0; sent < b.N; claims++ {
		claim := r.claim()
		size := min(claim.Free, b.N-sent)
		r.trigger(claim, batch(sent, size))
		sent += size
	}
	r.claim()
	r.stop()
	require.NoError(b, r.wait())
	b.ReportMetric(float64(b.N)/float64(claims), "runs/claim")
}

// BenchmarkLogLine is one line from a handler's logger to the stream.
func BenchmarkLogLine(b *testing.B) {
	r := newRig(b)
	r.start(worker.Config{}, worker.Func("chatty", func(_ context.Context, run *plainRun) error {
		for i := range 1000 {
			run.Log.Info("settled an account", zap.Int("account", i))
		}
		return nil
	}))
	r.signal(subjects.Signal{Claim: true})
	b.ReportAllocs()
	b.ResetTimer()
	for lines := 0; lines < b.N; lines += 1000 {
		r.trigger(r.claim(), work("chatty", int64(lines+1)))
		r.result()
	}
	r.stop()
	require.NoError(b, r.wait())
}
