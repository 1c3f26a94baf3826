package builtin

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/jetjob/jetjob/worker"
)

func runCommand(ctx context.Context, a *attempt) error {
	if len(a.Action.Command) == 0 {
		return errNoAction
	}
	return a.execute(ctx, func(string) (*exec.Cmd, error) {
		program := a.Action.Command[0]
		if filepath.Base(program) != program && !filepath.IsAbs(program) && a.config.WorkDir != "" {
			program = filepath.Join(a.config.WorkDir, program)
		}
		// On Windows this adds the extension, which Start would otherwise do after the check.
		path, err := exec.LookPath(program)
		if err != nil {
			return nil, err
		}
		if isBatchFile(path) {
			return nil, worker.Permanent(fmt.Errorf("%s is a batch file, whose arguments cmd.exe would read as code: call it from a powershell script", path))
		}
		cmd := exec.Command(path, a.Action.Command[1:]...)
		cmd.Args[0] = program
		return cmd, nil
	})
}

// isBatchFile allows for the trailing dots and spaces that Windows ignores.
func isBatchFile(path string) bool {
	extension := strings.ToLower(filepath.Ext(strings.TrimRight(path, ". ")))
	return runtime.GOOS == "windows" && (extension == ".bat" || extension == ".cmd")
}
