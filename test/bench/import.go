package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

var importing = workload{"import", "jetjob import xxl-job, and apply of its file", func(o *options) []scenario {
	return atSizes(o, "jobs", []int{2000}, measureImport, under(wallTime, 5000))
}}

func measureImport(ctx context.Context, t *trial) ([]figure, error) {
	dump, file := xxlJobDump(t.n), filepath.Join(t.folder, "jobs.yaml")
	begin := time.Now()
	cmd := exec.CommandContext(ctx, t.cli, "import", "xxl-job", "-", "--zone", "Asia/Shanghai")
	cmd.Stdin = dump
	text, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s import: %w", t.cli, err)
	}
	if err := os.WriteFile(file, text, 0o600); err != nil {
		return nil, err
	}
	if _, err := t.command(ctx, "apply", "-f", file); err != nil {
		return nil, err
	}
	took := milliseconds(time.Since(begin))
	status, err := t.jetjob().client.Status(ctx)
	if err == nil && status.Jobs != t.n+1 { // every deployment has one
		err = fmt.Errorf("there are %d jobs after an import of %d", status.Jobs, t.n)
	}
	return []figure{{wallTime, took}}, err
}

// xxlJobDump has running cron jobs in 40 apps. Every tenth is a script with five earlier versions, and has a child.
func xxlJobDump(jobs int) *bytes.Buffer {
	const apps = 40
	var dump bytes.Buffer
	for id := 1; id <= apps; id++ {
		fmt.Fprintf(&dump, "INSERT INTO xxl_job_group (id, app_name) VALUES (%d, 'app-%[1]d');\n", id)
	}
	midnight := time.Date(2027, time.January, 1, 0, 0, 0, 0, time.FixedZone("", 8*60*60))
	for id := 1; id <= jobs; id++ {
		glue, child, next := "BEAN", "", midnight.Add(time.Duration(id)*time.Minute)
		if id%10 == 0 {
			glue, child = "GLUE_SHELL", fmt.Sprint(id-1)
			for version := range 5 {
				fmt.Fprintf(&dump, "INSERT INTO xxl_job_logglue (id, job_id, glue_source) VALUES (%d, %d, 'echo %d %s');\n", id+version, id, version, padding)
			}
		}
		fmt.Fprintf(&dump, "INSERT INTO xxl_job_info (id, job_group, job_desc, schedule_type, schedule_conf, executor_route_strategy, executor_handler, "+
			"executor_param, glue_type, glue_source, child_jobid, trigger_status, trigger_next_time) "+
			"VALUES (%d, %d, '对账 %[1]d', 'CRON', '%[3]s', 'ROUND', 'noop', '%s', '%s', 'true', '%s', 1, %d);\n",
			id, id%apps+1, next.Format("0 4 15 * * ?"), padding, glue, child, next.UnixMilli())
	}
	return &dump
}
