// Command soak keeps a scheduler and its workers under a steady load, and judges that what they use levels off.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/jetjob/jetjob/test/faults"
	"github.com/jetjob/jetjob/test/harness"
)

func main() {
	var soak faults.Soak
	flag.DurationVar(&soak.For, "for", 10*time.Minute, "how long; the limits must fill up within the first third")
	flag.IntVar(&soak.Rate, "rate", 1000, "triggers a second")
	if flag.Parse(); soak.For <= 0 || soak.Rate <= 0 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	passed := harness.Run(ctx, func(t harness.T) {
		gauges, runs := soak.Run(t)
		fmt.Printf("%d runs succeeded in %s\n%-21s %11s %12s %10s %6s\n", runs, soak.For, "median of", "first third", "second third", "last third", "level")
		for _, gauge := range gauges {
			thirds := gauge.Thirds()
			fmt.Printf("%-21s %11.1f %12.1f %10.1f %6t\n", gauge.Name, thirds[0], thirds[1], thirds[2], gauge.Level())
		}
	})
	if stop(); !passed {
		os.Exit(1)
	}
}
