package job

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxCount bounds the counts that have no limit of their own, so that they fit an int anywhere.
const maxCount = math.MaxInt32

func wrong(field, format string, args ...any) *FieldError {
	return &FieldError{Field: field, Message: fmt.Sprintf(format, args...)}
}

// orNil keeps a nil pointer from becoming an error that is not nil.
func (e *FieldError) orNil() error {
	if e == nil {
		return nil
	}
	return e
}

// checkName allows only what is safe in a NATS subject, a URL and a file name.
func checkName(field, name string) *FieldError {
	foreign := func(r rune) bool { return r != '-' && r != '_' && !isASCIILetter(r) && !isASCIIDigit(r) }
	switch {
	case name == "":
		return wrong(field, "is required: use letters, digits, - and _")
	case strings.ContainsFunc(name, foreign):
		return wrong(field, "%.80q is not a valid name: use only A-Z, a-z, digits, - and _ (free text goes in the title)", name)
	case len(name) > MaxNameLength:
		return wrong(field, "has %d characters, and the limit is %d: shorten it", len(name), MaxNameLength)
	}
	return nil
}

func isASCIILetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
func isASCIIDigit(r rune) bool  { return '0' <= r && r <= '9' }

// checkText allows any text that JSON can carry unchanged.
func checkText(field, text string, maxBytes int) *FieldError {
	switch {
	case len(text) > maxBytes:
		return wrong(field, "is %d bytes long, and the limit is %d: shorten it", len(text), maxBytes)
	case !utf8.ValidString(text):
		return wrong(field, "is not valid UTF-8: convert it")
	}
	return nil
}

// checkLine allows text that can stand in a table or a header.
func checkLine(field, text string, maxBytes int) *FieldError {
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }) {
		return wrong(field, "has a line break or another control character: write it as one plain line")
	}
	return checkText(field, text, maxBytes)
}

// checkWord allows a line that something is looked up by, where stray blanks would hide a mismatch.
func checkWord(field, text string, maxBytes int) *FieldError {
	switch {
	case text == "":
		return wrong(field, "has an empty name: fill it in or remove it")
	case text != strings.TrimSpace(text):
		return wrong(field, "%.80q begins or ends with a blank: remove it", text)
	}
	return checkLine(field, text, maxBytes)
}

func checkLabel(field, text string) *FieldError { return checkWord(field, text, MaxLabelLength) }

func checkRange(field string, n, lowest, highest int) *FieldError {
	if n < lowest || n > highest {
		return wrong(field, "%d is out of range: use %d to %d", n, lowest, highest)
	}
	return nil
}

func checkDuration(field string, d Duration) *FieldError {
	if d < 0 || d.Std() > MaxDuration {
		return wrong(field, "%s is out of range: use a positive duration of at most %s", d, Duration(MaxDuration))
	}
	return nil
}

// checkChoice allows one of choices, or the empty default.
func checkChoice[T ~string](field string, value T, choices []T) *FieldError {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return wrong(field, "%.80q is not known: use one of %s", string(value), joinChoices(choices))
}

func joinChoices[T ~string](choices []T) string {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return strings.Join(names, ", ")
}
