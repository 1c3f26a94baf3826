package history

import (
	"math/bits"

	"github.com/jetjob/jetjob/subjects/job"
)

// jobSieve tells which jobs and apps a saved segment has nothing of, so that a search for one opens only
// the files that hold it. It is a Bloom filter of two bytes a job, with all of a job's bits in one word.
type jobSieve []uint64

func sieveOf(columns ...column) jobSieve {
	names := map[int64]struct{}{}
	for _, keys := range columns {
		for row := range keys.len() {
			key := keys.at(row)
			name := key & (appBits | jobBits)
			names[name], names[key&appBits] = struct{}{}, struct{}{}
			if status := key & statusBits; status != succeededKey {
				names[withStatus(name, status)] = struct{}{}
			}
		}
	}
	s := make(jobSieve, len(names)/4+1)
	for name := range names {
		word, mask := s.place(name)
		s[word] |= mask
	}
	return s
}

func (s jobSieve) place(name int64) (word, mask uint64) {
	const spread = 0x9e3779b97f4a7c15
	word, rest := bits.Mul64(uint64(name)>>24*spread, uint64(len(s)))
	for range 4 {
		mask, rest = mask|1<<(rest>>58), rest<<6
	}
	return word, mask
}

// mayHave takes a nameKey. A segment that is still open has no sieve, and may have any job.
func (s jobSieve) mayHave(name int64) bool {
	if s == nil {
		return true
	}
	word, mask := s.place(name)
	return s[word]&mask == mask
}

var succeededKey = statusKey(job.Succeeded)

// withStatus stands in a sieve for a job's runs of one status. Successes are too common to be worth it.
func withStatus(name, status int64) int64 { return name ^ (status+1)<<24 }

// rulesOut reports whether the pattern names a job or an app of which the segment has nothing that it wants.
func (p pattern) rulesOut(seg *segment) bool {
	if p.mask&appBits == 0 {
		return false // the sieve knows a job only together with its app
	}
	name := p.want & (appBits | jobBits)
	if p.mask&jobBits == 0 || p.statuses>>succeededKey&1 != 0 {
		return !seg.Jobs.mayHave(name)
	}
	for status := range statusBits + 1 {
		if p.statuses>>status&1 != 0 && seg.Jobs.mayHave(withStatus(name, status)) {
			return false
		}
	}
	return true
}
