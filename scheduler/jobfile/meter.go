package jobfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/jetjob/jetjob/scheduler/api"
)

const (
	// maxDocumentItems is more than the largest job has, even if half of its script is commas.
	maxDocumentItems = 300_000
	// maxDocuments leaves room for an empty document after each job.
	maxDocuments = 2*api.MaxBatchLength + 1
)

var errTooManyItems = errors.New("too many items")

func tooManyItems(line int) error {
	return &Error{Line: line, Message: fmt.Sprintf(
		"the document has more than %d items: put a line of --- between jobs, and keep large content on the worker", maxDocumentItems)}
}

func tooManyJobs(line int) error {
	return &Error{Line: line, Message: fmt.Sprintf("the file has more than %d jobs or documents: split it into several", api.MaxBatchLength)}
}

// meter feeds the YAML parser, and stops it once a document has too many items. The parser builds
// a whole document before anything can be checked, at some hundred bytes for each item, but it reads
// its input a little at a time. Every item needs punctuation, so counting that is enough.
type meter struct {
	text  []byte
	read  int
	items int // in the document that is being parsed
}

func (m *meter) Read(p []byte) (int, error) {
	switch {
	case m.exceeded():
		return 0, errTooManyItems
	case m.read == len(m.text):
		return 0, io.EOF
	}
	n := copy(p, m.text[m.read:])
	for end := m.read + n; m.read < end; m.read++ {
		switch m.text[m.read] {
		case ',', '[', '{':
			m.items++
		case '-', ':', '?':
			if m.mayBeSpace(m.read + 1) {
				m.items++
			}
		case '#':
			if m.mayBeSpace(m.read - 1) {
				m.items++
			}
		}
	}
	return n, nil
}

// mayBeSpace allows for the line breaks beyond ASCII.
func (m *meter) mayBeSpace(at int) bool {
	return at < 0 || at == len(m.text) || m.text[at] <= ' ' || m.text[at] >= 0x80
}

func (m *meter) exceeded() bool { return m.items > maxDocumentItems }

func (m *meter) line() int { return 1 + bytes.Count(m.text[:m.read], []byte("\n")) }
