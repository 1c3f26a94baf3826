// Package jobfile reads and writes job definitions as YAML or JSON files.
package jobfile

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/placeholder"
	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

// File is the content of a job file.
type File struct {
	// Jobs are normalized and valid, and in the order of the file.
	Jobs []job.Spec
	// Calendars are too.
	Calendars []job.Calendar
	Apps      []job.AppDocument

	name   string
	places []places // of each job
}

// Error is a fault at a place in a job file. It is a job.ErrInvalid.
type Error struct {
	Filename string
	Line     int    // from 1, or 0 for the file as a whole
	Field    string // a path such as "retry.delay", or "" when the fault is in no one field
	Message  string
}

func (e *Error) Error() string {
	place := e.Filename
	if e.Line > 0 {
		place += fmt.Sprintf(":%d", e.Line)
	}
	if e.Field != "" {
		place += ": " + e.Field
	}
	return place + ": " + e.Message
}

func (e *Error) Unwrap() error { return job.ErrInvalid }

// Read reads a file in which each document is a job, a calendar, an app or a list of these. The filename
// is only used in messages. A fault in the content is returned as an *Error. A file
// with no jobs is not a fault.
//
// Read has no clock, so it does not notice a schedule whose times are all past.
func Read(filename string, r io.Reader) (*File, error) {
	f := &File{name: filename}
	if err := f.read(r); err != nil {
		if fault, ok := errors.AsType[*Error](err); ok {
			fault.Filename = filename
			return nil, fault
		}
		return nil, fmt.Errorf("read %s: %w", filename, err)
	}
	return f, nil
}

// Locate returns the place of a field, such as "schedule.cron", in Jobs[index]. For a field
// that the file leaves out it gives the nearest one that encloses it, or the start of the job.
// The line is 0 if there is no such job.
func (f *File) Locate(index int, field string) (filename string, line int) {
	if index < 0 || index >= len(f.places) {
		return f.name, 0
	}
	return f.name, f.places[index].line(field)
}

func (f *File) read(r io.Reader) error {
	text, err := readText(r)
	if err != nil {
		return err
	}
	d := newDecoder(len(text))
	indexes := map[job.Ref]int{}
	count := 0
	for document, err := range documents(text) {
		if err != nil {
			return err
		}
		if count++; count > maxDocuments || len(f.Jobs)+len(jobNodes(document)) > api.MaxBatchLength {
			return tooManyJobs(document.Line)
		}
		for _, node := range jobNodes(document) {
			switch {
			case isCalendar(node):
				err = f.readCalendar(d, node)
			case isApp(node):
				err = f.readApp(d, node)
			default:
				err = f.readJob(d, node, indexes)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *File) readJob(d *decoder, node *yaml.Node, indexes map[job.Ref]int) error {
	spec, places, err := d.job(node)
	if err == nil {
		err = check(&spec)
	}
	if err != nil {
		return places.place(err)
	}
	if first, repeated := indexes[spec.Ref()]; repeated {
		return &Error{Line: places.line("name"), Field: "name", Message: fmt.Sprintf(
			"job %s is already defined at line %d: rename or remove one of them", spec.Ref(), f.places[first].line("name"))}
	}
	indexes[spec.Ref()] = len(f.Jobs)
	f.Jobs, f.places = append(f.Jobs, spec), append(f.places, places)
	return nil
}

func jobNodes(document *yaml.Node) []*yaml.Node {
	switch {
	case document.Kind == yaml.SequenceNode:
		return document.Content
	case isNull(document):
		return nil
	}
	return []*yaml.Node{document}
}

func check(spec *job.Spec) error {
	spec.Normalize()
	if err := spec.Validate(); err != nil {
		return err
	}
	if spec.Schedule != nil {
		if _, err := schedule.Compile(*spec.Schedule, time.Time{}); err != nil {
			return err
		}
	}
	_, err := placeholder.Parse(spec)
	return err
}

// places holds the lines of one job's fields. The first is the job itself, with an empty field.
type places []place

type place struct {
	field string
	line  int
}

func (ps places) line(field string) int {
	for {
		for _, p := range ps {
			if p.field == field {
				return p.line
			}
		}
		field = field[:max(strings.LastIndexAny(field, ".["), 0)]
	}
}

// place gives a line to an error that knows only its field.
func (ps places) place(err error) error {
	if fault, ok := errors.AsType[*job.FieldError](err); ok {
		return &Error{Line: ps.line(fault.Field), Field: fault.Field, Message: fault.Message}
	}
	return err
}
