package proctree

import (
	"bytes"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// targets lists the tree's live processes. A process group would not do: timeout(1) and job control
// leave it, and a daemon leaves the session too.
func (t *tree) targets() []int {
	if t.seen == nil {
		t.seen = map[process]bool{}
	}
	var members []int
	children := map[int][]process{}
	for _, p := range bornSince(t.Born) {
		if p.session == t.Root || t.seen[p.process] || t.marks(p.id) {
			t.seen[p.process] = true
			members = append(members, p.id)
		} else {
			children[p.parent] = append(children[p.parent], p.process)
		}
	}
	// A child that has shed both session and mark is known by its parent, and remembered for when that is gone.
	for i := 0; i < len(members); i++ {
		for _, child := range children[members[i]] {
			t.seen[child] = true
			members = append(members, child.id)
		}
	}
	return members
}

func (t *tree) marks(id int) bool {
	environment, _ := os.ReadFile("/proc/" + strconv.Itoa(id) + "/environ")
	return bytes.Contains(environment, []byte(markVariable+"="+t.Mark))
}

type status struct {
	process
	parent, session int
	ended           bool
}

// bornSince lists the live processes that could belong to a tree which started at that tick.
func bornSince(tick uint64) []status {
	own, _ := unix.Getsid(0)
	entries, _ := os.ReadDir("/proc")
	var found []status
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// One cheap call rules out kernel threads and our own session, which nothing can rejoin.
		if session, err := unix.Getsid(id); err != nil || session == 0 || session == own {
			continue
		}
		if s := statusOf(id); !s.ended && s.born >= tick {
			found = append(found, s)
		}
	}
	return found
}

// statusOf reads the fields of proc_pid_stat(5) that follow the name, which may hold anything.
func statusOf(id int) status {
	const state, parent, session, threads, born = 0, 1, 3, 17, 19
	line, _ := os.ReadFile("/proc/" + strconv.Itoa(id) + "/stat")
	fields := strings.Fields(string(line[bytes.LastIndexByte(line, ')')+1:]))
	if len(fields) <= born {
		return status{ended: true}
	}
	s := status{process: process{id: id}, ended: fields[state] == "Z" && fields[threads] == "1"}
	s.parent, _ = strconv.Atoi(fields[parent])
	s.session, _ = strconv.Atoi(fields[session])
	s.born, _ = strconv.ParseUint(fields[born], 10, 64)
	return s
}

func birth(id int) uint64 { return statusOf(id).born }

// executable holds even after an upgrade has replaced the file.
func executable() (string, error) { return "/proc/self/exe", nil }
