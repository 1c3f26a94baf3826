package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/jetjob/jetjob/cmd/internal/program"
	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/scheduler/xxlimport"
	xxlsource "github.com/jetjob/jetjob/scheduler/xxlimport/source"
	"github.com/jetjob/jetjob/subjects/job"
)

type importCommands struct {
	Jobs  importJobs  `cmd:"" name:"xxl-job" help:"Print XXL-JOB's apps and jobs as a file that apply reads, and report on each. Needs no scheduler." example:"jetjob import xxl-job xxl_job.sql --zone Asia/Shanghai > jobs.yaml\njetjob import xxl-job --dsn 'reader@tcp(db.example.com:3306)/xxl_job' --zone Asia/Shanghai > jobs.yaml"`
	Users importUsers `cmd:"" name:"xxl-job-users" help:"Add XXL-JOB's users with their apps, and print the links with which they choose new passwords." example:"jetjob import xxl-job-users xxl_job.sql"`
}

type xxlJobDatabase struct {
	Dump         string `arg:"" optional:"" help:"A dump by mysqldump, mariadb-dump or Navicat, gzipped or not, or - for standard input."`
	DSN          string `name:"dsn" help:"Read a MySQL or MariaDB instead: USER@tcp(HOST:PORT)/DATABASE."`
	PasswordFile string `placeholder:"FILE" help:"Read that user's password from this file instead of JETJOB_DB_PASSWORD."`
	Database     string `placeholder:"NAME" help:"Which database, if there are several."`
}

var dsnPassword = regexp.MustCompile(`^[^:]*:.+@`)

func (x *xxlJobDatabase) read(ctx context.Context, users bool) (db *xxlimport.Database, err error) {
	name, file := "<stdin>", os.Stdin
	switch {
	case (x.Dump == "") == (x.DSN == ""):
		return nil, errors.New("name either a dump or, with --dsn, a server")
	case dsnPassword.MatchString(x.DSN) && program.OnCommandLine(x.DSN):
		return nil, errors.New("other users can read a command line: take the password out of --dsn, and use --password-file or JETJOB_DB_PASSWORD")
	case x.DSN != "":
		server := xxlsource.Server{DSN: x.DSN, Database: x.Database, Users: users}
		if server.Password, err = program.Password("--password-file", x.PasswordFile, "JETJOB_DB_PASSWORD"); err != nil {
			return nil, err
		}
		if db, err = server.Read(ctx); err != nil {
			return nil, fmt.Errorf("--dsn: %v", err) //nolint:errorlint // or a network error would be explained as the scheduler's
		}
		return db, nil
	case x.Dump != "-":
		if file, err = os.Open(x.Dump); err != nil {
			return nil, err
		}
		defer file.Close()
		name = x.Dump
	}
	if db, err = xxlsource.Dump(ctx, file, x.Database); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return db, nil
}

type importJobs struct {
	xxlJobDatabase
	Zone string `required:"" help:"The time zone of XXL-JOB's admin, which its database does not record. The official image has Asia/Shanghai."`
}

func (i *importJobs) Run(ctx context.Context, p *printer) error {
	if _, err := xxlimport.Location(i.Zone); err != nil {
		return fmt.Errorf("--zone: %w", err) // before a long read
	}
	db, err := i.read(ctx, false)
	if err != nil {
		return err
	}
	imported, err := xxlimport.Import(db, i.Zone, time.Now())
	if err != nil {
		return fmt.Errorf("--zone: %w", err)
	}
	var file bytes.Buffer
	if err := writeDocuments(&printer{out: &file, json: p.json}, nil, imported.Apps, imported.Jobs); err != nil {
		return err
	}
	if _, err := p.out.Write(file.Bytes()); err != nil {
		return err
	}
	report := &imported.Report
	if file.Len() > job.MaxRequestBytes {
		report.Notes = append(report.Notes, fmt.Sprintf("The file is over the %d MiB that one apply takes: split it at a line of ---.", job.MaxRequestBytes>>20))
	}
	if len(imported.Apps) > 0 {
		report.Notes = append(report.Notes,
			"Flags for `jetjob-worker xxl-job`: "+bridgeFlags(imported),
			"Jobs arrive paused. To resume what was active: jetjob job resume --force --app APP --tag "+xxlimport.ActiveTag)
	}
	return printReport(p, report)
}

func bridgeFlags(imported *xxlimport.Imported) string {
	var flags []string
	add := func(flag, value string) {
		if strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || strings.ContainsRune("!\"#$&'()*;<>?[\\]^`{|}~", r) }) {
			value = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
		}
		flags = append(flags, flag, value)
	}
	for _, app := range imported.Apps {
		add("--app", strings.TrimSuffix(app.App+"="+app.Settings.XXLJobName, "="))
		for _, address := range app.Settings.Workers {
			add("--executor", app.App+"="+address)
		}
	}
	for _, spec := range imported.Jobs {
		if spec.Script != nil {
			add("--allow", "script")
			break
		}
	}
	return strings.Join(flags, " ")
}

// printReport writes to standard error.
func printReport(p *printer, report *xxlimport.Report) error {
	p = &printer{out: p.notes, json: p.json}
	return p.show(report, func() {
		for _, part := range []struct {
			kind  string
			lines []xxlimport.Line
		}{{"app", report.Apps}, {"job", report.Jobs}} {
			for _, line := range part.lines {
				p.line("%-11s  %s %-4s %s  %s", line.Verdict, part.kind, nonZero(line.ID), cmp.Or(line.Name, "-"), brief(line.Title))
				for _, note := range line.Notes {
					p.line("%13s- %s", "", note)
				}
			}
		}
		p.heading("%s: %d same, %d changed, %d unsupported.", counted(len(report.Jobs), "job"),
			report.Count(xxlimport.Same), report.Count(xxlimport.Changed), report.Count(xxlimport.Unsupported))
		for _, note := range report.Notes {
			p.line("%s", note)
		}
	})
}

type importUsers struct{ xxlJobDatabase }

type importedUser struct {
	xxlimport.Account
	Link *api.Link `json:"link,omitempty"`
}

// Run leaves a user who exists as they are, so that it can be repeated.
func (i *importUsers) Run(ctx context.Context, c *client.Client, p *printer) error {
	db, err := i.read(ctx, true)
	if err != nil {
		return err
	}
	var (
		users  []importedUser
		failed error
	)
	for _, account := range xxlimport.Accounts(db) {
		user := importedUser{Account: account}
		link, err := c.AddUser(ctx, api.NewUser{Name: account.Name, Roles: account.Roles})
		if err != nil && !errors.Is(err, job.ErrInvalid) && !errors.Is(err, job.ErrConflict) {
			failed = err // the links so far are shown only this once
			break
		}
		if user.Link = &link; err != nil {
			user.Link, user.Verdict, user.Notes = nil, xxlimport.Unsupported, []string{"not added: " + err.Error()}
		}
		users = append(users, user)
	}
	if failed != nil && users == nil {
		return failed
	}
	return cmp.Or(failed, list(p, users, "The database has no users.", []string{"USER", "ROLES", "ONE-TIME LINK", "NOTES"}, func(u *importedUser) []string {
		return []string{u.Name, u.Roles.String(), cmp.Or(u.Link, &api.Link{}).URL, strings.Join(u.Notes, "; ")}
	}))
}
