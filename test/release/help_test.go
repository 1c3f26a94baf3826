//go:build linux

package release

import (
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/test/harness"
)

// commands holds what --help says, by the command's path, such as "jetjob job list".
type commands map[string]command

type command struct {
	help  string
	flags []string
}

var (
	binaries = []string{"jetjob", "jetjob-scheduler", "jetjob-worker"}

	listedCommand = regexp.MustCompile(`(?m)^  ([a-z][a-z-]*(?: [a-z][a-z-]*)*)(?:  |$)`)
	listedFlag    = regexp.MustCompile(`(?m)^ {2,6}(?:-\w, )?--(\[no-\])?([a-z0-9-]+)(?:/([a-z-]+))?`)
	namedFlag     = regexp.MustCompile(`(?:^|[\s\[|"])(--[a-z][a-z0-9-]*)`)
	// An invocation ends where a shell would end it.
	invocation = regexp.MustCompile(`(?:^|[\s(\["]|bin/)(jetjob(?:-scheduler|-worker)?)"?,? ([^\n]*?)(?: \| [^-]|&&|; | #|\)|$)`)
)

var helpRead commands

func readHelp(t *testing.T) commands {
	if helpRead == nil {
		all := commands{}
		for _, path := range append(binaries, "jetjob-worker xxl-job") {
			all.read(t, strings.Fields(path))
		}
		require.Contains(t, all["jetjob job trigger"].flags, "--follow", "the help is no longer understood")
		helpRead = all
	}
	return helpRead
}

func (all commands) read(t *testing.T, path []string) {
	run := exec.CommandContext(t.Context(), harness.Binary(t, path[0]), slices.Concat(path[1:], []string{"--help"})...)
	run.Env = []string{"COLUMNS=1000", "GORACE=atexit_sleep_ms=0"}
	out, err := run.Output()
	require.NoError(t, err, path)
	c := command{help: string(out)}
	for _, match := range listedFlag.FindAllStringSubmatch(c.help, -1) {
		c.flags = append(c.flags, "--"+match[2])
		if match[1] != "" {
			c.flags = append(c.flags, "--no-"+match[2])
		}
		if opposite := match[3]; opposite != "" {
			c.flags = append(c.flags, "--"+opposite)
		}
	}
	all[strings.Join(path, " ")] = c

	_, children, _ := strings.Cut(c.help, "\nCommands:\n")
	children, _, _ = strings.Cut(children, "\n\n")
	for _, match := range listedCommand.FindAllStringSubmatch(children, -1) {
		all.read(t, append([]string{path[0]}, strings.Fields(match[1])...))
	}
}

// resolve finds the command that a binary's arguments choose.
func (all commands) resolve(binary, arguments string) string {
	path := binary
	for word := range strings.FieldsSeq(arguments) {
		if _, ok := all[path+" "+word]; ok {
			path += " " + word
		}
	}
	return path
}

// unknown lists the flags in text that no command at or under path has. With an empty path, any command will do.
func (all commands) unknown(path, text string) (flags []string) {
	var known []string
	for name, c := range all {
		if path == "" || name == path || strings.HasPrefix(name, path+" ") && path != "jetjob-worker" {
			known = append(known, c.flags...)
		}
	}
	for _, match := range namedFlag.FindAllStringSubmatch(text, -1) {
		if !slices.Contains(known, match[1]) {
			flags = append(flags, match[1])
		}
	}
	return flags
}

func TestEveryCommandHasAnExampleOfItself(t *testing.T) {
	all := readHelp(t)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		own := false
		for line := range strings.Lines(all[path].help) {
			match := invocation.FindStringSubmatch(strings.TrimSpace(line) + " ")
			if match == nil || !strings.HasPrefix(line, "    ") || listedFlag.MatchString(line) {
				continue
			}
			shown := all.resolve(match[1], match[2])
			own = own || strings.HasPrefix(shown+" ", path+" ")
			assert.Empty(t, all.unknown(shown, match[2]), "in the help of %s: %s", path, line)
		}
		assert.True(t, own, "%s --help has no example", path)
	}
}
