package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
)

const clockTick = 10 * time.Millisecond // USER_HZ

// usage is what processes have used.
type usage struct {
	cpu, serverCPU time.Duration // the first includes the second
	rss            uint64
	elapsed        time.Duration
}

// A meter measures this process and the servers, and profiles them if that was asked for.
type meter struct {
	servers     []*process
	begin       time.Time
	before      usage
	done        chan struct{}
	peak        chan uint64
	endProfiles func() error
}

func (t *trial) startMeter() (*meter, error) {
	endProfiles, err := t.startProfiles()
	if err != nil {
		return nil, err
	}
	m := &meter{servers: t.Servers(), begin: time.Now(), done: make(chan struct{}), peak: make(chan uint64), endProfiles: endProfiles}
	if m.before, err = m.read(); err != nil {
		return nil, err
	}
	go func() {
		var peak uint64
		for tick := time.Tick(500 * time.Millisecond); ; {
			select {
			case <-tick:
				now, _ := m.read() // stop reports a server that has gone
				peak = max(peak, now.rss)
			case <-m.done:
				m.peak <- peak
				return
			}
		}
	}()
	return m, nil
}

// stop gives the CPU time since the start, and the peak of memory.
func (m *meter) stop() (usage, error) {
	elapsed := time.Since(m.begin)
	now, err := m.read()
	close(m.done)
	used := usage{cpu: now.cpu - m.before.cpu, serverCPU: now.serverCPU - m.before.serverCPU, rss: max(now.rss, <-m.peak), elapsed: elapsed}
	return used, errors.Join(err, m.endProfiles())
}

func (u usage) perRun(runs int) []figure {
	per := func(d time.Duration) float64 { return float64(d.Microseconds()) / float64(max(runs, 1)) }
	return []figure{{cpuPerRun, per(u.cpu)}, {serverCPUPerRun, per(u.serverCPU)}, u.memory()}
}

func (u usage) memory() figure { return figure{peakRSS, mebibytes(u.rss)} }

func (u usage) load() figure { return figure{cpuLoad, 100 * u.cpu.Seconds() / u.elapsed.Seconds()} }

func (u usage) idleLoad() figure {
	return figure{"scheduler's CPU while idle, % of a core", 100 * u.serverCPU.Seconds() / u.elapsed.Seconds()}
}

func (m *meter) read() (usage, error) {
	total, err := readFamily(os.Getpid(), nil)
	if err != nil {
		return total, err
	}
	for _, server := range m.servers {
		pid := server.running.Pid
		children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%d/children", pid, pid))
		if err != nil {
			return total, fmt.Errorf("measuring %s: %w", server.name, err)
		}
		u, err := readFamily(pid, strings.Fields(string(children)))
		if err != nil {
			return total, fmt.Errorf("measuring %s: %w", server.name, err)
		}
		total.cpu, total.serverCPU, total.rss = total.cpu+u.cpu, total.serverCPU+u.cpu, total.rss+u.rss
	}
	return total, nil
}

// readFamily counts file-backed and shared pages once, as PostgreSQL's processes all map the same.
func readFamily(parent int, children []string) (usage, error) {
	u, shared, err := readProcess(parent)
	for _, child := range children {
		pid, _ := strconv.Atoi(child)
		// One that has just exited will count towards its parent.
		if c, mapped, err := readProcess(pid); err == nil {
			u.cpu, u.rss, shared = u.cpu+c.cpu, u.rss+c.rss, max(shared, mapped)
		}
	}
	u.rss += shared
	return u, err
}

func readProcess(pid int) (own usage, shared uint64, err error) {
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return own, 0, err
	}
	stat, statErr := proc.Stat()
	status, statusErr := proc.NewStatus()
	ticks := int(stat.UTime+stat.STime) + stat.CUTime + stat.CSTime
	return usage{cpu: time.Duration(ticks) * clockTick, rss: status.RssAnon}, status.RssFile + status.RssShmem, errors.Join(statErr, statusErr)
}

// memory is the kernel's own account: all resident pages, now and at their most.
func (p *process) memory() (resident, peak uint64, err error) {
	proc, err := procfs.NewProc(p.running.Pid)
	if err != nil {
		return 0, 0, err
	}
	status, err := proc.NewStatus()
	return status.VmRSS, status.VmHWM, err
}

// measure is what all processes use during work.
func (t *trial) measure(work func() error) (usage, error) {
	m, err := t.startMeter()
	if err != nil {
		return usage{}, err
	}
	if err := work(); err != nil {
		return usage{}, err
	}
	return m.stop()
}
