package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/scheduler/jobfile"
	"github.com/jetjob/jetjob/subjects/job"
)

type diff struct {
	fileFlags
	ExitCode bool `help:"Fail if apply would change anything."`
}

// Run leaves it to the scheduler to say which jobs change, so that diff and apply cannot disagree.
func (d *diff) Run(ctx context.Context, c *client.Client, p *printer) error {
	request := api.Apply{DryRun: true}
	changes, err := d.submit(ctx, c, p, &request)
	if err != nil {
		return err
	}
	differences := []difference{}
	for i, change := range changes {
		if change.Kind == job.Unchanged {
			continue
		}
		var found difference
		switch {
		case change.Calendar:
			found, err = compareCalendar(ctx, c, request.Calendars, change)
		case change.Name == "":
			found, err = compareApp(ctx, c, request.Apps, change)
		case change.Kind == job.Pruned:
			found, err = comparePruned(ctx, c, job.Ref{App: change.App, Name: change.Name})
		default:
			found, err = compareWithServer(ctx, c, *request.Jobs[i], change.Kind)
		}
		if err != nil {
			return err
		}
		differences = append(differences, found)
	}
	err = p.show(differences, func() {
		for _, found := range differences {
			p.block("", found.Diff)
		}
	})
	if err == nil && d.ExitCode && len(differences) > 0 {
		return errors.New("the files differ from the scheduler's jobs")
	}
	return err
}

func compareWithServer(ctx context.Context, c *client.Client, spec job.Spec, kind job.ChangeKind) (difference, error) {
	old := side{label: "/dev/null"}
	if kind != job.Created {
		info, err := c.Job(ctx, spec.Ref())
		if err != nil {
			return difference{}, err
		}
		if spec.Initial = nil; spec.Paused != nil {
			info.Spec.Paused = &info.Paused
		}
		old = side{fmt.Sprintf("%s (revision %d)", spec.Ref(), info.Number), info.Spec}
	}
	return compare(spec.Ref(), old, side{spec.Ref().String() + " (file)", &spec})
}

func comparePruned(ctx context.Context, c *client.Client, ref job.Ref) (difference, error) {
	info, err := c.Job(ctx, ref)
	if err != nil {
		return difference{}, err
	}
	return compare(ref, side{fmt.Sprintf("%s (revision %d)", ref, info.Number), info.Spec}, side{label: "/dev/null"})
}

type difference struct {
	job.Ref
	Diff string `json:"diff"`
}

// side has no spec if the job is not there.
type side struct {
	label string
	spec  *job.Spec
}

func compare(ref job.Ref, from, to side) (difference, error) {
	before, errBefore := asYAML(from.spec)
	after, errAfter := asYAML(to.spec)
	return difference{ref, udiff.Unified(from.label, to.label, before, after)}, errors.Join(errBefore, errAfter)
}

func asYAML(spec *job.Spec) (string, error) {
	if spec == nil {
		return "", nil
	}
	var text strings.Builder
	err := jobfile.Write(&text, []job.Spec{*spec})
	return text.String(), err
}

func compareApp(ctx context.Context, c *client.Client, documents []job.AppDocument, change job.Change) (difference, error) {
	document := documents[slices.IndexFunc(documents, func(d job.AppDocument) bool { return d.App == change.App })]
	var (
		info          job.AppInfo
		before, after strings.Builder
		err           error
	)
	label := "/dev/null"
	if change.Kind != job.Created {
		if info, err = c.App(ctx, change.App); err != nil {
			return difference{}, err
		}
		label, err = fmt.Sprintf("app %s (revision %d)", info.Name, info.Revision), jobfile.WriteApp(&before, documentOf(info.AppSpec))
	}
	err = errors.Join(err, jobfile.WriteApp(&after, documentOf(document.Over(info.AppSpec))))
	return difference{job.Ref{App: change.App}, udiff.Unified(label, "app "+change.App+" (file)", before.String(), after.String())}, err
}

// compareCalendar shows how a file's calendar differs from the scheduler's.
func compareCalendar(ctx context.Context, c *client.Client, calendars []*job.Calendar, change job.Change) (difference, error) {
	var before, after strings.Builder
	label, from := "calendar "+change.Name, "/dev/null"
	err := jobfile.WriteCalendar(&after, *calendars[slices.IndexFunc(calendars, func(c *job.Calendar) bool { return c.Name == change.Name })])
	if change.Kind != job.Created {
		info, errGet := c.Calendar(ctx, change.Name)
		if errGet != nil {
			return difference{}, errGet
		}
		from, err = fmt.Sprintf("%s (revision %d)", label, info.Number), errors.Join(err, jobfile.WriteCalendar(&before, *info.Spec))
	}
	return difference{Ref: job.Ref{Name: change.Name}, Diff: udiff.Unified(from, label+" (file)", before.String(), after.String())}, err
}
