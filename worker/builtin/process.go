package builtin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
	"github.com/jetjob/jetjob/worker/builtin/internal/proctree"
)

// execute runs the program that prepare sets up. Scratch is a private folder that lasts as long as the attempt.
func (a *attempt) execute(ctx context.Context, prepare func(scratch string) (*exec.Cmd, error)) error {
	scratch, err := os.MkdirTemp("", "jetjob-run-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	outputFile := filepath.Join(scratch, "output")
	parentsFile, err := a.parentsFile(ctx, scratch)
	if err != nil {
		return err
	}
	env, err := a.environment(outputFile, parentsFile)
	if err != nil {
		return err
	}
	cmd, err := prepare(scratch)
	if err != nil {
		return err
	}

	var lastErrors tail
	stdout := &lineWriter{mask: a.mask, emit: func(line string) {
		if !a.reportProgress(line) {
			_, _ = io.WriteString(a.Stdout(), line)
		}
	}}
	stderr := &lineWriter{mask: a.mask, emit: func(line string) {
		lastErrors.add(line)
		_, _ = io.WriteString(a.Stderr(), line)
	}}
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = append(env, cmd.Env...), a.config.WorkDir, stdout, stderr

	err = proctree.Run(ctx, cmd, a.config.KillGrace, scratch)
	stdout.flush()
	stderr.flush()
	outputErr := a.collectOutput(outputFile)
	if _, exited := errors.AsType[*exec.ExitError](err); exited && len(lastErrors) > 0 {
		return fmt.Errorf("%w: %s", err, strings.Join(lastErrors, "\n"))
	}
	if err != nil {
		return err
	}
	// The work is done, and a retry would do it again.
	return worker.Permanent(outputErr)
}

var progressLine = regexp.MustCompile(`^::progress(?: +(\d{1,18})(?:/(\d{1,18}))?)?(?: +(.*?))?\r?\n?$`)

// reportProgress acts on a line such as "::progress 3/10 copying", and says whether it was one.
func (a *attempt) reportProgress(line string) bool {
	parts := progressLine.FindStringSubmatch(line)
	if parts == nil {
		return false
	}
	done, _ := strconv.ParseInt(parts[1], 10, 64)
	total, _ := strconv.ParseInt(parts[2], 10, 64)
	a.Progress(done, total, parts[3])
	return true
}

func (a *attempt) collectOutput(path string) error {
	data, err := readText(path, job.MaxOutputBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("the program succeeded, but its JETJOB_OUTPUT_FILE cannot be used: %w", err)
	case len(data) == 0:
		return nil
	default:
		return a.SetOutput(a.mask.output(data))
	}
}
