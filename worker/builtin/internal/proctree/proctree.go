// Package proctree runs a program so that nothing which it starts outlives it.
package proctree

import (
	"context"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

const (
	// flushTime is how long processes that hold the program's output may go on after it has exited:
	// enough for a tee to write its last lines.
	flushTime    = time.Second
	pollInterval = 25 * time.Millisecond
)

// Run starts cmd and returns once it and all that it started are gone. When ctx ends, or when the
// program exits and leaves others behind, they are asked to stop, and killed after grace.
//
// The error is the cause of ctx if that came first, and otherwise that of Start or Wait. Scratch is
// a folder to remove if this process is killed meanwhile.
func Run(ctx context.Context, cmd *exec.Cmd, grace time.Duration, scratch string) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	// With pipes of its own making, Wait would wait for them too, and hide the program's exit.
	var out pipes
	defer out.close()
	if err := out.attach(&cmd.Stdout, &cmd.Stderr); err != nil {
		return err
	}
	processes, err := start(cmd, scratch)
	if err != nil {
		return err
	}
	defer processes.release()
	drained := out.handOver()

	var result, exit error
	exited := make(chan struct{})
	go func() {
		exit = cmd.Wait()
		close(exited)
	}()
	select {
	case <-exited:
		result = exit
		await(drained, flushTime)
		stop(processes, grace)
	case <-ctx.Done():
		result = context.Cause(ctx)
		stop(processes, grace)
		<-exited
	}
	// Only a process that has escaped from the tree can still hold the pipes.
	await(drained, 2*flushTime)
	return result
}

func stop(processes *tree, grace time.Duration) {
	if !processes.alive() {
		return
	}
	if !processes.interrupt() {
		grace = 0
	}
	for deadline := time.Now().Add(grace); processes.alive(); time.Sleep(pollInterval) {
		if !time.Now().Before(deadline) {
			processes.kill()
		}
	}
}

func await(done <-chan struct{}, limit time.Duration) {
	select {
	case <-done:
	case <-time.After(limit):
	}
}

// pipes copies a program's output to writers.
type pipes struct {
	readers, writers []*os.File
	copying          sync.WaitGroup
}

func (p *pipes) attach(streams ...*io.Writer) error {
	for _, stream := range streams {
		r, w, err := os.Pipe()
		if err != nil {
			return err
		}
		p.readers, p.writers = append(p.readers, r), append(p.writers, w)
		to := *stream
		*stream = w
		p.copying.Go(func() { _, _ = io.Copy(to, r) })
	}
	return nil
}

// handOver leaves the writing ends to the program. The channel is closed once all its output is copied.
func (p *pipes) handOver() <-chan struct{} {
	for _, w := range p.writers {
		w.Close()
	}
	drained := make(chan struct{})
	go func() {
		p.copying.Wait()
		close(drained)
	}()
	return drained
}

func (p *pipes) close() {
	for _, end := range append(p.readers, p.writers...) {
		end.Close()
	}
	p.copying.Wait()
}
