package history

import "math/bits"

// jobSieve tells which jobs and apps a saved segment has nothing of, so that a search for one opens only
// the files that hold it. It is a Bloom filter of two bytes a job, with all of a job's bits in one word.
type jobSieve []uint64

func sieveOf(columns ...column) jobSieve {
	names := map[int64]struct{}{}
	for _, keys := range columns {
		for row := range keys.len() {
			names[keys.at(row)&(appBits|jobBits)] = struct{}{}
		}
	}
	for name := range names {
		names[name&appBits] = struct{}{}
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

// rulesOut reports whether the pattern names a job or an app of which the segment has nothing.
func (p pattern) rulesOut(seg *segment) bool {
	return p.mask&appBits != 0 && !seg.Jobs.mayHave(p.want&(appBits|jobBits))
}
