package main

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/scheduler/xxlimport"
	"github.com/jetjob/jetjob/subjects/job"
)

type exportFormat struct {
	Format        string            `default:"jetjob" enum:"jetjob,xxl-job" help:"jetjob, or xxl-job for SQL that writes the jobs into its database."`
	XXLJobVersion xxlimport.Version `name:"xxl-job-version" placeholder:"2.4" help:"With xxl-job: the version of its admin."`
	Zone          string            `help:"With xxl-job: the time zone of its admin."`
}

func (e *export) toXXLJob(ctx context.Context, c *client.Client, p *printer) error {
	if e.XXLJobVersion == 0 || e.Zone == "" {
		return errors.New("--format xxl-job needs the --xxl-job-version and the --zone of the admin, such as 2.4 and Asia/Shanghai")
	}
	selected, err := e.jobs(ctx, c)
	if err != nil {
		return err
	}
	chosen := map[job.Ref]bool{}
	for _, info := range selected {
		chosen[info.Spec.Ref()] = true
	}
	all, err := jobsOf(ctx, c, "")
	if err != nil {
		return err
	}
	apps, err := c.Apps(ctx)
	if err != nil {
		return err
	}
	sql, report, err := xxlimport.Export(xxlimport.Admin{Version: e.XXLJobVersion, Zone: e.Zone}, apps, all, func(ref job.Ref) bool { return chosen[ref] }, time.Now())
	if err == nil {
		_, err = io.WriteString(p.out, sql)
	}
	if err != nil {
		return err
	}
	return printReport(p, &report)
}
