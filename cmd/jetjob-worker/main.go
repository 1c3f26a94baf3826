// Command jetjob-worker runs an app's scripts, commands and HTTP calls.
package main

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/alecthomas/kong"
	"github.com/nats-io/nats.go"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/cmd/internal/program"
	"github.com/jetjob/jetjob/worker"
	"github.com/jetjob/jetjob/worker/builtin"
)

type grammar struct {
	NATSURL   string `name:"nats-url" default:"${nats_url}" help:"The address of NATS, or several with commas between."`
	App       string `required:"" help:"The app whose jobs to run."`
	TokenFile string `env:"JETJOB_WORKER_TOKEN_FILE" placeholder:"FILE" help:"Read the worker credential from this file instead of JETJOB_WORKER_TOKEN."`

	Allow      []builtin.Kind `placeholder:"KIND" help:"What jobs may do on this machine: script, command, http."`
	AllowHost  []string       `placeholder:"HOST" help:"What HTTP calls may reach: HOST, *.DOMAIN or *, each with an optional :PORT."`
	SecretsDir string         `placeholder:"DIR" help:"A file for each secret that no JETJOB_SECRET_<NAME> variable gives."`
	WorkDir    string         `placeholder:"DIR" help:"Where scripts and commands run. The default is the current directory."`

	Name      string            `help:"How people and jobs refer to this worker. The default is the host's name."`
	Label     map[string]string `mapsep:"," placeholder:"KEY=VALUE" help:"Labels that jobs can ask for."`
	Slots     int               `default:"64" help:"How many attempts may run at once."`
	Drain     time.Duration     `default:"${drain}" help:"How long running attempts may go on after a signal or a drain."`
	KillGrace time.Duration     `default:"${kill_grace}" help:"The time between asking processes to stop and killing them."`

	MetricsListen string `placeholder:"[HOST:]PORT" help:"Serve Prometheus metrics at /metrics, with no token. The host is loopback unless you name one."`

	program.NATSFlags
	program.LogFlags
}

func main() {
	if len(os.Args) > 1 && os.Args[1] == "xxl-job" {
		bridgeMain()
		return
	}
	program.Main("jetjob-worker", "Run an app's scripts, commands and HTTP calls.", &grammar{}, kong.Vars{
		"nats_url": nats.DefaultURL, "drain": worker.DefaultDrain.String(), "kill_grace": builtin.DefaultKillGrace.String(),
	})
}

func (*grammar) Help() string {
	return "Example:\n\n\tjetjob app token billing > worker.token\n\tjetjob-worker --app billing --token-file worker.token --allow script" +
		"\n\nTo serve XXL-JOB executors, see `jetjob-worker xxl-job --help`."
}

func (g *grammar) check() error {
	switch {
	case len(g.Allow) == 0:
		return errors.New("nothing is allowed, so this worker could run no job: pass --allow with any of script, command and http")
	case g.Slots < 1:
		return errors.New("--slots must be at least 1")
	case g.Drain < 0 || g.KillGrace < 0:
		return errors.New("--drain and --kill-grace cannot be negative")
	default:
		return nil
	}
}

func (g *grammar) Run(ctx context.Context) error {
	if err := g.check(); err != nil {
		return err
	}
	token, err := program.Token(g.TokenFile, "JETJOB_WORKER_TOKEN")
	if err != nil {
		return err
	}
	// On the command line zero means at once, and to the packages it means their default.
	drain, killGrace := max(g.Drain, time.Nanosecond), max(g.KillGrace, time.Nanosecond)
	handlers, err := builtin.Handlers(builtin.Config{
		Allow: g.Allow, AllowHosts: g.AllowHost, SecretsDir: g.SecretsDir, WorkDir: g.WorkDir, KillGrace: killGrace,
	})
	if err != nil {
		return err
	}
	config := worker.Config{
		URL: g.NATSURL, App: g.App, Token: token, Name: g.Name, Labels: g.Label, Slots: g.Slots,
		Drain: drain, Grace: killGrace + worker.DefaultGrace - builtin.DefaultKillGrace, Logger: g.Logger(),
	}
	if config.NATSOptions, err = g.NATSOptions(g.NATSURL); err != nil {
		return err
	}
	stopMetrics, err := serveMetrics(ctx, g.MetricsListen, &config)
	if err != nil {
		return err
	}
	defer stopMetrics()
	w, err := worker.New(config, handlers...)
	if err != nil {
		return err
	}
	names := make([]string, len(handlers))
	for i, handler := range handlers {
		names[i] = handler.Name()
	}
	config.Logger.Info("starting", zap.String("app", g.App), zap.Strings("handlers", names))
	return w.Run(ctx)
}
