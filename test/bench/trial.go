package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"time"
)

const defaultTimeout = 2 * time.Minute

// A trial is one round of one series. It has a process, servers and a data folder of its own, so
// that nothing carries over to the next.
type trial struct {
	*options
	system
	n      int
	folder string
	name   string // begins the file names of the next profiles
	// under is a program, with its arguments, that starts each scheduler and becomes it.
	under []string
}

// spawnTrial runs a series of the plan once, and returns when all of its processes are gone.
func spawnTrial(ctx context.Context, o *options, index, round int) (figures []figure, err error) {
	folder, err := os.MkdirTemp(o.dir, "jetjob-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	cmd := self(ctx, slices.Concat(os.Args[1:], []string{"trial", strconv.Itoa(index), strconv.Itoa(round), folder})...)
	out, err := cmd.Output()
	if err != nil {
		return nil, err
	}
	return figures, json.Unmarshal(out, &figures)
}

func self(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/proc/self/exe", args...)
	cmd.Stderr = os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

var notInFileName = regexp.MustCompile(`[^a-zA-Z0-9_]+`)

// runAsTrial prints the figures as JSON. Its workers and servers end with the process.
func runAsTrial(ctx context.Context, o *options, args []string) error {
	plan, err := newPlan(o)
	if err != nil {
		return err
	}
	index, err := strconv.Atoi(args[0])
	if err != nil {
		return err
	}
	s := &plan[index]
	t := &trial{options: o, n: s.scenario.size, folder: args[2], name: notInFileName.ReplaceAllString(s.String()+" "+args[1], "-")}

	limit := cmp.Or(s.scenario.timeout, defaultTimeout) + time.Duration(o.seconds)*time.Second + o.lead + o.idle
	ctx, cancel := context.WithCancelCause(ctx)
	time.AfterFunc(limit, func() { cancel(fmt.Errorf("gave up after %v", limit)) })

	var figures []figure
	if t.system, err = systems[s.System].start(ctx, t, s.scenario.layout); err == nil {
		figures, err = s.scenario.run(ctx, t)
	}
	if err != nil {
		return fmt.Errorf("%w%s", err, logTails(t.folder))
	}
	return json.NewEncoder(os.Stdout).Encode(figures)
}
