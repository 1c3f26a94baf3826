package job

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Cut makes text valid UTF-8 of at most limit bytes. If that loses any, the end says how much there was.
func Cut(text string, limit int) string {
	valid := strings.ToValidUTF8(text, string(utf8.RuneError))
	if len(valid) <= limit {
		return valid
	}
	mark := fmt.Sprintf("… [cut from %d bytes]", len(text))
	end := max(limit-len(mark), 0)
	for end > 0 && !utf8.RuneStart(valid[end]) {
		end--
	}
	return valid[:end] + mark
}
