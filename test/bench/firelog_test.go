package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestFireLogCountsMissedAndDoubledFires(t *testing.T) {
	fires := newFireLog(2)
	w := nextWindow(3)
	start := func(job int, second int64, lag time.Duration) {
		fires.add(job, w.from+second, time.Unix(w.from+second, 0).Add(lag).UnixNano())
	}
	start(0, -1, 0) // before the window
	start(0, 0, 10*time.Millisecond)
	start(1, 0, 30*time.Millisecond)
	start(1, 0, 90*time.Millisecond)
	start(0, 2, 20*time.Millisecond)

	assert.Equal(t, []figure{{missed, 3}, {doubled, 1}}, fires.counts(w))
	assert.Equal(t, []figure{{p50, 20}, {p99, 30}, {slowest, 30}}, fires.lags(w))
	assert.Equal(t, 1990*time.Millisecond, fires.longestGap(time.Unix(w.to, 0)))
	assert.Equal(t, 7980*time.Millisecond, fires.longestGap(time.Unix(w.from+10, 0)), "fires that never resume")
}
