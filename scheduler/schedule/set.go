package schedule

import "math/bits"

// set holds numbers from 0 to 63.
type set uint64

// none is what set.next returns when nothing is left.
const none = 64

// through returns the set of the numbers from lo to hi.
func through(lo, hi int) set { return (1<<(hi+1) - 1) &^ (1<<lo - 1) }

func setOf(numbers ...int) (s set) {
	for _, n := range numbers {
		s |= 1 << n
	}
	return s
}

func (s set) has(n int) bool { return s>>n&1 != 0 }

func (s set) size() int64 { return int64(bits.OnesCount64(uint64(s))) }

// below returns the members less than n.
func (s set) below(n int) set { return s & (1<<n - 1) }

// next returns the least member that is n or more, or none.
func (s set) next(n int) int { return bits.TrailingZeros64(uint64(s >> n << n)) }

func (s set) members() []int {
	var members []int
	for n := s.next(0); n != none; n = s.next(n + 1) {
		members = append(members, n)
	}
	return members
}
