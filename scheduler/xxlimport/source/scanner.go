package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

const (
	bufferBytes   = 256 << 10
	maxTokenBytes = 32 << 20 // a mediumtext in hexadecimal
)

var errCut = errors.New("the dump ends in the middle of a statement: it is cut short, so make it again")

// token is a word, a quoted text or a sign. At the end of the input its kind is 0.
type token struct {
	kind byte // word, the opening quote, or the sign itself
	text string
}

const word = 'w'

func (t token) is(keyword string) bool { return t.kind == word && strings.EqualFold(t.text, keyword) }

func (t token) isName() bool { return t.kind == word || t.kind == '`' || t.kind == '"' }

// scanner splits MySQL's SQL into tokens, in the memory of one buffer and one token. After an error
// it acts as at the end of the input.
type scanner struct {
	ctx      context.Context
	in       io.Reader
	buffer   []byte
	rest     []byte // the unread part of buffer
	newlines int    // up to the end of rest
	err      error
	// begun and completed say that the comments with which mysqldump opens and closes have passed.
	begun, completed bool
}

func (s *scanner) line() int { return 1 + s.newlines - bytes.Count(s.rest, []byte{'\n'}) }

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = fmt.Errorf("line %d: %w", s.line(), err)
	}
	s.rest = nil
}

// has reports whether n more bytes are there to look at.
func (s *scanner) has(n int) bool { return len(s.rest) >= n || s.fill(n) }

func (s *scanner) fill(n int) bool {
	for len(s.rest) < n && s.err == nil && s.in != nil {
		kept := copy(s.buffer, s.rest)
		read, err := s.in.Read(s.buffer[kept:])
		s.rest = s.buffer[:kept+read]
		s.newlines += bytes.Count(s.rest[kept:], []byte{'\n'})
		if errors.Is(err, io.EOF) {
			s.in = nil
		} else if err := errors.Join(err, s.ctx.Err()); err != nil {
			s.fail(err)
		}
	}
	return len(s.rest) >= n
}

func (s *scanner) at(text string) bool {
	return s.has(len(text)) && string(s.rest[:len(text)]) == text
}

// pass goes on to just after end, and reports whether there is one.
func (s *scanner) pass(end string) bool {
	for s.has(len(end)) {
		if i := bytes.Index(s.rest, []byte(end)); i >= 0 {
			s.rest = s.rest[i+len(end):]
			return true
		}
		s.rest = s.rest[len(s.rest)-len(end)+1:]
	}
	return false
}

func (s *scanner) passLine() {
	for s.has(1) && s.rest[0] != '\n' && s.rest[0] != '\r' {
		s.rest = s.rest[1:]
	}
}

// comment passes a comment, if one starts here. That includes the conditional ones, which hold only settings.
func (s *scanner) comment() bool {
	switch {
	case s.at("/*"):
		if s.rest = s.rest[2:]; !s.pass("*/") {
			s.fail(errCut)
		}
	case s.at("#"), s.at("--") && (!s.has(3) || s.rest[2] <= ' '):
		s.begun = s.begun || s.at("-- MySQL dump") || s.at("-- MariaDB dump")
		s.completed = s.completed || s.at("-- Dump completed")
		s.passLine()
	default:
		return false
	}
	return true
}

func isWordByte(c byte) bool {
	return c >= 0x80 || c == '_' || c == '$' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func (s *scanner) next() token {
	for s.has(1) {
		switch c := s.rest[0]; {
		case c <= ' ':
			s.rest = s.rest[1:]
		case c == 0xef && s.at("\ufeff"): // where files have been joined
			s.rest = s.rest[len("\ufeff"):]
		case c == '\'' || c == '"' || c == '`':
			var text strings.Builder
			s.quoted(&text)
			return token{c, text.String()}
		case isWordByte(c):
			return s.word()
		case !s.comment() && s.has(1):
			s.rest = s.rest[1:]
			return token{c, string(c)}
		}
	}
	return token{}
}

func (s *scanner) word() token {
	var text strings.Builder
	for s.has(1) && isWordByte(s.rest[0]) {
		s.keep(&text, s.rest[:1])
		s.rest = s.rest[min(1, len(s.rest)):]
	}
	return token{word, text.String()}
}

func (s *scanner) keep(into *strings.Builder, text []byte) {
	if into == nil {
		return
	}
	if into.Write(text); into.Len() > maxTokenBytes {
		s.fail(fmt.Errorf("a value is over %d MiB, which no column of XXL-JOB holds", maxTokenBytes>>20))
	}
}

var escaped = map[byte]string{'0': "\x00", 'b': "\b", 'n': "\n", 'r': "\r", 't': "\t", 'Z': "\x1a", '%': `\%`, '_': `\_`}

// quoted passes a quoted text. If into is not nil, that gets its value.
func (s *scanner) quoted(into *strings.Builder) {
	quote := s.rest[0]
	for s.rest = s.rest[1:]; s.has(1); {
		rest, i := s.rest, 0
		for i < len(rest) && rest[i] != quote && rest[i] != '\\' {
			i++
		}
		s.rest = rest[i:]
		switch s.keep(into, rest[:i]); {
		case len(s.rest) == 0:
		case s.rest[0] == quote && (!s.has(2) || s.rest[1] != quote):
			s.rest = s.rest[min(1, len(s.rest)):]
			return
		case !s.has(2):
			s.rest = nil
		default:
			s.pair(into, quote)
		}
	}
	s.fail(errCut)
}

// pair passes a doubled quote or an escape.
func (s *scanner) pair(into *strings.Builder, quote byte) {
	first, second := s.rest[0], s.rest[1]
	if quote == '`' && first == '\\' { // names have no escapes
		s.rest, second = s.rest[1:], first
	} else {
		s.rest = s.rest[2:]
	}
	if into == nil {
		return
	}
	if text, ok := escaped[second]; ok {
		into.WriteString(text)
	} else {
		into.WriteByte(second)
	}
}

var endsPlainText = [256]bool{'\'': true, '"': true, '`': true, ';': true, '#': true, '-': true, '/': true}

// skipStatement is all that a log table costs: it keeps nothing and makes no tokens. It reports
// whether the statement had its end.
func (s *scanner) skipStatement() bool {
	for s.has(1) {
		rest, i := s.rest, 0
		for i < len(rest) && !endsPlainText[rest[i]] {
			i++
		}
		if s.rest = rest[i:]; i == len(rest) {
			continue
		}
		switch c := rest[i]; {
		case c == '\'' || c == '"' || c == '`':
			s.quoted(nil)
		case !s.comment() && s.has(1):
			if s.rest = s.rest[1:]; c == ';' {
				return true
			}
		}
	}
	return false
}
