// Package program is what the three binaries share: flags and their variables, signals, logs and the version.
package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/jetjob/jetjob/subjects/release"
)

// Main fills grammar from the command line and the environment, runs the chosen command and exits
// if that fails. A command's Run method may take a context.Context, which ends on SIGINT or SIGTERM.
func Main(name, description string, grammar any, options ...kong.Option) {
	parser := kong.Must(grammar, append([]kong.Option{
		kong.Name(name),
		kong.Description(description),
		kong.Embed(&versionFlag{}),
		kong.Vars{"version": name + " " + release.Version()},
		kong.ConfigureHelp(kong.HelpOptions{NoExpandSubcommands: true, FlagsLast: true, Compact: true}),
		kong.PostBuild(func(k *kong.Kong) error {
			nameVariables(k.Model.Node, "JETJOB")
			return nil
		}),
	}, options...)...)

	command, err := parser.Parse(os.Args[1:])
	if wrong, ok := errors.AsType[*kong.ParseError](err); ok && wrong.Context != nil {
		err = fmt.Errorf("%w (see `%s --help`)", err, cmp.Or(wrong.Context.Selected(), parser.Model.Node).FullPath())
	}
	parser.FatalIfErrorf(err)
	command.BindTo(untilSignal(), (*context.Context)(nil))
	err = command.Run()
	if explainer, ok := grammar.(Explainer); ok && err != nil {
		err = explainer.Explain(err)
	}
	parser.FatalIfErrorf(err)
}

// Explainer is a grammar that rewords its commands' errors before they are printed.
type Explainer interface{ Explain(error) error }

type versionFlag struct {
	Version kong.VersionFlag `help:"Print the version."`
}

// nameVariables gives a variable to each flag that names none. A subcommand's flags carry its path,
// as in JETJOB_RUN_LIST_JOB, so that the JETJOB_JOB of a script that calls the CLI fills no flag.
func nameVariables(node *kong.Node, prefix string) {
	for _, flag := range node.Flags {
		if flag.Name == "help" || flag.Name == "version" {
			continue
		}
		if len(flag.Envs) == 0 {
			flag.Envs = []string{variable(prefix, flag.Name)}
			flag.Tag.Envs = flag.Envs
		}
		// Templates of units and containers leave unused variables empty, which must not undo a default.
		if name := flag.Envs[0]; os.Getenv(name) == "" {
			_ = os.Unsetenv(name)
		}
	}
	for _, child := range node.Children {
		nameVariables(child, variable(prefix, child.Name))
	}
}

func variable(prefix, name string) string {
	return prefix + "_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

// untilSignal ends on the first signal. The second is for an operator who will not wait for a clean stop.
func untilSignal() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		cancel()
		second, _ := (<-signals).(syscall.Signal)
		os.Exit(128 + int(second))
	}()
	return ctx
}
