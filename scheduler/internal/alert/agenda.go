package alert

import "time"

// agenda says when a session next has work, so that it sleeps while nothing happens.
type agenda struct {
	tick, apps, jobs, calendars, save chore
}

func newAgenda(noWorkersAfter time.Duration) agenda {
	return agenda{
		tick: chore{least: 250 * time.Millisecond, most: time.Minute},
		// Workers come with no record in the journal, so they must be looked for.
		apps: chore{least: time.Second, most: min(max(noWorkersAfter/10, time.Second), 10*time.Second)},
		jobs: chore{least: time.Second, most: time.Minute},
		// A look at the calendars may walk all jobs, and gives a month's notice.
		calendars: chore{least: 10 * time.Second, most: time.Minute},
		// This bounds how much history the next leader digests again.
		save: chore{least: 5 * time.Second},
	}
}

func (a *agenda) journalMoved() {
	a.tick.wanted, a.apps.wanted, a.jobs.wanted, a.calendars.wanted = true, true, true, true
}

// untilTick takes how long the session could otherwise sleep.
func (a *agenda) untilTick(now time.Time, sleep time.Duration) time.Duration {
	for _, c := range []*chore{&a.tick, &a.apps, &a.jobs, &a.calendars, &a.save} {
		if next, ok := c.next(); ok {
			sleep = min(sleep, next.Sub(now))
		}
	}
	return max(sleep, a.tick.last.Add(a.tick.least).Sub(now), 0)
}

// chore is done when it is wanted, but rests in between.
type chore struct {
	// least is the shortest rest. After most, if that is set, it is done unasked.
	least, most time.Duration
	last        time.Time
	wanted      bool
}

func (c *chore) next() (at time.Time, ever bool) {
	if c.wanted {
		return c.last.Add(c.least), true
	}
	return c.last.Add(c.most), c.most > 0
}

// begin reports whether the chore is due, and then takes it as done.
func (c *chore) begin(now time.Time) bool {
	if next, ever := c.next(); !ever || now.Before(next) {
		return false
	}
	c.did(now)
	return true
}

func (c *chore) did(now time.Time) { c.last, c.wanted = now, false }
