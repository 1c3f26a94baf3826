package harness

import "syscall"

const freezeSignal, thawSignal = syscall.SIGSTOP, syscall.SIGCONT

// diesWithParent has the kernel kill a process when the thread that started it ends.
func diesWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}
