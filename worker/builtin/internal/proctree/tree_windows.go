package proctree

import (
	"fmt"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// os/exec closes the handle of the first thread, so ResumeThread cannot be used.
var ntResumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

// tree is a job object. The system ends its processes when the handle closes, as when this process is killed.
type tree struct {
	job  windows.Handle
	root uint32
}

func start(cmd *exec.Cmd, _ string) (*tree, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("create a job object: %w", err)
	}
	t := &tree{job: job}
	// Suspended, the program cannot start a child before it is in the job.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP}
	if err := cmd.Start(); err != nil {
		t.release()
		return nil, err
	}
	t.root = uint32(cmd.Process.Pid)
	if err := t.adoptRoot(); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		t.release()
		return nil, fmt.Errorf("put the process in a job object: %w", err)
	}
	return t, nil
}

func (t *tree) adoptRoot() error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if err := setLimits(t.job, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, t.root)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if err := windows.AssignProcessToJobObject(t.job, process); err != nil {
		return err
	}
	if status, _, _ := ntResumeProcess.Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

func (t *tree) release() { _ = windows.CloseHandle(t.job) }
func (t *tree) kill()    { _ = windows.TerminateJobObject(t.job, 1) }

// interrupt fails where the worker has no console.
func (t *tree) interrupt() bool {
	return windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, t.root) == nil
}

// accounting is JOBOBJECT_BASIC_ACCOUNTING_INFORMATION.
type accounting struct {
	_      [4]int64
	_, _   uint32
	active uint32
	_      uint32
}

func (t *tree) alive() bool {
	var counts accounting
	err := queryAccounting(t.job, uintptr(unsafe.Pointer(&counts)), uint32(unsafe.Sizeof(counts)))
	return err == nil && counts.active > 0
}

// These two calls take an address as a number, so the directive keeps its target off a stack that may move.

//go:uintptrescapes
func setLimits(job windows.Handle, limits uintptr, size uint32) error {
	_, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, limits, size)
	return err
}

//go:uintptrescapes
func queryAccounting(job windows.Handle, counts uintptr, size uint32) error {
	return windows.QueryInformationJobObject(job, windows.JobObjectBasicAccountingInformation, counts, size, nil)
}
