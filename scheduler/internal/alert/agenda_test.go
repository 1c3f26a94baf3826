package alert

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestASessionWakesOnlyForCause(t *testing.T) {
	a, now := newAgenda(30*time.Second), time.Now()
	// minute counts the ticks, the looks at apps, at jobs and at calendars, and the saves.
	minute := func(busy bool) (counts [5]int) {
		for end := now.Add(time.Minute); ; {
			if busy {
				a.journalMoved()
				a.save.wanted = true
			}
			if now = now.Add(a.untilTick(now, time.Hour)); !now.Before(end) {
				return counts
			}
			for i, c := range []*chore{&a.tick, &a.apps, &a.jobs, &a.calendars, &a.save} {
				if c.begin(now) || c == &a.tick {
					c.did(now)
					counts[i]++
				}
			}
		}
	}
	assert.Equal(t, [5]int{20, 20, 1, 1, 0}, minute(false))
	assert.Equal(t, [5]int{240, 60, 60, 6, 12}, minute(true))
}
