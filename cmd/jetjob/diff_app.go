package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/scheduler/jobfile"
	"github.com/jetjob/jetjob/subjects/job"
)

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

func documentOf(a job.AppSpec) job.AppDocument {
	return job.AppDocument{App: a.Name, Settings: &job.AppSettings{
		Title: a.Title, XXLJobID: a.XXLJobID, XXLJobName: a.XXLJobName, Workers: a.Workers, MaxRunning: a.MaxRunning, Alerts: a.Alerts,
	}}
}
