//go:build !linux

package harness

import "syscall"

// These let the package compile. Binary refuses to run anything here.

const freezeSignal, thawSignal = syscall.Signal(0), syscall.Signal(0)

func diesWithParent() *syscall.SysProcAttr { return nil }
