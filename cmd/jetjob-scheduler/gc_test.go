package main

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestCollectorFollowsTheHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	tuneGC()
	percent := func() uint64 {
		runtime.GC()
		sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	large := make([]byte, 600<<20) // never touched, so it takes no memory
	require.Eventually(t, func() bool { return percent() < 50 }, time.Minute, time.Millisecond)
	runtime.KeepAlive(large)
	require.Eventually(t, func() bool { return percent() > 100 }, time.Minute, time.Millisecond)
}
