package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"github.com/nats-io/nats.go"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/cmd/internal/program"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
	"github.com/jetjob/jetjob/worker/xxljob"
)

// bridgeGrammar is apart from grammar, with which it shares few flags and none that is required.
type bridgeGrammar struct {
	NATSURL string `name:"nats-url" default:"${nats_url}" help:"The address of NATS, or several with commas between."`
	program.NATSFlags
	program.LogFlags

	Bridge bridgeCommand `cmd:"" name:"xxl-job" help:"Serve XXL-JOB executors in place of their admin."`
}

type bridgeCommand struct {
	Listen   string   `default:"127.0.0.1:8090" placeholder:"HOST:PORT" help:"Where executors find their admin. The default is 127.0.0.1:8090."`
	App      []string `required:"" placeholder:"APP[=NAME]" help:"The apps to serve, each with the name that its executors use if that differs."`
	Executor []string `placeholder:"APP=URL" help:"Executors that do not register. An app that has any ignores registrations."`

	AccessTokenFile string `placeholder:"FILE" help:"Read the executors' access token from this file instead of JETJOB_XXL_JOB_ACCESS_TOKEN."`
	TokenFile       string `env:"JETJOB_WORKER_TOKEN_FILE" placeholder:"FILE" help:"For one app: read its worker credential from this file instead of JETJOB_WORKER_TOKEN."`
	TokenDir        string `type:"existingdir" placeholder:"DIR" help:"Each app's worker credential as APP.token, APP.nk or APP.creds, and any access token of its own as APP.access-token."`

	Allow     []string          `enum:"script" placeholder:"KIND" help:"With script, jobs may send GLUE code to Java executors."`
	Label     map[string]string `mapsep:"," placeholder:"KEY=VALUE" help:"Labels that every executor gets."`
	Slots     int               `default:"${slots}" help:"How many attempts an executor may have at once."`
	LostAfter time.Duration     `default:"${lost_after}" help:"How long an executor may be unreachable, or idle with a result owing, before its attempts are lost."`

	program.TLSFlags
}

func bridgeMain() {
	program.Main("jetjob-worker", "", &bridgeGrammar{}, kong.Vars{
		"nats_url": nats.DefaultURL, "slots": strconv.Itoa(xxljob.DefaultSlots), "lost_after": xxljob.DefaultLostAfter.String(),
	})
}

func (*bridgeCommand) Help() string {
	return "Example:\n\n\tjetjob-worker xxl-job --app billing --token-file worker.token --access-token-file access.token"
}

func (c *bridgeCommand) Run(ctx context.Context, g *bridgeGrammar) error {
	config := xxljob.Config{AllowScripts: len(c.Allow) > 0, LostAfter: c.LostAfter, Logger: g.Logger()}
	switch {
	case c.Slots < 1:
		return errors.New("--slots must be at least 1")
	case c.TokenDir != "" && c.TokenFile != "":
		return errors.New("pass either --token-file or --token-dir")
	}
	secure, err := c.ServerTLS(config.Logger, program.Listener{Flag: "--listen", Address: c.Listen})
	if err != nil {
		return err
	}
	for _, text := range c.App {
		app, err := c.app(text)
		if err != nil {
			return err
		}
		access := g.NATSFlags
		access.NATSCreds = cmp.Or(c.fileOf(app.Worker.App+".creds"), access.NATSCreds)
		access.NATSNkey = cmp.Or(c.fileOf(app.Worker.App+".nk"), access.NATSNkey)
		if app.Worker.NATSOptions, err = access.NATSOptions(g.NATSURL); err != nil {
			return err
		}
		app.Worker.URL = g.NATSURL
		config.Apps = append(config.Apps, app)
	}
	for _, text := range c.Executor {
		name, address, _ := strings.Cut(text, "=")
		at := slices.IndexFunc(config.Apps, func(app xxljob.App) bool { return app.Worker.App == name })
		if at < 0 {
			return errors.New("--executor takes APP=URL, for an app that --app names")
		}
		config.Apps[at].Executors = append(config.Apps[at].Executors, address)
	}
	bridge, err := xxljob.New(config)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	if secure != nil {
		listener = tls.NewListener(listener, secure)
	}
	config.Logger.Info("serving XXL-JOB executors", zap.Stringer("address", listener.Addr()), zap.Strings("apps", c.App))
	return bridge.Run(ctx, listener)
}

// app reads APP[=NAME], and finds its credentials.
func (c *bridgeCommand) app(text string) (app xxljob.App, err error) {
	name, theirs, _ := strings.Cut(text, "=")
	if err := job.ValidateName(name); err != nil {
		return app, fmt.Errorf("--app: %w", err)
	}
	app = xxljob.App{Name: theirs, Worker: worker.Config{App: name, Labels: c.Label, Slots: c.Slots}}
	accessFile := cmp.Or(c.fileOf(name+".access-token"), c.AccessTokenFile)
	if app.AccessToken, err = program.Password("the access token", accessFile, "JETJOB_XXL_JOB_ACCESS_TOKEN"); err != nil {
		return app, err
	}
	switch {
	case app.AccessToken == "":
		err = errors.New("the executors' access token is required: set JETJOB_XXL_JOB_ACCESS_TOKEN, or pass --access-token-file")
	case c.fileOf(name+".creds") != "", c.fileOf(name+".nk") != "": // of an existing NATS, which needs no token
	case c.TokenDir != "":
		app.Worker.Token, err = program.Secret("--token-dir", filepath.Join(c.TokenDir, name+".token"), "")
	default:
		if app.Worker.Token, err = program.Token(c.TokenFile, "JETJOB_WORKER_TOKEN"); app.Worker.Token != "" && len(c.App) > 1 {
			err = errors.New("a worker credential is for one app: pass --token-dir, with a file APP.token for each")
		}
	}
	return app, err
}

// fileOf is the path of a file in the token folder, or empty if there is none.
func (c *bridgeCommand) fileOf(name string) string {
	path := filepath.Join(c.TokenDir, name)
	if _, err := os.Stat(path); c.TokenDir == "" || errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return path
}
