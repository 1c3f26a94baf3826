//go:build unix

package proctree

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// The watchdog is this same executable under another name. It reads of trees from a pipe, which
// the system closes however this process ends, and then kills those that were not released.
const watchdogName = "jetjob-watchdog"

func init() {
	if len(os.Args) == 1 && os.Args[0] == watchdogName {
		keepWatch(os.Stdin)
		os.Exit(0)
	}
}

type notice struct {
	Tree     tree
	Released bool
}

func keepWatch(pipe io.Reader) {
	// A service manager signals every process of the unit, and the worker may yet be killed while it drains.
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	trees := map[string]*tree{}
	for notices := json.NewDecoder(pipe); ; {
		var n notice
		if notices.Decode(&n) != nil {
			break
		}
		trees[n.Tree.Mark] = &n.Tree
		if n.Released {
			delete(trees, n.Tree.Mark)
		}
	}
	for ; len(trees) > 0; time.Sleep(pollInterval) {
		for mark, t := range trees {
			if !t.signal(syscall.SIGKILL) {
				_ = os.RemoveAll(t.Scratch)
				delete(trees, mark)
			}
		}
	}
}

// guard is this process's end of the pipe. The watchdog starts with the first tree.
var guard = watchdog{trees: map[string]tree{}}

type watchdog struct {
	mu    sync.Mutex
	pipe  io.Writer
	trees map[string]tree // to tell a new watchdog, should the old one be killed
}

func (w *watchdog) watch(t tree) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.tell(notice{Tree: t}) != nil {
		if err := w.restart(); err != nil {
			return err
		}
		if err := w.tell(notice{Tree: t}); err != nil {
			return err
		}
	}
	w.trees[t.Mark] = t
	return nil
}

func (w *watchdog) forget(mark string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.trees, mark)
	_ = w.tell(notice{Tree: tree{Mark: mark}, Released: true}) // a dead watchdog has forgotten already
}

func (w *watchdog) tell(n notice) error {
	if w.pipe == nil {
		return io.ErrClosedPipe
	}
	return json.NewEncoder(w.pipe).Encode(n)
}

func (w *watchdog) restart() error {
	path, err := executable()
	if err != nil {
		return err
	}
	// Its environment is empty because the worker's holds credentials.
	cmd := &exec.Cmd{Path: path, Args: []string{watchdogName}, Env: []string{}, SysProcAttr: &syscall.SysProcAttr{Setsid: true}}
	if w.pipe, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	for _, t := range w.trees {
		if err := w.tell(notice{Tree: t}); err != nil {
			return err
		}
	}
	return nil
}
