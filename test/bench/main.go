// Command bench measures jetjob beside River and Asynq, and prints the figures as Markdown.
// `make bench` builds and runs it; docs/performance.md gives the method.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// options are the flags. A trial's process gets the same ones as its parent.
type options struct {
	only, systems, match  string
	rounds, size, seconds int
	lead, idle            time.Duration
	dir, json, profile    string

	scheduler, cli, worker, natsServer, postgres string
}

const defaultLead, defaultIdle = 14 * time.Second, 2 * time.Minute

// judged reports whether the work is that which the targets are for.
func (o *options) judged() bool {
	return o.size == 0 && o.seconds == 0 && o.profile == "" && o.lead >= defaultLead && o.idle >= defaultIdle
}

// roles are the other things that this program can be, when it is started by itself.
var roles = map[string]func(context.Context, *options, []string) error{
	"trial":      runAsTrial,
	"river-node": runAsRiverNode,
}

func main() {
	var o options
	flag.StringVar(&o.only, "only", "peers,features,width", "the workloads, or groups of them, to run")
	flag.StringVar(&o.systems, "systems", strings.Join(systemNames, ","), "the systems to measure")
	flag.StringVar(&o.match, "match", "", "run only the cases that have this `text` in their name")
	flag.IntVar(&o.rounds, "rounds", 3, "how often to run each case")
	flag.IntVar(&o.size, "n", 0, "runs, jobs or samples, in place of each workload's own number")
	flag.IntVar(&o.seconds, "seconds", 0, "the measured window, in place of each workload's own")
	flag.DurationVar(&o.lead, "lead", defaultLead, "w3: the time from the first submit to the due instant")
	flag.DurationVar(&o.idle, "idle", defaultIdle, "apps: the least time for which nothing is due before the fires")
	flag.StringVar(&o.dir, "dir", os.TempDir(), "a `folder` on a real disk, for the servers' data")
	flag.StringVar(&o.json, "json", "", "also write every round's figures to this `file`")
	flag.StringVar(&o.profile, "profile", "", "save profiles of the schedulers and of the bench process in this `folder`")
	flag.StringVar(&o.scheduler, "scheduler", "bin/jetjob-scheduler", "the jetjob-scheduler `program`")
	flag.StringVar(&o.cli, "cli", "bin/jetjob", "the jetjob `program`")
	flag.StringVar(&o.worker, "worker", "bin/jetjob-worker", "the jetjob-worker `program`")
	flag.StringVar(&o.natsServer, "nats-server", ".tools/nats-server", "the nats-server `program`")
	flag.StringVar(&o.postgres, "postgres", debianPostgres(), "the `folder` that has PostgreSQL's initdb and postgres")
	flag.Parse()
	log.SetFlags(0)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if role, ok := roles[flag.Arg(0)]; ok {
		err = role(ctx, &o, flag.Args()[1:])
	} else if flag.NArg() > 0 {
		err = fmt.Errorf("unexpected argument %q: see -h", flag.Arg(0))
	} else {
		err = compare(ctx, &o)
	}
	if err != nil {
		log.Fatal("bench: ", err)
	}
	stop()
}

// compare takes the systems in turn within each round, so that a slow spell of the machine is shared.
func compare(ctx context.Context, o *options) error {
	plan, err := newPlan(o)
	if err != nil {
		return err
	}
	if err := o.check(plan); err != nil {
		return err
	}
	var failures []error
	for round := 1; round <= o.rounds; round++ {
		for i := range plan {
			s := &plan[i]
			if ctx.Err() != nil {
				break
			}
			log.Printf("round %d of %d: %s", round, o.rounds, s)
			figures, err := spawnTrial(ctx, o, i, round)
			if err != nil {
				s.Failed++
				failures = append(failures, fmt.Errorf("%s, round %d: %w", s, round, err))
				continue
			}
			s.Rounds = append(s.Rounds, figures)
		}
	}
	r := report{Machine: describeMachine(), Rounds: o.rounds, Judged: o.judged(), Series: plan}
	fmt.Print(r.markdown())
	if o.json != "" {
		data, err := json.MarshalIndent(r, "", "  ")
		failures = append(failures, err, os.WriteFile(o.json, append(data, '\n'), 0o644))
	}
	return errors.Join(append(failures, ctx.Err())...)
}

// check finds out before the first trial what would spoil a later one.
func (o *options) check(plan []series) error {
	var disk unix.Statfs_t
	if err := unix.Statfs(o.dir, &disk); err != nil {
		return fmt.Errorf("-dir %s: %w", o.dir, err)
	}
	if disk.Type == unix.TMPFS_MAGIC || disk.Type == unix.RAMFS_MAGIC {
		return fmt.Errorf("%s is in memory, where an fsync costs nothing: give -dir a folder on a real disk", o.dir)
	}
	var problems []error
	for _, name := range systemNames {
		if slices.ContainsFunc(plan, func(s series) bool { return s.System == name }) {
			problems = append(problems, systems[name].installed(o))
		}
	}
	if o.profile != "" {
		problems = append(problems, os.MkdirAll(o.profile, 0o755))
	}
	return errors.Join(problems...)
}
