package main

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// A process is a server that a trial starts. The kernel stops it when the trial's process ends.
type process struct {
	name       string
	argv, env  []string
	ready      string         // what it logs once it serves
	stop       syscall.Signal // zero means SIGKILL
	user       *syscall.Credential
	pprof      string // the address that serves its profiles, if any
	logFile    string
	running    *os.Process
	terminated chan struct{}
}

// launch starts the process, or starts it again, and does not wait for it to serve.
func (p *process) launch(folder string) error {
	p.logFile = filepath.Join(folder, p.name+".log")
	output, err := os.Create(p.logFile)
	if err != nil {
		return err
	}
	defer output.Close()
	cmd := exec.Command(p.argv[0], p.argv[1:]...)
	cmd.Env = append([]string{"LC_ALL=C"}, p.env...) // none of the caller's settings
	cmd.Stdout, cmd.Stderr = output, output
	// Holding the trial's output open makes its parent wait for this process too.
	cmd.ExtraFiles = []*os.File{os.Stdout}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Credential: p.user}
	if p.stop != 0 {
		cmd.SysProcAttr.Pdeathsig = p.stop
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	terminated := make(chan struct{})
	p.running, p.terminated = cmd.Process, terminated
	go func() {
		_ = cmd.Wait() // its log says why
		close(terminated)
	}()
	return nil
}

// await reads the log and not the port, which some other server might hold.
func (p *process) await(ctx context.Context) error {
	err := until(ctx, p.name+" to start", func() bool {
		logged, _ := os.ReadFile(p.logFile)
		return p.gone() || bytes.Contains(logged, []byte(p.ready))
	})
	if p.gone() {
		return fmt.Errorf("%s has exited", p.name)
	}
	return err
}

func (p *process) gone() bool {
	select {
	case <-p.terminated:
		return true
	default:
		return false
	}
}

// startAll launches the processes together, as the members of a cluster need, and waits until they serve.
func startAll(ctx context.Context, folder string, all ...*process) error {
	syscall.Sync() // or the first fsync would pay for what came before
	for _, p := range all {
		if err := p.launch(folder); err != nil {
			return err
		}
	}
	for _, p := range all {
		if err := p.await(ctx); err != nil {
			return err
		}
	}
	return nil
}

// freeAddresses gives n different addresses on loopback.
func freeAddresses(n int) ([]*net.TCPAddr, error) {
	addresses := make([]*net.TCPAddr, n)
	for i := range addresses {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		addresses[i] = listener.Addr().(*net.TCPAddr)
	}
	return addresses, nil
}

// logTails is the end of each server's log, for a trial that failed.
func logTails(folder string) string {
	var tails strings.Builder
	files, _ := filepath.Glob(filepath.Join(folder, "*.log"))
	for _, file := range files {
		logged, _ := os.ReadFile(file)
		fmt.Fprintf(&tails, "\n--- %s\n%s", filepath.Base(file), logged[max(0, len(logged)-2000):])
	}
	return tails.String()
}
