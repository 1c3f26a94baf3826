// Command witness-worker is a worker on the public SDK that notes all that it runs in a file.
package main

import (
	"context"
	"log"
	"net/http"
	_ "net/http/pprof"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/jetjob/jetjob/test/harness/witness"
	"github.com/jetjob/jetjob/worker"
)

type grammar struct {
	Witness string `required:"" help:"The folder of the witness and its gates."`
	NATSURL string `name:"nats-url" required:""`
	App     string `required:""`
	Name    string `default:"worker"`
	Handler string `default:"witness"`
	Label   map[string]string
	Slots   int
	Drain   time.Duration
	Grace   time.Duration
	Pprof   string `help:"Where to serve Go's profiles."`
}

func main() {
	command := kong.Parse(&grammar{})
	command.FatalIfErrorf(command.Run())
}

func (g *grammar) Run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if g.Pprof != "" {
		go func() { log.Fatal(http.ListenAndServe(g.Pprof, nil)) }()
	}
	handler, err := witness.Open(g.Witness, g.Name)
	if err != nil {
		return err
	}
	w, err := worker.New(worker.Config{
		URL: g.NATSURL, App: g.App, Token: os.Getenv("JETJOB_WORKER_TOKEN"),
		Name: g.Name, Labels: g.Label, Slots: g.Slots, Drain: g.Drain, Grace: g.Grace,
	}, worker.Func(g.Handler, handler.Handle))
	if err != nil {
		return err
	}
	return w.Run(ctx)
}
