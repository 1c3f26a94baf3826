// Package builtin offers the handlers that run what a job itself spells out: scripts, commands and
// HTTP calls. They give whoever can edit the app's jobs the rights of this process, so each kind is
// off until Config.Allow names it.
//
// On Unix the first script or command starts this same executable again as a watchdog, which ends
// what is still running if the worker is killed. It takes over before main.
package builtin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

// Kind is a kind of action that a worker may allow.
type Kind string

// The kinds.
const (
	Script  Kind = "script"
	Command Kind = "command"
	HTTP    Kind = "http"
)

// DefaultKillGrace is what a zero Config.KillGrace stands for.
const DefaultKillGrace = 10 * time.Second

// Config says what may run, and how.
type Config struct {
	Allow []Kind
	// AllowHosts are what HTTP calls may reach: HOST, *.DOMAIN or *, each with an optional :PORT.
	AllowHosts []string
	// SecretsDir holds a file for each secret that no JETJOB_SECRET_<NAME> variable gives.
	SecretsDir string
	// WorkDir is where scripts and commands run. Default: the worker's own directory.
	WorkDir string
	// KillGrace is the time between asking processes to stop and killing them. Keep the worker's
	// Grace some seconds above it.
	KillGrace time.Duration
}

// Handlers makes the handlers that config allows. A language is offered only if its interpreter is
// on the PATH. On Linux, allowing scripts or commands also closes this process's memory and
// environment to other processes of its user, and so turns off its core dumps.
func Handlers(config Config) ([]worker.Handler, error) {
	if err := config.prepare(); err != nil {
		return nil, err
	}
	var handlers []worker.Handler
	for _, kind := range slices.Compact(slices.Sorted(slices.Values(config.Allow))) {
		more, err := config.handlers(kind)
		if err != nil {
			return nil, err
		}
		handlers = append(handlers, more...)
	}
	if slices.Contains(config.Allow, Script) || slices.Contains(config.Allow, Command) {
		if err := hideFromChildren(); err != nil {
			return nil, fmt.Errorf("hide the worker's credential from scripts: %w", err)
		}
	}
	return handlers, nil
}

func (c *Config) prepare() error {
	c.KillGrace = cmp.Or(c.KillGrace, DefaultKillGrace)
	for _, dir := range []*string{&c.SecretsDir, &c.WorkDir} {
		if *dir == "" {
			continue
		}
		info, err := os.Stat(*dir)
		if err != nil {
			return err
		}
		if !info.IsDir() {
			return fmt.Errorf("%s is not a directory", *dir)
		}
		if *dir, err = filepath.Abs(*dir); err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) handlers(kind Kind) ([]worker.Handler, error) {
	switch kind {
	case Script:
		return c.scriptHandlers()
	case Command:
		return []worker.Handler{c.handler(job.CommandHandler, runCommand)}, nil
	case HTTP:
		calls, err := newCaller(c.AllowHosts)
		if err != nil {
			return nil, err
		}
		return []worker.Handler{c.handler(job.HTTPHandler, calls.call)}, nil
	default:
		return nil, fmt.Errorf("cannot allow %q: the kinds are script, command and http", kind)
	}
}

// attempt is a run with its secrets resolved.
type attempt struct {
	*worker.Run[json.RawMessage]
	config  *Config
	secrets secrets
	mask    mask
}

var errNoAction = worker.Permanent(errors.New("the job has no action for this handler"))

func (c *Config) handler(name string, do func(context.Context, *attempt) error) worker.Handler {
	return worker.Func(name, func(ctx context.Context, run *worker.Run[json.RawMessage]) error {
		if run.Action == nil {
			return errNoAction
		}
		// A missing secret is not permanent: a retry may reach a worker that has it.
		resolved, err := resolveSecrets(run.Action.Secrets, c.SecretsDir)
		if err != nil {
			return err
		}
		a := &attempt{Run: run, config: c, secrets: resolved, mask: resolved.mask()}
		return a.mask.error(do(ctx, a))
	})
}
