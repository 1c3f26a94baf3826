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

func TestReportJudgesTargets(t *testing.T) {
	of := func(system string, rounds ...[]figure) series {
		targets := []target{timesRiver(runsPerSecond, 3), none(missed)}
		return series{Workload: "w", Case: "c", System: system, Rounds: rounds, scenario: scenario{targets: targets}}
	}
	round := func(speed, lost float64) []figure { return []figure{{runsPerSecond, speed}, {missed, lost}} }
	r := report{Judged: true, Series: []series{
		of(jetjobName, round(9000, 0), round(3500, 2), round(1000, 0)),
		of(riverName, round(1000, 0)),
	}}
	assert.Contains(t, r.markdown(), "| c | runs/s | 3,500 (1,000–9,000) | 1,000 | 3.5× | ≥ 3× River | yes |")
	assert.Contains(t, r.markdown(), "| missed | 0 (0–2) | 0 |  | 0 | **no** |", "one bad round is enough")

	r.Series[0].Failed = 1
	assert.NotContains(t, r.markdown(), "yes")
	assert.Contains(t, r.markdown(), "**rounds that failed** | 1 |")

	r.Judged = false
	assert.NotContains(t, r.markdown(), "Met")
}
