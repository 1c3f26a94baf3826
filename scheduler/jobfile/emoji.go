package jobfile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// The YAML library escapes every character above U+FFFF, so one emoji would turn a whole
// script into a single quoted line. Such characters pass through it in disguise: a
// private-use mark and six hex digits. The mark is disguised too, so it is never mistaken.
const disguiseMark = '\ue000'

var (
	needsDisguise = regexp.MustCompile(`[\x{e000}\x{10000}-\x{10ffff}]`)
	disguised     = regexp.MustCompile(`\x{e000}[0-9a-f]{6}`)
)

func disguise(text string) string {
	if strings.HasPrefix(text, "\ufeff") {
		return text // the library escapes all of such a text, and would escape the disguise
	}
	return needsDisguise.ReplaceAllStringFunc(text, func(character string) string {
		r := []rune(character)[0]
		if r != disguiseMark && !unicode.IsGraphic(r) {
			return character
		}
		return fmt.Sprintf("%c%06x", disguiseMark, r)
	})
}

func undisguise(document []byte) []byte {
	return disguised.ReplaceAllFunc(document, func(match []byte) []byte {
		r, _ := strconv.ParseInt(string(match[len(match)-6:]), 16, 32) // the pattern admits only hex
		return []byte(string(rune(r)))
	})
}
