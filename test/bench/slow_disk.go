package main

import (
	"context"
	"os"
	"path/filepath"
)

const rateKept metric = "rate kept, %"

var slowDisk = workload{"slow-disk", "w1 on a disk whose fsync takes 2 ms more", func(o *options) []scenario {
	return atSizes(o, "runs", []int{100_000}, measureSlowDisk, atLeast(rateKept, 50))
}}

// syncs are the calls to delay. NATS follows each write through O_SYNC with a rename, which stands in for it.
const syncs = "fsync,fdatasync,/^rename"

func measureSlowDisk(ctx context.Context, t *trial) ([]figure, error) {
	if err := need("strace", "install Debian's strace package"); err != nil {
		return nil, err
	}
	fast, err := measureThroughput(ctx, t)
	if err != nil {
		return nil, err
	}
	t.folder, t.name = filepath.Join(t.folder, "slow"), t.name+"-slow"
	// The scheduler stays our own child, and stops for no other call than these.
	t.under = []string{"strace", "--daemonize", "--follow-forks", "--seccomp-bpf", "--output=" + os.DevNull, "--trace=" + syncs, "--inject=" + syncs + ":delay_exit=2ms"}
	if err := os.Mkdir(t.folder, 0o700); err != nil {
		return nil, err
	}
	if t.system, err = startJetjob(ctx, t, oneNode); err != nil {
		return nil, err
	}
	slow, err := measureThroughput(ctx, t)
	if err != nil {
		return nil, err
	}
	return append(slow, figure{"runs/s without the delay", fast[0].Value}, figure{rateKept, 100 * slow[0].Value / fast[0].Value}), nil
}
