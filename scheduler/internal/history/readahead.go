package history

import (
	"os"
	"slices"
	"sync"
	"sync/atomic"
)

const (
	// nearSegments is how many segments fill nearly every page.
	nearSegments = 3
	readers      = 8
)

// readAhead has the key columns of segments read from disk, several at a time and in order, so that
// a long search through old history does not wait for each in turn. Failures are left for the search to find.
func readAhead(segments []*segment) (stop func()) {
	var next atomic.Int64
	var reading sync.WaitGroup
	for range min(readers, len(segments)) {
		reading.Go(func() {
			var scratch []byte
			for i := next.Add(1) - 1; i < int64(len(segments)); i = next.Add(1) - 1 {
				file, err := os.Open(segments[i].path)
				if err != nil {
					continue
				}
				keys := segments[i].Tables[runTable].Extents[keyColumn]
				scratch = slices.Grow(scratch[:0], int(keys.Length))[:keys.Length]
				_, _ = file.ReadAt(scratch, keys.Offset)
				file.Close()
			}
		})
	}
	return func() {
		next.Store(int64(len(segments)))
		reading.Wait()
	}
}
