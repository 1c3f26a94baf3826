// Command chaos kills, freezes and cuts off real processes under load, and judges what they ran.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/jetjob/jetjob/test/faults"
	"github.com/jetjob/jetjob/test/faults/judge"
	"github.com/jetjob/jetjob/test/harness"
)

var (
	short    = flag.Bool("short", false, "60 faults over 40,000 triggers")
	count    = flag.Int("faults", 500, "how many faults, over all shapes")
	triggers = flag.Int("triggers", 1_000_000, "how many runs to submit, over all shapes; schedules and children add more")
	seed     = flag.Uint64("seed", 1, "decides the faults")
	only     = flag.String("only", "", fmt.Sprint("one of the shapes ", faults.Shapes))
	limit    = flag.Duration("limit", 30*time.Minute, "fail if it takes longer")
	verbose  = flag.Bool("v", false, "log each fault")
)

func main() {
	log.SetFlags(log.Ltime | log.Lmicroseconds)
	if flag.Parse(); *short {
		*count, *triggers = 60, 40_000
	}
	shapes := slices.DeleteFunc(slices.Clone(faults.Shapes), func(s faults.Shape) bool { return *only != "" && string(s) != *only })
	if len(shapes) == 0 || *count < 1 || *triggers < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if !run(shapes) {
		fmt.Printf("FAILED with -seed %d\n", *seed)
		os.Exit(1)
	}
}

const row = "%-17s %6v %9v %10v %6v %7v %12v %10v %9v %16v %7v %6v\n"

func run(shapes []faults.Shape) (passed bool) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, *limit)
	defer cancel()

	share := func(total int) int { return (total + len(shapes) - 1) / len(shapes) }
	total, began, passed := faults.Outcome{Verdict: &judge.Verdict{}, Faults: map[faults.Kind]int{}}, time.Now(), true
	fmt.Printf(row, "shape", "faults", "runs", "executions", "missed", "doubled", "lost results", "overlapped", "disobeyed", "died with worker", "cut off", "time")
	for _, shape := range shapes {
		var outcome faults.Outcome
		started := time.Now()
		passed = ctx.Err() == nil && harness.Run(ctx, func(t harness.T) {
			outcome = faults.Chaos{Shape: shape, Seed: *seed, Faults: share(*count), Triggers: share(*triggers), Verbose: *verbose}.Run(t)
		}) && passed
		if outcome.Verdict == nil {
			fmt.Printf("%-17s did not come to a verdict\n", shape)
			continue
		}
		report(string(shape), outcome, started)
		total.Add(outcome.Verdict)
		for kind, n := range outcome.Faults {
			total.Faults[kind] += n
		}
	}
	report("total", total, began)
	var kinds []string
	for kind, n := range total.Faults {
		kinds = append(kinds, fmt.Sprintf("%s %s %d", kind.Role, kind.Harm, n))
	}
	slices.Sort(kinds)
	fmt.Println("faults:", strings.Join(kinds, ", "))
	return passed && total.Clean()
}

func report(name string, o faults.Outcome, began time.Time) {
	inflicted := 0
	for _, n := range o.Faults {
		inflicted += n
	}
	fmt.Printf(row, name, inflicted, o.Runs, o.Executions, o.Offences[judge.Missed], o.Offences[judge.Doubled], o.Offences[judge.LostResult],
		o.Offences[judge.Overlapped], o.Offences[judge.Disobeyed], o.Died, o.CutOff, time.Since(began).Round(time.Second))
}
