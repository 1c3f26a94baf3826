package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

type jobCommands struct {
	List      jobList      `cmd:"" help:"List the jobs." example:"jetjob job list billing\njetjob job list --tag nightly --state paused"`
	Get       jobGet       `cmd:"" help:"Show a job's state and definition." example:"jetjob job get billing/settle"`
	Next      jobNext      `cmd:"" help:"List a job's next fires, by its calendar." example:"jetjob job next billing/settle -n 12"`
	Trigger   jobTrigger   `cmd:"" help:"Run a job by hand, once or many times, and print the run." example:"jetjob job trigger billing/settle --params '{\"region\": \"eu\"}' --follow\njetjob job trigger billing/settle --key close-2030-01 --delay 10m\njetjob job trigger billing/invoice --batch customers.jsonl"`
	Pause     jobPause     `cmd:"" help:"Stop the fires of a job, an app or a tag. They can still be run by hand." example:"jetjob job pause billing/settle --note 'ledger migration'\njetjob job pause --tag ledger --note 'ledger migration'"`
	Resume    jobResume    `cmd:"" help:"Let a paused job, app or tag fire again." example:"jetjob job resume billing/settle\njetjob job resume --tag ledger"`
	Delete    jobDelete    `cmd:"" help:"Delete a job." example:"jetjob job delete billing/settle"`
	Revisions jobRevisions `cmd:"" help:"List a job's revisions, newest first." example:"jetjob job revisions billing/settle"`
	Diff      jobDiff      `cmd:"" help:"Compare two revisions of a job." example:"jetjob job diff billing/settle\njetjob job diff billing/settle 3 5"`
	Rollback  jobRollback  `cmd:"" help:"Save an earlier definition as the next revision." example:"jetjob job rollback billing/settle 3 --note 'the new query is too slow'"`
	Schema    jobSchema    `cmd:"" help:"Print the JSON Schema of a job's parameters." example:"jetjob job schema billing/settle"`
	Stats     jobStats     `cmd:"" help:"Show counts and durations per day (UTC)." example:"jetjob job stats billing/settle --since 30d"`
}

// jobName is an APP/JOB on the command line.
type jobName struct{ job.Ref }

func (n *jobName) UnmarshalText(text []byte) (err error) {
	n.Ref, err = job.ParseRef(string(text))
	return err
}

type jobArgument struct {
	Job jobName `arg:"" name:"app/job" help:"The job."`
}

type jobList struct {
	Only string `arg:"" optional:"" name:"app" help:"Only this app's."`
	App  string `help:"The same as the argument."`

	Tag     string `help:"Only those with this tag."`
	Owner   string `help:"Only this owner's."`
	Handler string `help:"Only those that run this handler."`
	State   string `enum:"any,active,paused" default:"any" help:"Only those that are active, or paused."`
	Search  string `help:"Only those with this text in APP/JOB, the title, the owner, the handler or a tag."`
}

func (j *jobList) Run(ctx context.Context, c *client.Client, p *printer) error {
	filter := job.Filter{Group: job.Group{Tag: j.Tag}, Owner: j.Owner, Handler: j.Handler, Search: j.Search}
	if j.State != "any" {
		filter.Paused = new(j.State == "paused")
	}
	none := "No jobs. `jetjob apply -f FILE` makes them."
	if filter != (job.Filter{}) {
		none = "No job matches."
	}
	filter.App = cmp.Or(j.Only, j.App)
	jobs, err := findJobs(ctx, c, filter)
	if err != nil {
		return err
	}
	return list(p, jobs, none,
		[]string{"JOB", "STATE", "NEXT", "WAITING", "RUNNING", "WHEN", "TITLE"},
		func(i *job.Info) []string {
			return []string{
				i.Spec.Ref().String(), state(i), instant(i.NextFire), number(i.Waiting), number(i.Running),
				brief(when(i)), brief(i.Spec.Title),
			}
		})
}

func jobsOf(ctx context.Context, c *client.Client, app string) ([]job.Info, error) {
	return findJobs(ctx, c, job.Filter{Group: job.Group{App: app}})
}

// findJobs fails for an app that does not exist, so that a typo does not pass for an app without jobs.
func findJobs(ctx context.Context, c *client.Client, filter job.Filter) ([]job.Info, error) {
	jobs, err := client.Collect(c.FindJobs(ctx, filter))
	if err == nil && len(jobs) == 0 && filter.App != "" {
		_, err = c.App(ctx, filter.App)
	}
	return jobs, err
}

func state(i *job.Info) string {
	if i.Paused {
		return "paused"
	}
	return "active"
}

func when(i *job.Info) string { return cmp.Or(i.When, describe(i.Spec)) }

type jobGet struct{ jobArgument }

func (j *jobGet) Run(ctx context.Context, c *client.Client, p *printer) error {
	info, err := c.Job(ctx, j.Job.Ref)
	if err != nil {
		return err
	}
	definition, err := asYAML(info.Spec)
	if err != nil {
		return err
	}
	words := state(&info)
	if info.Pause != nil {
		words += " " + signed(info.Pause.By, instant(info.Pause.At), info.Pause.Note)
		words += withGroups(info.Pause.Holds)
	}
	return p.show(info, func() {
		p.fields([][]string{
			{"Job", j.Job.String()},
			{"State", words},
			{"When", when(&info)},
			{"Next", instant(info.NextFire)},
			{"Parents", parentJobs(info.Spec)},
			{"Dependants", strings.Join(info.Dependants, ", ")},
			{"Warning", info.Warning},
			{"Runs", fmt.Sprintf("%d waiting, %d running", info.Waiting, info.Running)},
			{"Revision", number(info.Number) + ", saved " + signed(info.Author, instant(info.At), info.Note)},
		})
		p.heading("Definition")
		p.block("  ", definition)
	})
}

func signed(by, at, note string) string {
	return strings.TrimSuffix(fmt.Sprintf("by %s at %s: %s", by, at, note), ": ")
}

type jobDelete struct{ jobArgument }

func (j *jobDelete) Run(ctx context.Context, c *client.Client, p *printer) error {
	if err := c.DeleteJob(ctx, j.Job.Ref, 0); err != nil {
		return err
	}
	return p.say(j.Job.Ref, "%s deleted", j.Job)
}

func parentJobs(spec *job.Spec) string {
	if spec.After == nil {
		return ""
	}
	return strings.Join(spec.After.Jobs, ", ")
}
