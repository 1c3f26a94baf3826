package history

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/jetjob/jetjob/subjects/job"
)

// A row's key packs all that a filter asks about, times and ids aside, so that a scan tests any
// mix with one mask on eight bytes. Names are hashed, so a match is confirmed on the row's body.
const (
	statusBits int64 = 1<<4 - 1
	// repeatBit marks a further row of the same run, for another of its workers.
	repeatBit int64 = 1 << 4
	// detailBit says that the stream has more of the run than its summary.
	detailBit  int64 = 1 << 5
	workerBits int64 = 1<<24 - 1<<6
	appBits    int64 = 1<<40 - 1<<24
	jobBits    int64 = -1 << 40
)

func hash(name string, bits int64) int64 { return int64(xxhash.Sum64String(name)) & bits }

func nameKey(app, name string) int64 { return hash(app, appBits) | hash(name, jobBits) }

func statusKey(s job.Status) int64 { return int64(slices.Index(job.Statuses, s)) & statusBits }

func isFailure(key int64) bool {
	status := int(key & statusBits)
	return status < len(job.Statuses) && job.Statuses[status].Failure()
}

// pattern selects keys.
type pattern struct {
	mask, want int64
	statuses   uint16
}

func patternOf(f *job.RunFilter) pattern {
	p := pattern{mask: repeatBit}
	if f.Worker != "" {
		p.mask = workerBits
	}
	if f.App != "" {
		p.mask |= appBits
	}
	if f.Job != "" {
		p.mask |= jobBits
	}
	p.want = (nameKey(f.App, f.Job) | hash(f.Worker, workerBits)) & p.mask
	for _, status := range f.Statuses {
		p.statuses |= 1 << statusKey(status)
	}
	if len(f.Statuses) == 0 {
		p.statuses = ^uint16(0)
	}
	return p
}

// rows appends the rows whose keys match.
func (p pattern) rows(into []int, keys column) []int {
	for row := range keys.len() {
		if key := keys.at(row); key&p.mask == p.want && p.statuses>>(key&statusBits)&1 != 0 {
			into = append(into, row)
		}
	}
	return into
}
