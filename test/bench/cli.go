package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

var commands = workload{"cli", "common commands with many jobs", func(o *options) []scenario {
	return atSizes(o, "jobs", []int{10_000, 100_000}, measureCommands)
}}

var commonCommands = []string{
	"status", "app list", "worker list",
	"job get bench/job-7", "job trigger bench/job-7 --wait", "job pause bench/job-7", "job resume bench/job-7", "run list",
	"job list --search job-777", "job list", "export", "job pause --app bench", "job resume --app bench",
}

func measureCommands(ctx context.Context, t *trial) (figures []figure, err error) {
	if err := cmp.Or(t.Work(ctx, func(int, time.Time) {}), t.Schedule(ctx, t.n, daily)); err != nil {
		return nil, err
	}
	used, err := t.measure(func() error {
		for _, line := range commonCommands {
			took, err := t.command(ctx, strings.Fields(line)...)
			if err != nil {
				return err
			}
			figures = append(figures, figure{metric(line + ", ms"), milliseconds(took)})
		}
		return nil
	})
	return append(figures, figure{"CPU for all of them, ms", milliseconds(used.cpu)}), err
}

// command times the CLI, as the administrator. What it prints is dropped.
func (t *trial) command(ctx context.Context, args ...string) (time.Duration, error) {
	node := t.jetjob().nodes[0]
	cmd := exec.CommandContext(ctx, t.cli, append([]string{"--url", node.url, "--token-file", filepath.Join(node.data, "admin.token")}, args...)...)
	cmd.Stderr = os.Stderr
	begin := time.Now()
	if err := cmd.Run(); err != nil {
		return 0, fmt.Errorf("%s %s: %w", t.cli, strings.Join(args, " "), err)
	}
	return time.Since(begin), nil
}
