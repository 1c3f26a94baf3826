//go:build linux

package release

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	namedVariable = regexp.MustCompile(`JETJOB_[A-Z0-9_]*[A-Z0-9]_?`)
	quotedName    = regexp.MustCompile(`"(JETJOB_[A-Z0-9_]+)`)
	codeSpan      = regexp.MustCompile("`([^`\n]+)`")
	// A container's arguments, one on a line, become one line.
	listedArgument = regexp.MustCompile(`\n +- --`)
	continuation   = regexp.MustCompile(`\\\n`)
)

// files reads the files at or under roots, which are relative to the repository.
func files(t *testing.T, keep func(name string) bool, roots ...string) map[string]string {
	repository, texts := os.DirFS("../.."), map[string]string{}
	for _, root := range roots {
		require.NoError(t, fs.WalkDir(repository, root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || !keep(name) {
				return err
			}
			text, err := fs.ReadFile(repository, name)
			texts[name] = string(text)
			return err
		}))
	}
	return texts
}

func manual(t *testing.T) map[string]string {
	roots, err := fs.Glob(os.DirFS("../.."), "README*.md")
	require.NoError(t, err)
	return files(t, func(name string) bool {
		return !slices.Contains([]string{".png", ".gif", ".svg", ".sh"}, path.Ext(name)) && !strings.Contains(name, "/secrets/")
	}, append(roots, "docs")...)
}

// snippets are a file's lines of code. In Markdown those are fenced, or between backticks.
func snippets(name, text string) (code []string) {
	text = listedArgument.ReplaceAllString(continuation.ReplaceAllString(text, " "), " --")
	fenced := path.Ext(name) != ".md"
	for line := range strings.SplitSeq(text, "\n") {
		switch {
		case strings.HasPrefix(strings.TrimSpace(line), "```"):
			fenced = !fenced
		case fenced:
			code = append(code, line)
		default:
			for _, span := range codeSpan.FindAllStringSubmatch(line, -1) {
				code = append(code, span[1])
			}
		}
	}
	return code
}

func TestTheManualNamesOnlyRealFlags(t *testing.T) {
	all := readHelp(t)
	for name, text := range manual(t) {
		for _, code := range snippets(name, text) {
			// Prose leaves out the binary's name, or the whole command.
			first, _, _ := strings.Cut(code, " ")
			if _, ok := all["jetjob "+first]; ok {
				code = "jetjob " + code
			} else if strings.HasPrefix(code, "--") {
				assert.Empty(t, all.unknown("", code), "%s: %s", name, code)
			}
			for _, match := range invocation.FindAllStringSubmatch(code, -1) {
				assert.Empty(t, all.unknown(all.resolve(match[1], match[2]), match[2]), "%s: %s", name, code)
			}
		}
	}
}

func TestTheManualNamesOnlyRealVariables(t *testing.T) {
	var known []string
	for _, c := range readHelp(t) {
		known = append(known, namedVariable.FindAllString(c.help, -1)...)
	}
	// Credentials, what scripts get, and streams are named in the source.
	isSource := func(name string) bool { return path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go") }
	for _, source := range files(t, isSource, "cmd", "scheduler", "subjects", "worker") {
		for _, match := range quotedName.FindAllStringSubmatch(source, -1) {
			known = append(known, match[1])
		}
	}
	// A name that ends in _ is a family, such as JETJOB_SECRET_.
	inFamily := func(family, name string) bool {
		return strings.HasSuffix(family, "_") && strings.HasPrefix(name, family)
	}
	for name, text := range manual(t) {
		for _, variable := range namedVariable.FindAllString(text, -1) {
			assert.True(t, slices.ContainsFunc(known, func(k string) bool { return k == variable || inFamily(k, variable) || inFamily(variable, k) }),
				"%s names %s", name, variable)
		}
	}
}
