// Command jetjob manages a scheduler's apps, jobs, runs and workers.
package main

import (
	"os"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"github.com/jetjob/jetjob/cmd/internal/program"
	"github.com/jetjob/jetjob/scheduler/client"
)

type grammar struct {
	URL       string `help:"The scheduler's address, or several with commas between. The default is that of the last login, or ${url}."`
	TokenFile string `placeholder:"FILE" help:"Read the API token from this file instead of JETJOB_TOKEN."`
	CAFile    string `name:"ca-file" placeholder:"FILE" help:"Trust the certificate authorities in this file instead of the system's."`
	LoginFile string `placeholder:"FILE" help:"Where login keeps sessions. The default is jetjob/logins.json in your configuration folder."`
	Output    string `short:"o" default:"table" enum:"table,json" help:"How to print results: table or json."`

	Dev    dev            `cmd:"" help:"Run a scheduler, a worker and sample jobs in one process, on loopback." example:"jetjob dev\njetjob dev --data ./data --no-samples"`
	Apply  apply          `cmd:"" help:"Create and edit jobs from files: all of them or none." example:"jetjob apply -f billing.yaml -f reports.yaml --note 'settle an hour later'"`
	Diff   diff           `cmd:"" help:"Show what apply would change." example:"jetjob diff -f billing.yaml"`
	Export export         `cmd:"" help:"Print jobs, with their calendars and the settings of their apps, as a file that apply reads." example:"jetjob export --app billing > billing.yaml"`
	Schema fileSchema     `cmd:"" help:"Print the JSON Schema of job files, for an editor. Needs no server." example:"jetjob schema > jetjob.schema.json"`
	App    appCommands    `cmd:"" help:"Manage apps, the groups of workers that jobs belong to."`
	Job    jobCommands    `cmd:"" help:"Inspect and control jobs."`
	Runs   runCommands    `cmd:"" name:"run" help:"Inspect and control runs."`
	Worker workerCommands `cmd:"" help:"Inspect and drain workers."`
	Status status         `cmd:"" help:"Show how the scheduler stands. Fails if it is not ready." example:"jetjob status"`
	Cron   cronCommands   `cmd:"" help:"Check cron expressions."`

	Calendar calendarCommands `cmd:"" help:"Manage the calendars of working days that jobs share."`

	Login  login         `cmd:"" help:"Sign in, and keep the session for the commands that follow." example:"jetjob login https://jetjob.example.com\njetjob login --user mei"`
	Logout logout        `cmd:"" help:"End the session that login kept." example:"jetjob logout"`
	Whoami whoami        `cmd:"" help:"Show your name and roles." example:"jetjob whoami"`
	Setup  setup         `cmd:"" help:"Choose a password through a one-time link, and sign in." example:"jetjob setup data/setup.link --user mei\njetjob setup"`
	User   userCommands  `cmd:"" help:"Manage users and their roles."`
	Token  tokenCommands `cmd:"" help:"Manage API tokens."`
	Audit  auditCommands `cmd:"" help:"See who changed what."`

	Alert   alertCommands   `cmd:"" help:"See incidents, acknowledge and silence them, and set an app's rules."`
	Channel channelCommands `cmd:"" help:"Manage where alerts go."`

	Flow     flowCommands     `cmd:"" help:"Inspect and control flows, the runs that descend from one run."`
	Backfill backfillCommands `cmd:"" help:"Run jobs for past due times."`

	NATSConfig natsConfig `cmd:"" name:"nats-config" help:"Print the accounts that keep apps apart on an existing NATS. Needs no scheduler." example:"jetjob nats-config billing shop --keys ./keys > jetjob.conf"`

	Import importCommands `cmd:"" help:"Bring jobs and users over from XXL-JOB."`

	Backup  backup  `cmd:"" help:"Copy the whole installation to a file while it runs." example:"jetjob backup jetjob.backup\njetjob backup --no-logs - > jetjob.backup"`
	Restore restore `cmd:"" help:"Put a backup into an empty data folder or NATS. Needs no scheduler." example:"jetjob restore jetjob.backup --data ./data\njetjob restore jetjob.backup --nats-url nats://127.0.0.1:4222 --replicas 3"`

	Completion completion `cmd:"" help:"Print the script that completes commands and flags in a shell." example:"source <(jetjob completion bash)\njetjob completion fish | source"`

	bySession bool // the client has the session of a saved login, not a token
}

func main() {
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	var g grammar
	program.Main("jetjob", "Manage the jobs, runs and workers of a jetjob scheduler.", &g,
		kong.Vars{"url": client.DefaultURL},
		kong.PostBuild(func(k *kong.Kong) error {
			addExamples(k.Model.Node)
			kongplete.Complete(k) // exits if a shell is asking
			return nil
		}),
		kong.BindToProvider(g.client),
		kong.BindToProvider(func() *printer { return &printer{out: os.Stdout, notes: os.Stderr, json: g.Output == "json"} }),
	)
}

// addExamples puts the lines of a command's example tag in its help. A group shows the first of each of its commands.
func addExamples(node *kong.Node) (first string) {
	examples := strings.FieldsFunc(node.Tag.Get("example"), func(r rune) bool { return r == '\n' })
	for _, child := range node.Children {
		examples = append(examples, addExamples(child))
	}
	node.Detail = "Examples:\n\n\t" + strings.Join(examples, "\n\t")
	return examples[0]
}
