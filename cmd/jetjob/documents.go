package main

import (
	"github.com/jetjob/jetjob/scheduler/jobfile"
	"github.com/jetjob/jetjob/subjects/job"
)

// writeDocuments prints calendars, the settings of apps and then jobs, as one file.
func writeDocuments(p *printer, calendars []job.Calendar, apps []job.AppDocument, specs []job.Spec) error {
	left := len(calendars) + len(apps) + len(specs)
	if p.json {
		documents := make([]any, 0, left)
		for i := range calendars {
			documents = append(documents, &calendars[i])
		}
		for i := range apps {
			documents = append(documents, &apps[i])
		}
		for i := range specs {
			documents = append(documents, &specs[i])
		}
		return p.show(documents, nil)
	}
	separate := func() {
		if left--; left > 0 {
			p.line("---")
		}
	}
	for _, calendar := range calendars {
		if err := jobfile.WriteCalendar(p.out, calendar); err != nil {
			return err
		}
		separate()
	}
	for _, app := range apps {
		if err := jobfile.WriteApp(p.out, app); err != nil {
			return err
		}
		separate()
	}
	return jobfile.Write(p.out, specs)
}
