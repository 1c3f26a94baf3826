package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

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
