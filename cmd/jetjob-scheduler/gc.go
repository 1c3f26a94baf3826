package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tuneGC sets the collector's pace anew after each collection, unless the operator has set one.
func tuneGC() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(gcPercent(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*int), func(struct{}) { tuneGC() }, struct{}{})
}

// gcPercent is how far the heap may grow past what is live. Go's default is to double it, which
// collects a small heap too often, and wastes most of a gigabyte beside a million jobs that hardly change.
func gcPercent(live uint64) int {
	const least = 192 << 20
	live = max(live, least/8)
	garbage := max(least, live/5)
	return int(100 * garbage / live)
}
