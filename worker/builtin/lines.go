package builtin

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/jetjob/jetjob/subjects/job"
)

// maxLineBytes bounds what is held of a line that does not end.
const maxLineBytes = 32 << 10

// lineWriter passes on what is written to it masked, a line at a time with its line end.
// A very long line arrives in pieces.
type lineWriter struct {
	mask    mask
	emit    func(line string)
	pending []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	for line := range bytes.Lines(data) {
		w.pending = append(w.pending, line...)
		if line[len(line)-1] == '\n' {
			w.flush()
		}
	}
	if end := len(w.pending) - w.mask.longest(); end > maxLineBytes {
		for end--; end > maxLineBytes-utf8.UTFMax && !utf8.RuneStart(w.pending[end]); {
			end--
		}
		piece, used := w.mask.prefix(string(w.pending), end)
		w.emit(piece)
		w.pending = append(w.pending[:0], w.pending[used:]...)
	}
	return len(data), nil
}

func (w *lineWriter) flush() {
	if len(w.pending) > 0 {
		w.emit(w.mask.text(string(w.pending)))
		w.pending = w.pending[:0]
	}
}

// tail is the last lines of standard error, which usually say why a program failed.
type tail []string

const (
	tailLines     = 10
	tailLineBytes = 1 << 10
)

func (t *tail) add(line string) {
	if line = strings.TrimRight(line, " \t\r\n"); line != "" {
		*t = append((*t)[max(len(*t)-tailLines+1, 0):], job.Cut(line, tailLineBytes))
	}
}
