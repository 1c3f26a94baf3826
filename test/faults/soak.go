package faults

import (
	"context"
	"io"
	"io/fs"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

// Soak is a steady load on one scheduler with small limits, while workers come and go and a job is edited.
type Soak struct {
	For time.Duration
	// Rate is in triggers a second. They have no keys, which are remembered up to a bound of their own.
	Rate int
}

// Gauge is the samples of one resource, evenly spaced in time.
type Gauge struct {
	Name string
	// Slack is growth that means nothing.
	Slack   float64
	Samples []float64

	read func() float64
}

// Thirds are the medians of the thirds of the time. The first is for warming up.
func (g *Gauge) Thirds() (medians [3]float64) {
	for i := range medians {
		third := slices.Sorted(slices.Values(g.Samples[i*len(g.Samples)/3 : (i+1)*len(g.Samples)/3]))
		medians[i] = third[len(third)/2]
	}
	return medians
}

// Level reports whether the last third is within a tenth, and the slack, above the second.
// Steady growth from nothing would put it two thirds above.
func (g *Gauge) Level() bool {
	thirds := g.Thirds()
	return thirds[2] <= 1.1*thirds[1]+g.Slack
}

// Run returns the gauges and how many runs succeeded. It fails t if a gauge does not level off.
func (s Soak) Run(t harness.T) (gauges []*Gauge, succeeded int64) {
	const mib, samples = 1 << 20, 90
	scheduler, worker := harness.Address(t), harness.Address(t)
	site := deploy(t, Single, "--pprof="+scheduler,
		"--checkpoint-bytes=1MiB", "--history-max-bytes=8MiB", "--logs-max-bytes=1MiB", "--audit-max-bytes=1MiB")
	site.addWorker("--pprof=" + worker)
	churned := []*target{site.addWorker(), site.addWorker()}
	site.awaitWorkers()
	specs := mixedJobs()
	(&caller{site: site}).define(specs)
	gauges = []*Gauge{
		{Name: "scheduler heap, MiB", Slack: 4, read: func() float64 { return liveHeap(t, scheduler) / mib }},
		{Name: "scheduler goroutines", Slack: 5, read: func() float64 { return profiled(t, scheduler, "goroutine", goroutines) }},
		{Name: "scheduler disk, MiB", Slack: 8, read: func() float64 { return diskBytes(site.nodes[0].Data) / mib }},
		{Name: "worker heap, MiB", Slack: 1, read: func() float64 { return liveHeap(t, worker) / mib }},
		{Name: "worker goroutines", Slack: 20, read: func() float64 { return profiled(t, worker, "goroutine", goroutines) }},
	}

	ctx, stop := context.WithCancel(t.Context())
	var load sync.WaitGroup
	defer load.Wait()
	defer stop()
	load.Go(func() { (&caller{site: site}).keepEditing(ctx, specs) })
	load.Go(func() {
		user, ticks := &caller{site: site}, time.Tick(time.Second*batchSize/time.Duration(s.Rate))
		for next := 0; ctx.Err() == nil; next += batchSize {
			<-ticks
			user.submit(next, false)
		}
	})
	load.Go(func() {
		for turn := 0; sleep(ctx, 2*time.Second); turn++ {
			w := churned[turn%len(churned)]
			if turn%5 == 0 {
				w.Kill()
			} else {
				w.Stop()
			}
			w.Start()
			site.witness.Clear()
		}
	})
	began := time.Now()
	for i := 1; i <= samples && !t.Failed(); i++ {
		require.True(t, sleep(ctx, s.For/samples*time.Duration(i)-time.Since(began)), "interrupted")
		for _, gauge := range gauges {
			gauge.Samples = append(gauge.Samples, gauge.read())
		}
	}
	require.False(t, t.Failed(), "the load did not keep going")

	days, err := site.nodes[0].Client.Days(ctx, api.DayQuery{App: app})
	require.NoError(t, err)
	for _, day := range days {
		succeeded += day.Counts[job.Succeeded]
	}
	require.Positive(t, succeeded)
	for _, gauge := range gauges {
		if !gauge.Level() {
			t.Errorf("%s does not level off: %.0f", gauge.Name, gauge.Samples)
		}
	}
	return gauges, succeeded
}

var (
	heapBytes  = regexp.MustCompile(`(?m)^# HeapAlloc = (\d+)`)
	goroutines = regexp.MustCompile(`^goroutine profile: total (\d+)`)
)

// liveHeap collects twice, as pooled buffers outlive one collection, and those of NATS are 8 MiB each.
func liveHeap(t harness.T, address string) float64 {
	profiled(t, address, "heap", heapBytes)
	return profiled(t, address, "heap", heapBytes)
}

// profiled reads a figure from one of Go's profiles. That of the heap is taken after a collection.
func profiled(t harness.T, address, profile string, figure *regexp.Regexp) float64 {
	response, err := (&http.Client{Timeout: harness.Patience}).Get("http://" + address + "/debug/pprof/" + profile + "?debug=1&gc=1")
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	match := figure.FindSubmatch(text)
	require.NotNil(t, match, "the %s profile has no %s", profile, figure)
	value, err := strconv.ParseFloat(string(match[1]), 64)
	require.NoError(t, err)
	return value
}

// diskBytes passes over files that are removed meanwhile.
func diskBytes(dir string) (total float64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, _ error) error {
		if info, err := entry.Info(); err == nil {
			total += float64(info.Size())
		}
		return nil
	})
	return total
}
