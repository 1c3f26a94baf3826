package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/scheduler/jobfile"
	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

type fileFlags struct {
	File  []string `short:"f" required:"" sep:"none" placeholder:"FILE" help:"A YAML or JSON file of jobs, or - for standard input. May be repeated."`
	Prune bool     `help:"Delete the jobs of the files' apps that the files do not have, but for those that workers declare."`
}

// source is a job and where it was read.
type source struct {
	file  *jobfile.File
	index int
}

func (s source) spec() *job.Spec { return &s.file.Jobs[s.index] }

func (s source) fault(field, message string) error {
	name, line := s.file.Locate(s.index, field)
	return &jobfile.Error{Filename: name, Line: line, Field: field, Message: message}
}

// read gives the files' jobs, and adds their calendars and apps to a request.
func (f *fileFlags) read(request *api.Apply) (sources []source, err error) {
	seen := map[job.Ref]source{}
	for _, path := range f.File {
		name, data, err := readInput(path)
		if err != nil {
			return nil, err
		}
		file, err := jobfile.Read(name, bytes.NewReader(data))
		if err != nil {
			return nil, err
		}
		for i := range file.Calendars {
			request.Calendars = append(request.Calendars, &file.Calendars[i])
		}
		request.Apps = append(request.Apps, file.Apps...)
		for i := range file.Jobs {
			s := source{file, i}
			if first, ok := seen[s.spec().Ref()]; ok {
				name, line := first.file.Locate(first.index, "name")
				return nil, s.fault("name", fmt.Sprintf("%s is also defined at %s:%d: keep one", s.spec().Ref(), name, line))
			}
			seen[s.spec().Ref()], sources = s, append(sources, s)
		}
	}
	return sources, nil
}

// submit adds the files' jobs and calendars to a request, sends it, and places a refusal in the file that caused it.
func (f *fileFlags) submit(ctx context.Context, c *client.Client, p *printer, request *api.Apply) ([]job.Change, error) {
	sources, err := f.read(request)
	if err != nil {
		return nil, err
	}
	if len(sources)+len(request.Calendars)+len(request.Apps) == 0 {
		p.note("There are no jobs in %s.", strings.Join(f.File, ", "))
		return []job.Change{}, nil
	}
	for _, s := range sources {
		request.Jobs = append(request.Jobs, s.spec())
	}
	request.Prune = f.Prune
	changes, err := c.Apply(ctx, *request)
	if item, ok := errors.AsType[*job.ItemError](err); ok && item.Index < len(sources) {
		field := &job.FieldError{Message: err.Error()}
		errors.As(err, &field)
		err = sources[item.Index].fault(field.Field, field.Message)
	}
	return changes, err
}

type apply struct {
	fileFlags
	Note string `help:"Why, kept with each new revision."`
}

func (a *apply) Run(ctx context.Context, c *client.Client, p *printer) error {
	request := api.Apply{Note: a.Note}
	changes, err := a.submit(ctx, c, p, &request)
	if err != nil {
		return err
	}
	return p.show(changes, func() {
		rows := [][]string{{"JOB", "CHANGE", "REVISION", "WHEN"}}
		for i, change := range changes {
			name, when := "calendar "+change.Name, ""
			switch {
			case change.Name == "":
				name = "app " + change.App
			case change.Kind == job.Pruned:
				name = change.App + "/" + change.Name
			case !change.Calendar:
				name, when = request.Jobs[i].Ref().String(), describe(request.Jobs[i])
			}
			rows = append(rows, []string{name, string(change.Kind), number(change.Revision), when})
		}
		if len(changes) > 0 {
			p.table(rows)
		}
	})
}

// describe says when a job runs.
func describe(spec *job.Spec) string {
	var ways []string
	if spec.Schedule != nil {
		if fires, err := schedule.Compile(*spec.Schedule, time.Now()); err == nil {
			ways = append(ways, fires.Describe())
		}
	}
	if spec.After != nil {
		ways = append(ways, "After "+strings.Join(spec.After.Jobs, ", "))
	}
	if ways == nil {
		return "By hand"
	}
	return strings.Join(ways, "; ")
}
