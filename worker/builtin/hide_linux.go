package builtin

import "golang.org/x/sys/unix"

// hideFromChildren closes /proc/PID/environ and /proc/PID/mem to all that lack CAP_SYS_PTRACE.
func hideFromChildren() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }
