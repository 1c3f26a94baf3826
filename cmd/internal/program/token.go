package program

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Token reads a credential from file, if one is named, and otherwise from the variable. It is never
// a flag, because other users can read a command line. It is empty if neither gives one.
func Token(file, variable string) (string, error) { return Secret("--token-file", file, variable) }

// Secret is Token for a file that another flag names.
func Secret(flag, file, variable string) (string, error) {
	return readSecret(flag, file, variable, "token", unicode.IsSpace)
}

// Password is Secret for one that people choose, which may have spaces inside.
func Password(flag, file, variable string) (string, error) {
	return readSecret(flag, file, variable, "line", func(r rune) bool { return r == '\n' || r == '\r' })
}

func readSecret(flag, file, variable, unit string, ends func(rune) bool) (string, error) {
	if file == "" {
		return strings.TrimSpace(os.Getenv(variable)), nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return "", fmt.Errorf("%s: %w", flag, err)
	}
	// Notepad may add a byte order mark, and Windows PowerShell's > writes UTF-16.
	text, _, err := transform.String(utf.BOMOverride(transform.Nop), string(data))
	if err != nil {
		return "", fmt.Errorf("%s: %s: %w", flag, file, err)
	}
	if text = strings.TrimSpace(text); text == "" || strings.ContainsFunc(text, ends) {
		return "", fmt.Errorf("%s: %s must hold one %s and nothing else", flag, file, unit)
	}
	return text, nil
}

// OnCommandLine reports whether a flag's value came from where other users can read it, and not from its variable.
func OnCommandLine(value string) bool {
	return slices.ContainsFunc(os.Args, func(arg string) bool { return strings.HasSuffix(arg, value) })
}
