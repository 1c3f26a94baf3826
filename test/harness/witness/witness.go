// Package witness is a handler that notes in a file what it was asked to run, and a reader of that file.
package witness

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jetjob/jetjob/subjects"
)

// File is the witness's name in its folder. It has a line for each start and another for each end.
const File = "witness.jsonl"

// Execution is one call of the handler.
type Execution struct {
	App         string          `json:"app"`
	Job         string          `json:"job"`
	Revision    int             `json:"revision"`
	ScheduledAt time.Time       `json:"scheduled_at"`
	Run         int64           `json:"run"`
	Attempt     int             `json:"attempt"`
	Shard       int             `json:"shard"`
	Shards      int             `json:"shards"`
	Fence       int64           `json:"fence"`
	Key         string          `json:"key"`
	Parent      int64           `json:"parent,omitempty"`
	Input       json.RawMessage `json:"input,omitempty"`
	Tag         string          `json:"tag,omitempty"`
	Worker      string          `json:"worker"`
	PID         int             `json:"pid"`
	Start       time.Time       `json:"start"`

	// End is zero while the handler runs, and for good if its worker was killed.
	End    time.Time `json:"end,omitzero"`
	Failed bool      `json:"failed,omitempty"`
	// Stopped is why the handler's context had been cancelled by its end, if it had.
	Stopped string `json:"stopped,omitempty"`
}

// line pairs an end with its start by a name that the product had no part in.
type line struct {
	Call string `json:"call"`
	Execution
}

// Read lists the executions noted in a folder, in the order of their starts.
func Read(dir string) ([]Execution, error) {
	file, err := os.Open(filepath.Join(dir, File))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var all []Execution
	open := map[string]int{}
	for lines := bufio.NewReaderSize(file, 1<<20); ; {
		text, err := lines.ReadSlice('\n')
		if errors.Is(err, io.EOF) {
			return all, nil // what is left is still being written
		} else if err != nil {
			return nil, err
		}
		// A kill can cut a write short, which leaves a stump before the next line.
		text = text[max(0, bytes.LastIndex(text, []byte(`{"call":`))):]
		var l line
		if err := subjects.Unmarshal(text, &l); err != nil {
			return nil, err
		}
		for _, field := range []*string{&l.App, &l.Job, &l.Key, &l.Tag, &l.Worker, &l.Stopped} {
			*field = strings.Clone(*field) // or it keeps the whole line in memory
		}
		if i, started := open[l.Call]; started {
			all[i] = l.Execution
			delete(open, l.Call)
		} else {
			open[l.Call] = len(all)
			all = append(all, l.Execution)
		}
	}
}

// GatePath is the file whose existence opens a gate.
func GatePath(dir, gate string) string { return filepath.Join(dir, gate+".gate") }
