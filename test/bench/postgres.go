package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// debianPostgres is where Debian keeps the programs of its newest PostgreSQL. Elsewhere they are on the PATH.
func debianPostgres() string {
	found, _ := filepath.Glob("/usr/lib/postgresql/[1-9][0-9]/bin")
	if len(found) == 0 {
		return ""
	}
	return found[len(found)-1]
}

func postgresInstalled(o *options) error {
	return need(filepath.Join(o.postgres, "initdb"),
		"River needs PostgreSQL. Install it (apt-get install postgresql), name its folder with -postgres, or leave river out of -systems")
}

func startPostgres(ctx context.Context, t *trial) (p *process, address string, err error) {
	owner, err := postgresUser(t.folder)
	if err != nil {
		return nil, "", err
	}
	data := filepath.Join(t.folder, "postgres")
	initdb := exec.CommandContext(ctx, filepath.Join(t.postgres, "initdb"), "-D", data, "-U", "bench", "-A", "trust", "-E", "UTF8", "--locale", "C", "--no-sync")
	initdb.SysProcAttr = &syscall.SysProcAttr{Credential: owner}
	if out, err := initdb.CombinedOutput(); err != nil {
		return nil, "", fmt.Errorf("initdb: %w\n%s", err, out)
	}
	free, err := freeAddresses(1)
	if err != nil {
		return nil, "", err
	}
	p = &process{name: "postgres", ready: "ready to accept connections", stop: syscall.SIGQUIT, user: owner, argv: []string{
		filepath.Join(t.postgres, "postgres"), "-D", data, "-p", strconv.Itoa(free[0].Port),
		"-c", "listen_addresses=127.0.0.1", "-c", "unix_socket_directories=", "-c", "fsync=on", "-c", "synchronous_commit=on",
		"-c", "shared_buffers=512MB", "-c", "max_wal_size=4GB", "-c", "work_mem=32MB", "-c", "random_page_cost=1.1", "-c", "jit=off",
	}}
	return p, free[0].String(), startAll(ctx, t.folder, p)
}

// postgresUser hands the folder to the user postgres if we are root, as whom PostgreSQL refuses to run.
func postgresUser(folder string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	account, err := user.Lookup("postgres")
	if err != nil {
		return nil, fmt.Errorf("PostgreSQL does not run as root: %w", err)
	}
	var c syscall.Credential
	if _, err := fmt.Sscan(account.Uid+" "+account.Gid, &c.Uid, &c.Gid); err != nil {
		return nil, err
	}
	return &c, os.Chown(folder, int(c.Uid), int(c.Gid))
}
