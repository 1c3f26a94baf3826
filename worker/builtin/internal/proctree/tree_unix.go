//go:build unix

package proctree

import (
	"crypto/rand"
	"fmt"
	"os/exec"
	"syscall"
)

// markVariable is inherited by a tree's processes, and so gives away one that has left the session.
const markVariable = "JETJOB_PROCESS_TREE"

// tree is a program and its descendants. The exported fields are what the watchdog is told.
type tree struct {
	Mark    string
	Root    int    // leads the session and the process group; zero until it has started
	Born    uint64 // when Root started, in the system's ticks
	Scratch string

	seen map[process]bool
}

// process is unique over time, which an id alone is not.
type process struct {
	id   int
	born uint64
}

func start(cmd *exec.Cmd, scratch string) (*tree, error) {
	t := &tree{Mark: rand.Text(), Scratch: scratch}
	// The watchdog learns the mark first, so that there is no instant at which it would miss the program.
	if err := guard.watch(*t); err != nil {
		return nil, fmt.Errorf("start the watchdog: %w", err)
	}
	cmd.Env = append(cmd.Environ(), markVariable+"="+t.Mark)
	// A session of its own also keeps Ctrl-C at the worker's terminal from ending the program during a drain.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		t.release()
		return nil, err
	}
	t.Root, t.Born = cmd.Process.Pid, birth(cmd.Process.Pid)
	_ = guard.watch(*t) // the program runs, and the next start tries for a watchdog again
	return t, nil
}

func (t *tree) release()    { guard.forget(t.Mark) }
func (t *tree) alive() bool { return t.signal(0) }
func (t *tree) kill()       { t.signal(syscall.SIGKILL) }

// interrupt also wakes stopped processes, which could not act on it otherwise.
func (t *tree) interrupt() bool {
	t.signal(syscall.SIGTERM, syscall.SIGCONT)
	return true
}

// signal reports whether it reached any process. One that belongs to another user, as under sudo,
// is out of reach, and waiting for it could take for ever.
func (t *tree) signal(signals ...syscall.Signal) (reached bool) {
	for _, target := range t.targets() {
		for _, signal := range signals {
			reached = syscall.Kill(target, signal) == nil || reached
		}
	}
	return reached
}
