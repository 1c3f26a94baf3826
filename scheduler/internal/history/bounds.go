package history

import (
	"math"
	"slices"
)

const (
	maxStrays        = 1024
	sampleRows       = 128
	noID       int64 = math.MinInt64
)

// bounds are the least and the greatest of some numbers.
type bounds struct{ Min, Max int64 }

var unbounded = bounds{math.MinInt64, math.MaxInt64}

func (b bounds) has(n int64) bool       { return b.Min <= n && n <= b.Max }
func (b bounds) meets(o bounds) bool    { return b.Min <= o.Max && o.Min <= b.Max }
func (b bounds) encloses(o bounds) bool { return b.Min <= o.Min && o.Max <= b.Max }

// area holds the ids and the times of some rows.
type area struct{ IDs, Times bounds }

func (a area) meets(b area) bool { return a.IDs.meets(b.IDs) && a.Times.meets(b.Times) }

// setStraysApart takes the few rows that lie far below the others out of the table's bounds. They
// are runs that ended long after their turn. One of them in each segment would otherwise make
// every search for old runs read every segment.
func (t *table) setStraysApart() {
	if t.Rows < sampleRows || t.Strays != nil {
		return
	}
	ids, times := column(t.parts[idColumn]), column(t.parts[timeColumn])
	rest := area{bounds{math.MaxInt64, t.IDs.Max}, bounds{math.MaxInt64, t.Times.Max}}
	lowID, lowTime := lowFence(ids), lowFence(times)
	var strays [][2]int64
	for row := range t.Rows {
		switch id, at := ids.at(row), times.at(row); {
		case id >= lowID && at >= lowTime:
			rest.IDs.Min, rest.Times.Min = min(rest.IDs.Min, id), min(rest.Times.Min, at)
		case len(strays) == maxStrays:
			return
		default:
			strays = append(strays, [2]int64{id, at})
		}
	}
	t.area, t.Strays = rest, strays
}

// lowFence is the value below which one is an outlier, by Tukey's rule on a sample.
func lowFence(c column) int64 {
	var sample [sampleRows]int64
	for i := range sample {
		sample[i] = c.at(i * c.len() / sampleRows)
	}
	slices.Sort(sample[:])
	lower, upper := sample[sampleRows/4], sample[sampleRows*3/4]
	return lower - 3*(upper-lower)
}

// ceiling is the highest id that the table may have within wanted, or noID.
func (t *table) ceiling(wanted area) int64 {
	top := noID
	if t.Rows > 0 && t.meets(wanted) {
		top = min(t.IDs.Max, wanted.IDs.Max)
	}
	for _, stray := range t.Strays {
		if wanted.IDs.has(stray[0]) && wanted.Times.has(stray[1]) {
			top = max(top, stray[0])
		}
	}
	return top
}
