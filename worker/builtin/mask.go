package builtin

import (
	"bytes"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/jetjob/jetjob/subjects"
)

const (
	maskText = "***"
	// minMaskedLine keeps the braces of a JSON key file from being masked wherever they appear.
	minMaskedLine = 4
)

// mask holds the texts that must not leave the worker. None has a line end, so logs can be masked line by line.
type mask []string

// mask covers each secret as it is, and as JSON and URLs spell it.
func (s secrets) mask() mask {
	var m mask
	for _, value := range s {
		plain, _ := subjects.Marshal(value)
		htmlSafe, _ := json.Marshal(value)
		m = append(m, string(plain[1:len(plain)-1]), string(htmlSafe[1:len(htmlSafe)-1]), url.QueryEscape(value), url.PathEscape(value))
		lines := strings.FieldsFunc(value, func(r rune) bool { return r == '\n' || r == '\r' })
		for _, line := range lines {
			if line = strings.TrimSpace(line); len(line) >= minMaskedLine || len(lines) == 1 && line != "" {
				m = append(m, line)
			}
		}
	}
	slices.Sort(m)
	return slices.Compact(m)
}

func (m mask) text(text string) string {
	masked, _ := m.prefix(text, len(text))
	return masked
}

// prefix masks text up to end, or up to the end of a secret that starts before it, and says how far that was.
// It marks before it replaces, so that secrets which overlap leave no part of either.
func (m mask) prefix(text string, end int) (masked string, used int) {
	var hidden []bool
	used = end
	for _, secret := range m {
		for from := 0; ; from++ {
			at := strings.Index(text[from:], secret)
			if from += at; at < 0 || from >= end {
				break
			}
			if hidden == nil {
				hidden = make([]bool, len(text))
			}
			for i := range len(secret) {
				hidden[from+i] = true
			}
			used = max(used, from+len(secret))
		}
	}
	if hidden == nil {
		return text[:end], end
	}
	var out strings.Builder
	for i := range used {
		if !hidden[i] {
			out.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			out.WriteString(maskText)
		}
	}
	return out.String(), used
}

// longest is how much of an unfinished text must be held back, as it may be the start of a secret.
func (m mask) longest() (length int) {
	for _, secret := range m {
		length = max(length, len(secret))
	}
	return length
}

func (m mask) error(err error) error {
	if err == nil {
		return nil
	}
	return maskedError{text: m.text(err.Error()), cause: err}
}

// maskedError still wraps its cause, which may say whether and when to retry.
type maskedError struct {
	text  string
	cause error
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.cause }

// output turns what a job produced into a value: JSON if it is that, and otherwise a string.
func (m mask) output(data []byte) any {
	data = bytes.ToValidUTF8(bytes.TrimRight(data, "\r\n"), []byte("\uFFFD"))
	if !json.Valid(data) {
		return m.text(string(data))
	}
	if len(m) == 0 {
		return json.RawMessage(data)
	}
	// Masking the text would miss a secret written with escapes, and could break the syntax.
	var value any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // it is valid
	return m.value(value)
}

func (m mask) value(value any) any {
	switch value := value.(type) {
	case string:
		return m.text(value)
	case json.Number:
		if masked := m.text(value.String()); masked != value.String() {
			return masked
		}
	case []any:
		for i := range value {
			value[i] = m.value(value[i])
		}
	case map[string]any:
		masked := make(map[string]any, len(value))
		for key, field := range value {
			masked[m.text(key)] = m.value(field)
		}
		return masked
	}
	return value
}
