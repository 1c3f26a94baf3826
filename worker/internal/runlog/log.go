// Package runlog turns what handlers write into numbered chunks of lines, and ships them without
// ever making a handler wait for the network.
package runlog

import (
	"bytes"
	"io"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/jetjob/jetjob/subjects"
)

// MaxLineBytes is where a long line is split.
const MaxLineBytes = 16 << 10

// Log is the log of one attempt. It allocates nothing until it is written to.
type Log struct {
	shipper      *Shipper
	job          string
	run, attempt int64
	core         core

	mu      sync.Mutex
	closed  bool
	backlog *backlog
	writers []*writer
}

// Open readies a zero Log.
func (l *Log) Open(shipper *Shipper, job string, run, attempt int64) {
	l.shipper, l.job, l.run, l.attempt = shipper, job, run, attempt
	l.core = core{log: l, encoder: encoder}
}

// SkipTo makes number that of the first chunk, for a log that another process has begun.
// It comes before any line.
func (l *Log) SkipTo(number int) {
	l.backlog = &backlog{subject: subjects.Logs(l.shipper.app, l.job), run: l.run, attempt: l.attempt, numbered: number, first: number}
}

// Writer returns the log's one writer for a level.
func (l *Log) Writer(level string) io.Writer {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, w := range l.writers {
		if w.level == level {
			return w
		}
	}
	w := &writer{log: l, level: level}
	l.writers = append(l.writers, w)
	return w
}

// Close ends the log, and returns how many chunks it has. They may not be stored yet.
func (l *Log) Close() (chunks int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, w := range l.writers {
		if len(w.partial) > 0 {
			l.addLines(w.level, append(w.partial, '\n'))
			w.partial = nil
		}
	}
	l.closed = true
	if l.backlog == nil {
		return 0
	}
	return l.shipper.finish(l.backlog)
}

// addLines adds the lines that text completes, and returns the rest. The log is locked.
func (l *Log) addLines(level string, text []byte) (rest []byte) {
	if l.closed {
		return nil
	}
	if l.backlog == nil {
		l.backlog = &backlog{subject: subjects.Logs(l.shipper.app, l.job), run: l.run, attempt: l.attempt}
	}
	now := subjects.At(time.Now())
	for {
		line, rest, ok := cutLine(text)
		if !ok {
			return text
		}
		valid := strings.ToValidUTF8(string(line), string(utf8.RuneError))
		l.shipper.add(l.backlog, subjects.LogLine{At: now, Level: level, Text: valid})
		text = rest
	}
}

// cutLine takes one line off text, without its line end, or the first part of a very long one.
func cutLine(text []byte) (line, rest []byte, ok bool) {
	window := text[:min(len(text), MaxLineBytes+len("\r\n"))]
	if end := bytes.IndexByte(window, '\n'); end >= 0 {
		if line = bytes.TrimSuffix(text[:end], []byte("\r")); len(line) <= MaxLineBytes {
			return line, text[end+1:], true
		}
	} else if len(window) < MaxLineBytes+len("\r\n") {
		return nil, text, false
	}
	end := MaxLineBytes
	for end > MaxLineBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end], text[end:], true
}

type writer struct {
	log     *Log
	level   string
	partial []byte
}

func (w *writer) Write(p []byte) (int, error) {
	w.log.mu.Lock()
	defer w.log.mu.Unlock()
	text := p
	if len(w.partial) > 0 {
		w.partial = append(w.partial, p...)
		text = w.partial
	}
	w.partial = append(w.partial[:0], w.log.addLines(w.level, text)...)
	return len(p), nil
}
