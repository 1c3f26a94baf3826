package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"strings"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/jetjob/jetjob/cmd/internal/program"
	"github.com/jetjob/jetjob/scheduler"
	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/release"
	"github.com/jetjob/jetjob/worker"
	"github.com/jetjob/jetjob/worker/builtin"
)

type dev struct {
	Data             string                 `placeholder:"DIR" help:"Keep the data here. The default is a temporary folder, removed on exit."`
	Port             *uint16                `placeholder:"PORT" help:"The HTTP port, or 0 for any. The default is 8080, or any if that is busy."`
	NATSPort         *uint16                `name:"nats-port" placeholder:"PORT" help:"The NATS port, likewise. The default is 4222."`
	Samples          bool                   `default:"true" negatable:"" help:"Create the sample jobs."`
	AllowHost        []string               `placeholder:"HOST" help:"Let the worker make HTTP calls to these hosts."`
	program.LogFlags `set:"log_level=warn"` // so that the welcome comes first
}

// devDrain is short, because whoever presses Ctrl-C here is done.
const devDrain = 3 * time.Second

func (d *dev) Run(ctx context.Context, p *printer) error {
	allowed := builtin.Config{Allow: []builtin.Kind{builtin.Script, builtin.Command}, AllowHosts: d.AllowHost, KillGrace: devDrain}
	if len(d.AllowHost) > 0 {
		allowed.Allow = append(allowed.Allow, builtin.HTTP)
	}
	handlers, err := builtin.Handlers(allowed)
	if err != nil {
		return err
	}
	data := d.Data
	if data == "" {
		if data, err = os.MkdirTemp("", "jetjob-dev-"); err != nil {
			return err
		}
		defer os.RemoveAll(data)
	}

	// The scheduler outlives the signal, so that the worker can hand in its last results.
	log, ready := d.Logger(), make(chan scheduler.Ready, 1)
	serving, stopScheduler := context.WithCancel(context.WithoutCancel(ctx))
	parts, ctx := errgroup.WithContext(ctx)
	parts.Go(func() error {
		return scheduler.Run(serving, scheduler.Config{
			Data: data, HTTP: loopback(d.Port, scheduler.DefaultHTTP), NATSListen: loopback(d.NATSPort, scheduler.DefaultNATSListen),
			Version: release.Version(), Log: log, OnReady: func(r scheduler.Ready) { ready <- r },
		})
	})
	parts.Go(func() error {
		defer stopScheduler()
		select {
		case r := <-ready:
			return d.work(ctx, p, r, data, log, append(handlers, sampleHandlers...))
		case <-ctx.Done():
			return nil
		}
	})
	if err := parts.Wait(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// work returns once ctx has ended and the worker has stopped.
func (d *dev) work(ctx context.Context, p *printer, r scheduler.Ready, data string, log *zap.Logger, handlers []worker.Handler) error {
	started := time.Now()
	c, err := client.New(client.Config{URL: r.URL, Token: r.AdminToken})
	if err != nil {
		return err
	}
	defer c.Close()
	if err := prepareApp(ctx, c, d.Samples); err != nil {
		return err
	}
	token, err := replaceWorkerToken(ctx, c, data)
	if err != nil {
		return err
	}
	w, err := worker.New(worker.Config{
		URL: r.NATSURL, App: sampleApp, Token: token, Name: "dev", Slots: 64, Drain: devDrain, Logger: log,
	}, handlers...)
	if err != nil {
		return err
	}
	d.welcome(p, r)
	parts, ctx := errgroup.WithContext(ctx)
	parts.Go(func() error { return w.Run(ctx) })
	showRuns(ctx, c, p, started)
	return parts.Wait()
}

func loopback(chosen *uint16, usual string) string {
	address := func(port uint16) string { return fmt.Sprintf("127.0.0.1:%d", port) }
	if chosen != nil {
		return address(*chosen)
	}
	probe, err := net.Listen("tcp", usual)
	if err != nil {
		return address(0)
	}
	probe.Close()
	return usual
}

func (d *dev) welcome(p *printer, r scheduler.Ready) {
	set := "export %s=%s"
	if runtime.GOOS == "windows" {
		set = "$env:%s = '%s'"
	}
	try := []string{"job list", "worker list", "run list"}
	if d.Samples {
		try = append(try, "job trigger demo/report --follow", "job trigger demo/flaky --wait")
	}
	p.line("jetjob is running at %s, with NATS at %s.", r.URL, r.NATSURL)
	p.heading("Open the console, signed in:")
	p.line("  %s%s#%s", r.URL, api.SignInPath, r.AdminToken)
	p.heading("In another terminal:")
	p.line("  "+set, "JETJOB_URL", r.URL)
	p.line("  "+set, "JETJOB_TOKEN", r.AdminToken)
	for _, command := range try {
		p.line("  %s %s", quoted(os.Args[0]), command)
	}
	p.heading("To look inside with the nats CLI, read-only:")
	p.line("  nats --context %s stream ls", quoted(r.ObserverFile))
	if d.Data == "" {
		p.heading("Ctrl-C stops it and removes its data; --data DIR would keep that.")
	} else {
		p.heading("Ctrl-C stops it. Its data is kept in %s.", d.Data)
	}
	p.line("")
}

func quoted(path string) string {
	if strings.Contains(path, " ") {
		return `"` + path + `"`
	}
	return path
}
