package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// bounds are the upper ends of a histogram's buckets. They are few, because each is a series for each app.
type bounds [10]time.Duration

const ms, second, minute, hour = time.Millisecond, time.Second, time.Minute, time.Hour

var (
	commitBounds   = bounds{ms / 2, ms, 2 * ms, 5 * ms, 10 * ms, 25 * ms, 100 * ms, 250 * ms, second, 5 * second}
	lagBounds      = bounds{2 * ms, 10 * ms, 50 * ms, 100 * ms, 250 * ms, second, 5 * second, 30 * second, 5 * minute, hour}
	waitBounds     = bounds{10 * ms, 50 * ms, 250 * ms, second, 5 * second, 15 * second, minute, 5 * minute, 30 * minute, 3 * hour}
	durationBounds = bounds{10 * ms, 100 * ms, second, 5 * second, 15 * second, minute, 5 * minute, 15 * minute, hour, 6 * hour}
)

// histogram needs no atomic operation, and takes many equal values at once.
type histogram struct {
	buckets [len(bounds{}) + 1]uint64
	nanos   float64
}

// add takes a negative value, which another machine's clock can cause, as zero.
func (h *histogram) add(b *bounds, value time.Duration, times uint64) {
	i := 0
	for i < len(b) && value > b[i] {
		i++
	}
	h.buckets[i] += times
	h.nanos += float64(max(value, 0)) * float64(times)
}

func (h *histogram) metric(desc *prometheus.Desc, b *bounds, labels ...string) prometheus.Metric {
	var count uint64
	cumulative := make(map[float64]uint64, len(b))
	for i, bound := range b {
		count += h.buckets[i]
		cumulative[bound.Seconds()] = count
	}
	return prometheus.MustNewConstHistogram(desc, count+h.buckets[len(b)], h.nanos/float64(second), cumulative, labels...)
}
