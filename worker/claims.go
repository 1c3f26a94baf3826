package worker

import (
	"time"

	"github.com/jetjob/jetjob/subjects"
)

// How long a claim stays open.
const (
	firstClaimWait = 2 * time.Second
	maxClaimWait   = 16 * time.Second
)

// claims is the worker's side of the protocol that subjects.Claim describes. It does no I/O.
type claims struct {
	last     subjects.Claim
	open     bool // last is not answered yet
	openedAt time.Time
	wait     time.Duration // for the open claim, or the next
	accepted int64

	owed     bool // a claim is due, even with no free slot
	hungry   bool // a claim is due once a slot is free
	draining bool

	holder  string // as in subjects.Claim
	inherit bool
}

// due reports whether to make a claim now.
func (c *claims) due(free int) bool {
	return !c.open && (c.owed || c.hungry && free > 0 && !c.draining)
}

// make opens the next claim.
func (c *claims) make(now time.Time, free int, scripts []string) {
	if c.draining {
		free = 0
	}
	c.last = subjects.Claim{Header: subjects.Current, Number: c.last.Number + 1, Free: free, Accepted: c.accepted, Scripts: scripts}
	c.last.Holder, c.last.Inherit = c.holder, c.inherit
	c.open, c.openedAt, c.wait = true, now, max(c.wait, firstClaimWait)
	c.owed, c.hungry = false, false
}

// abandon gives the open claim up, if there is one. The next tells the leader so.
func (c *claims) abandon() {
	if c.open {
		c.open, c.owed = false, true
	}
}

// expire abandons a claim that nobody answered in time.
func (c *claims) expire() {
	if c.open {
		c.abandon()
		c.wait = min(2*c.wait, maxClaimWait)
	}
}

// drain makes sure that no more work is taken, not even under the open claim.
func (c *claims) drain() {
	c.draining = true
	if c.last.Free > 0 {
		c.abandon()
	}
}

// resume begins a turn, in which every claim of earlier turns counts as accepted.
func (c *claims) resume(first int64) {
	c.last.Number, c.accepted, c.owed, c.inherit = first, first, true, true
}

// answer says whether a trigger closes the open claim. If not, none of its work may start.
func (c *claims) answer(now time.Time, number int64, attempts int) bool {
	if !c.open || number != c.last.Number || attempts > c.last.Free {
		return false
	}
	// The monotonic clock stands still while the machine sleeps, and the wall clock can be set back.
	elapsed := max(now.Sub(c.openedAt), now.Round(0).Sub(c.openedAt.Round(0)))
	if elapsed > c.wait {
		c.expire()
		return false
	}
	c.open = false
	c.wait = min(2*elapsed, maxClaimWait) // a leader that is slow now is likely to stay so
	c.hungry = attempts > 0 || c.last.Free == 0
	if attempts > 0 {
		c.accepted = number
	}
	return true
}
