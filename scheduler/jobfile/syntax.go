package jobfile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

var (
	unquotedCron = regexp.MustCompile(`\bcron"?\s*:\s+([*@][^#}]{0,80})`)
	lastKey      = regexp.MustCompile(`^.*(?:^|[\s{,])"?(\w+)"?:(?:\s|$)`)
)

// syntaxError puts the parser's complaint in terms of what to type. Of the line it repeats
// only a key or a cron expression, since the rest may be secret.
func syntaxError(text []byte, err error) error {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return &Error{Message: err.Error()}
	}
	mark := load.Mark
	if strings.Contains(load.ContextMsg, "quoted scalar") || strings.Contains(load.ContextMsg, "simple key") {
		mark = load.ContextMark // the parser notices these only on a later line
	}
	if mark.Line == 0 {
		mark.Line = 1 + bytes.Count(text[:min(mark.Index, len(text))], []byte("\n"))
	}
	line := lineAt(text, mark.Line)
	if mend, found := pastingMend(text, mark.Line); found != 0 {
		return &Error{Line: found, Message: "not valid YAML: " + mend}
	}
	if match := unquotedCron.FindStringSubmatch(line); match != nil {
		expression, _, _ := strings.Cut(match[1], ", ")
		return &Error{Line: mark.Line, Field: "schedule.cron", Message: fmt.Sprintf(
			"YAML does not allow a bare value to start with %c: put it in quotes, as in cron: %q", expression[0], strings.TrimSpace(expression))}
	}
	fault := &Error{Line: mark.Line, Message: fmt.Sprintf("not valid YAML (%.120s): %s", load.Message, syntaxMend(load, line))}
	if match := lastKey.FindStringSubmatch(fmt.Sprintf("%.*s", max(mark.Column-1, 0), line)); match != nil {
		fault.Field = match[1]
	}
	return fault
}

// pastingFaults are what text picks up from a web page, a chat or an input method.
var pastingFaults = []struct {
	line *regexp.Regexp
	mend string
}{
	{regexp.MustCompile("^```"), "remove the ``` lines of Markdown"},
	{regexp.MustCompile(`^\s*//`), "start a comment with #, not //"},
	{regexp.MustCompile(`^[\s-]*(\w+:)?[\x{a0}\x{3000}]`), "replace the no-break or full-width space with a plain one"},
	{regexp.MustCompile(`^[\s-]*\w+：`), "replace the full-width colon with a plain colon and a space"},
}

// pastingMend also looks at the two lines before, since the parser may take them for the start of a value.
func pastingMend(text []byte, number int) (mend string, found int) {
	for n := max(number-2, 1); n <= number; n++ {
		line := lineAt(text, n)
		for _, fault := range pastingFaults {
			if fault.line.MatchString(line) {
				return fault.mend, n
			}
		}
	}
	return "", 0
}

func syntaxMend(load *yaml.LoadError, line string) string {
	says := func(words string) bool { return strings.Contains(load.Message+load.ContextMsg, words) }
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	switch {
	case says("max depth"):
		return "nest it less deeply"
	case says("control char"):
		return `remove it, or write it as an escape in double quotes, such as "\e"`
	case says("escape"):
		return `double the backslash, or use single quotes, as in 'C:\jobs'`
	case says("quoted scalar"):
		return "close the quotes"
	case says("flow"):
		return fmt.Sprintf("check the brackets, commas and quotes from line %d on", max(load.ContextMark.Line, 1))
	case strings.Contains(indent, "\t"):
		return "indent with spaces, not tabs"
	case says("simple key"):
		return "write it as key: value, with a plain colon and a space"
	case says("document start"):
		return "put a line of --- between jobs"
	}
	return `check the indentation, and put quotes around a value that has ": " in it or starts with one of * & @ % !`
}

func lineAt(text []byte, number int) string {
	for line := range bytes.Lines(text) {
		if number--; number == 0 {
			return strings.TrimRight(string(line), "\r\n")
		}
	}
	return ""
}
