package worker

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestWaitForAnAnswerGrowsAndRecovers(t *testing.T) {
	now := time.Now()
	var c claims
	for _, seconds := range []int{2, 4, 8, 16, 16} {
		c.make(now, 0, nil)
		assert.Equal(t, time.Duration(seconds)*time.Second, c.wait)
		c.expire()
		assert.True(t, c.due(0), "it goes on claiming while nobody answers")
	}
	c.make(now, 1, nil)
	assert.True(t, c.answer(now, 6, 0))
	c.make(now, 1, nil)
	assert.Equal(t, firstClaimWait, c.wait)
}

func TestLateTriggerIsDisowned(t *testing.T) {
	now := time.Now()
	var c claims
	c.make(now, 1, nil)
	assert.False(t, c.answer(now.Add(firstClaimWait+time.Millisecond), 1, 1), "even before the timer has fired")
	assert.True(t, c.due(1))
	c.make(now, 1, nil)
	assert.Zero(t, c.last.Accepted)
}

func TestWhenToClaimAgain(t *testing.T) {
	for name, c := range map[string]struct {
		free, attempts      int
		asked, draining     bool
		whenFull, whenFreed bool
	}{
		"after work":              {free: 2, attempts: 1, whenFreed: true},
		"after none":              {free: 2},
		"after being full":        {whenFreed: true},
		"asked meanwhile":         {free: 2, asked: true, whenFull: true, whenFreed: true},
		"draining":                {free: 2, draining: true},
		"draining, asked in turn": {draining: true, asked: true, whenFull: true, whenFreed: true},
	} {
		now := time.Now()
		state := claims{draining: c.draining}
		state.make(now, c.free, nil)
		state.owed = c.asked
		assert.False(t, state.due(1), name)
		assert.True(t, state.answer(now, 1, c.attempts), name)
		assert.Equal(t, c.whenFull, state.due(0), name)
		assert.Equal(t, c.whenFreed, state.due(1), name)
	}
}
