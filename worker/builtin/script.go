package builtin

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

const byteOrderMark = "\ufeff"

type language struct {
	name      job.Lang
	programs  []string // the first that is found is used
	options   []string
	extension string
}

func languages() []language {
	python := []string{"python3"}
	if runtime.GOOS == "windows" {
		// There, python3 is usually a shortcut to the app store.
		python = []string{"py", "python"}
	}
	return []language{
		{job.LangShell, []string{"bash", "sh"}, nil, ".sh"},
		{job.LangPython, python, []string{"-u", "-X", "utf8"}, ".py"},
		{job.LangNode, []string{"node"}, nil, ".js"},
		{job.LangPHP, []string{"php"}, nil, ".php"},
		{job.LangPowerShell, []string{"pwsh", "powershell"}, []string{
			"-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command", powerShellLauncher,
		}, ".ps1"},
	}
}

// powerShellLauncher sets the encoding, which a script that opens with param() could not be made to
// do. It takes the arguments from variables, since PowerShell would read them as code here.
const powerShellLauncher = `$OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false); ` +
	`$ErrorActionPreference = 'Stop'; ` +
	`& $env:JETJOB_SCRIPT_FILE ([string]$env:JETJOB_PARAMS) $env:JETJOB_SHARD_INDEX $env:JETJOB_SHARD_TOTAL; ` +
	`exit $LASTEXITCODE`

func (c *Config) scriptHandlers() ([]worker.Handler, error) {
	var handlers []worker.Handler
	for _, lang := range languages() {
		for _, program := range lang.programs {
			if path, err := exec.LookPath(program); err == nil && !isBatchFile(path) {
				handlers = append(handlers, c.handler(job.ScriptHandler(lang.name), interpreter{lang, path}.run))
				break
			}
		}
	}
	if handlers == nil {
		return nil, errors.New("scripts are allowed, but the PATH has no interpreter: install bash, python3, node, php or pwsh")
	}
	return handlers, nil
}

type interpreter struct {
	language
	path string
}

func (i interpreter) run(ctx context.Context, a *attempt) error {
	if a.Action.Script == nil {
		return errNoAction
	}
	return a.execute(ctx, func(scratch string) (*exec.Cmd, error) {
		file := filepath.Join(scratch, "script"+i.extension)
		source := strings.ReplaceAll(strings.TrimPrefix(a.Action.Script.Source, byteOrderMark), "\r\n", "\n")
		cmd := exec.Command(i.path, i.options...)
		if i.name == job.LangPowerShell {
			source = byteOrderMark + source // without it, Windows PowerShell reads the system's code page
			cmd.Env = []string{"JETJOB_SCRIPT_FILE=" + file}
		} else {
			cmd.Args = append(cmd.Args, file, job.Bare(a.Params), strconv.Itoa(a.Shard.Index), strconv.Itoa(a.Shard.Total))
		}
		return cmd, os.WriteFile(file, []byte(source), 0o600)
	})
}
