package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/term"

	"github.com/jetjob/jetjob/scheduler"
	"github.com/jetjob/jetjob/scheduler/client"
)

type backup struct {
	File   string `arg:"" help:"Where to write it, or - for standard output. A file is replaced only by a whole backup."`
	NoLogs bool   `help:"Leave out the logs of runs."`
}

func (b *backup) Run(ctx context.Context, c *client.Client, p *printer) error {
	if b.File == "-" {
		if term.IsTerminal(int(os.Stdout.Fd())) {
			return errors.New("a backup is not for a terminal: name a file, or redirect standard output")
		}
		_, err := b.download(ctx, c, os.Stdout)
		return err
	}
	var taken scheduler.Backup
	err := replaceFile(b.File, func(w io.Writer) (err error) {
		taken, err = b.download(ctx, c, w)
		return err
	})
	if err != nil {
		return err
	}
	return p.say(taken, "Wrote %s, with %s.", b.File, summarize(taken))
}

// download checks the backup as it passes.
func (b *backup) download(ctx context.Context, c *client.Client, to io.Writer) (scheduler.Backup, error) {
	checked, checker := io.Pipe()
	fetched := make(chan error, 1)
	go func() {
		err := c.Backup(ctx, io.MultiWriter(to, checker), !b.NoLogs)
		fetched <- err
		checker.CloseWithError(err)
	}()
	taken, err := scheduler.CheckBackup(checked)
	checked.Close()
	// If the scheduler broke off, it has said why in the backup itself.
	if fetchErr := <-fetched; fetchErr != nil && !errors.Is(fetchErr, io.ErrClosedPipe) && !errors.Is(fetchErr, io.ErrUnexpectedEOF) {
		return taken, fetchErr
	}
	return taken, err
}

// replaceFile leaves the path as it was unless write succeeds. Only its owner may read the file.
func replaceFile(path string, write func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file: name one, or use - and redirect standard output", path)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return fmt.Errorf("cannot write in the folder %s: %w", filepath.Dir(path), cmp.Or(errors.Unwrap(err), err))
	}
	defer os.Remove(draft.Name())
	if err = write(draft); err == nil {
		err = draft.Sync()
	}
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

func summarize(b scheduler.Backup) string {
	logs := "and logs"
	if !b.Logs {
		logs = "but no logs"
	}
	return fmt.Sprintf("%s of %s as of %s, their history %s", counted(b.Jobs, "job"), counted(b.Apps, "app"), instant(b.TakenAt), logs)
}
