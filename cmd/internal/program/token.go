package program

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Token reads a credential from file, if one is named, and otherwise from the variable. It is never
// a flag, because other users can read a command line. It is empty if neither gives one.
func Token(file, variable string) (string, error) { return Secret("--token-file", file, variable) }

// Secret is Token for a file that another flag names.
func Secret(flag, file, variable string) (string, error) {
	if file == "" {
		return strings.TrimSpace(os.Getenv(variable)), nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return "", fmt.Errorf("%s: %w", flag, err)
	}
	// Notepad may add a byte order mark, and Windows PowerShell's > writes UTF-16.
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	if err != nil {
		return "", fmt.Errorf("%s: %s: %w", flag, file, err)
	}
	if words := strings.Fields(text); len(words) == 1 {
		return words[0], nil
	}
	return "", fmt.Errorf("%s: %s must hold one token and nothing else", flag, file)
}
