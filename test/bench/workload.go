package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// groups has every workload, in the order in which they are run and printed. Each has a file of its own.
var groups = []struct {
	name      string
	workloads []workload
}{
	{"peers", []workload{throughput, cronLag, burst, latency, idle, failover, clusterThroughput}},
	{"features", []workload{policies, alerts, flows, applying, importing, bridged, history}},
	{"width", []workload{manyJobs, manyApps, manyWorkers, singleCalls, largeParams, logLines, scripts, slotBound, delayed, commands, slowDisk}},
}

// A workload is one table of the report.
type workload struct {
	name, title string
	scenarios   func(*options) []scenario
}

// A scenario is one case of a workload. Its targets apply to jetjob.
type scenario struct {
	name    string
	size    int
	systems []string
	layout  layout
	timeout time.Duration // zero means defaultTimeout
	run     func(context.Context, *trial) ([]figure, error)
	targets []target
}

// series is what one system did in one scenario, round by round.
type series struct {
	Workload string     `json:"workload"`
	Case     string     `json:"case"`
	System   string     `json:"system"`
	Rounds   [][]figure `json:"rounds"`
	Failed   int        `json:"failed_rounds"`

	title    string
	scenario scenario
}

func (s *series) String() string { return fmt.Sprintf("%s, %s, %s", s.Workload, s.Case, s.System) }

// atSizes is one scenario of jetjob alone for each size, or for that of -n.
func atSizes(o *options, what string, sizes []int, run func(context.Context, *trial) ([]figure, error), targets ...target) (all []scenario) {
	if o.size > 0 {
		sizes = []int{o.size}
	}
	for _, n := range sizes {
		all = append(all, scenario{name: count(n, what), size: n, systems: jetjobAlone, timeout: 10 * time.Minute, run: run, targets: targets})
	}
	return all
}

// chosenWorkloads reads a list of workloads and groups.
func chosenWorkloads(list string) (chosen []workload, err error) {
	var known []string
	for _, g := range groups {
		known = append(known, g.name)
		for _, w := range g.workloads {
			known = append(known, w.name)
		}
	}
	only, err := choose("-only", list, known)
	for _, g := range groups {
		for _, w := range g.workloads {
			if slices.Contains(only, g.name) || slices.Contains(only, w.name) {
				chosen = append(chosen, w)
			}
		}
	}
	return chosen, err
}

// newPlan lists the series that the options select. A trial's process works out the same list.
func newPlan(o *options) (plan []series, err error) {
	workloads, wrongOnly := chosenWorkloads(o.only)
	chosen, wrongSystems := choose("-systems", o.systems, systemNames)
	if err := cmp.Or(wrongOnly, wrongSystems); err != nil {
		return nil, err
	}
	if o.rounds < 1 || o.size < 0 || o.seconds < 0 {
		return nil, errors.New("-rounds, -n and -seconds must be above zero")
	}
	const longest = horizon * time.Second / 2 // which leaves a fireLog room for the setting up
	if max(time.Duration(o.seconds)*time.Second, o.lead, o.idle) > longest {
		return nil, fmt.Errorf("-seconds, -lead and -idle must be at most %v", longest)
	}
	for _, w := range workloads {
		for _, s := range w.scenarios(o) {
			for _, system := range s.systems {
				if slices.Contains(chosen, system) && strings.Contains(s.name, o.match) {
					plan = append(plan, series{Workload: w.name, Case: s.name, System: system, title: w.title, scenario: s})
				}
			}
		}
	}
	if len(plan) == 0 {
		return nil, errors.New("no case fits -only, -systems and -match together")
	}
	return plan, nil
}

func choose(flag, list string, known []string) ([]string, error) {
	names := strings.Split(list, ",")
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%s: there is no %q: choose from %s", flag, name, strings.Join(known, ", "))
		}
	}
	return names, nil
}
