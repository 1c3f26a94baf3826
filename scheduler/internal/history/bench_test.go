//go:build unix

package history

import (
	"flag"
	"fmt"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

var storedRuns = flag.Int64("runs", 1_000_000, "how many runs BenchmarkRead stores")

const benchJobs = 50_000

// archiveMany archives runs of benchJobs jobs in turn. One in 1,000 ends long after its turn.
// Nine in ten belong to flows of nine.
func archiveMany(n *node, runs int64) {
	const batch = 1000
	templates := make([]*job.Run, benchJobs)
	for i := range templates {
		run := newRun(0, int64(i+1), job.Succeeded)
		run.Attempts[0].Worker = fmt.Sprint("worker-", run.App)
		if i%100 == 0 {
			run.Status = job.Failed
		}
		templates[i] = run
	}
	var position uint64
	for first := int64(0); first < runs; first += batch {
		position++
		values := make([]job.Run, min(batch, runs-first))
		f := subjects.Facts{Position: position, Ended: make([]*job.Run, len(values))}
		for i := range values {
			run, id := &values[i], 2*(first+int64(i)+1)
			if *run = *templates[id/2%benchJobs]; i == 0 {
				id = 2*int64(position) - 1
			}
			run.ID, run.ScheduledAt, f.Ended[i] = id, today.Add(time.Duration(id)*time.Millisecond), run
			if i%10 > 1 {
				run.Flow = id - 2*int64(i%10-1)
			}
		}
		if n.Add(f); position%20 == 0 {
			require.NoError(n.w, n.Flush(n.w.Context(), position))
		}
	}
	require.NoError(n.w, n.Flush(n.w.Context(), position))
}

func cpuTime(b *testing.B) int64 {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return usage.Utime.Nano() + usage.Stime.Nano()
}

// BenchmarkWrite measures a run's way from Add to the index, with the NATS server's share.
func BenchmarkWrite(b *testing.B) {
	n := newWorld(b).start(Config{}).lead()
	b.ReportAllocs()
	b.ResetTimer()
	start := cpuTime(b)
	archiveMany(n, int64(b.N))
	b.ReportMetric(float64(cpuTime(b)-start)/float64(b.N), "cpu-ns/op")
	b.ReportMetric(float64(n.Usage().StreamBytes)/float64(b.N), "stream-B/op")
	b.ReportMetric(float64(n.Usage().IndexBytes)/float64(b.N), "index-B/op")
}

func BenchmarkRead(b *testing.B) {
	n := newWorld(b).start(Config{}).lead()
	archiveMany(n, *storedRuns)
	n.resign()
	old := today.Add(time.Minute)
	for _, c := range []struct {
		name   string
		filter job.RunFilter
		found  bool
	}{
		{"newest", job.RunFilter{}, true},
		{"old cursor", job.RunFilter{Before: 60_000}, true},
		{"old time", job.RunFilter{Until: old}, true},
		{"old flow", job.RunFilter{Flow: 24}, true},
		{"one job", job.RunFilter{App: "app2", Job: "job8"}, true},
		{"no such job", job.RunFilter{App: "app2", Job: "none"}, false},
		{"no such mix", job.RunFilter{App: "app1", Worker: "worker-app2", Statuses: []job.Status{job.Failed}}, false},
		{"no such time", job.RunFilter{App: "app1", Since: today.Add(2000 * time.Millisecond), Until: today.Add(2001 * time.Millisecond), Before: 1000}, false},
	} {
		b.Run("list/"+c.name, func(b *testing.B) {
			for c.filter.Limit = 50; b.Loop(); {
				require.Equal(b, c.found, len(n.list(c.filter)) > 0)
			}
		})
	}
	for name, id := range map[string]int64{"old": 6, "none": 2*(*storedRuns/1000) + 1} {
		b.Run("get/"+name, func(b *testing.B) {
			for b.Loop() {
				_, err := n.Get(b.Context(), id)
				require.Equal(b, name == "old", err == nil)
			}
		})
	}
	for name, q := range map[string]DayQuery{"all": {}, "one job": queryOf(8)} {
		b.Run("days/"+name, func(b *testing.B) {
			for b.Loop() {
				require.NotEmpty(b, n.counts(q))
			}
		})
	}
	b.Run("open", func(b *testing.B) {
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		var store *Store
		for b.Loop() {
			var err error
			store, err = Open(n.cfg)
			require.NoError(b, err)
		}
		runtime.GC()
		runtime.ReadMemStats(&after)
		b.ReportMetric(float64(int64(after.HeapAlloc)-int64(before.HeapAlloc))/(1<<20), "heap-MiB")
		runtime.KeepAlive(store)
	})
}
