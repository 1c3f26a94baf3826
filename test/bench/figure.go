package main

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

// A metric names a figure and its unit.
type metric string

// The metrics that several workloads have.
const (
	runsPerSecond   metric = "runs/s"
	cpuPerRun       metric = "CPU per run, µs"
	serverCPUPerRun metric = "of which servers, µs"
	cpuLoad         metric = "CPU, % of a core"
	peakRSS         metric = "peak RSS, MiB"
	wallTime        metric = "elapsed, ms"
	p50             metric = "p50, ms"
	p99             metric = "p99, ms"
	slowest         metric = "max, ms"
	missed          metric = "missed"
	doubled         metric = "doubled"
)

// A figure is one thing that a trial measured.
type figure struct {
	Metric metric  `json:"metric"`
	Value  float64 `json:"value"`
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func mebibytes(bytes uint64) float64 { return float64(bytes) / (1 << 20) }

// percentiles uses the nearest rank. It sorts the samples.
func percentiles(samples []time.Duration) []figure {
	if len(samples) == 0 {
		return nil
	}
	slices.Sort(samples)
	at := func(percent int) float64 { return milliseconds(samples[(len(samples)*percent+99)/100-1]) }
	return []figure{{p50, at(50)}, {p99, at(99)}, {slowest, at(100)}}
}

// A spread is the values of one metric over the rounds, in rising order.
type spread []float64

func (s spread) median() float64 { return (s[(len(s)-1)/2] + s[len(s)/2]) / 2 }

func (s spread) highest() float64 { return s[len(s)-1] }

func (s spread) String() string {
	switch {
	case len(s) == 0:
		return ""
	case s[0] == s.highest():
		return number(s[0])
	default:
		return fmt.Sprintf("%s (%s–%s)", number(s.median()), number(s[0]), number(s.highest()))
	}
}

func number(v float64) string {
	if math.Abs(v) >= 100 {
		return humanize.Comma(int64(math.Round(v)))
	}
	return fmt.Sprintf("%.3g", v)
}

func count(n int, what string) string { return humanize.Comma(int64(n)) + " " + what }

// A target is what jetjob must reach in one metric.
type target struct {
	metric metric
	text   string
	// peers must have been measured, and met is asked for each. With none, it is asked once.
	peers []string
	met   func(jetjob, peer spread) bool
}

func under(m metric, limit float64) target {
	return target{metric: m, text: "< " + number(limit), met: func(s, _ spread) bool { return s.median() < limit }}
}

func atLeast(m metric, limit float64) target {
	return target{metric: m, text: "≥ " + number(limit), met: func(s, _ spread) bool { return s.median() >= limit }}
}

// none holds every round to account, because a median would hide a lost fire.
func none(m metric) target {
	return target{metric: m, text: "0", met: func(s, _ spread) bool { return s.highest() == 0 }}
}

func timesRiver(m metric, factor float64) target {
	return target{
		metric: m, text: "≥ " + number(factor) + "× River", peers: []string{riverName},
		met: func(s, river spread) bool { return s.median() >= factor*river.median() },
	}
}

func shareOfRiver(m metric, share float64) target {
	return target{
		metric: m, text: "≤ " + number(share) + "× River", peers: []string{riverName},
		met: func(s, river spread) bool { return s.median() <= share*river.median() },
	}
}

func belowBothPeers(m metric) target {
	return target{
		metric: m, text: "below both", peers: []string{riverName, asynqName},
		met: func(s, peer spread) bool { return s.median() < peer.median() },
	}
}
