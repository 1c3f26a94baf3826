package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/term"

	"github.com/jetjob/jetjob/cmd/internal/program"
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
		return err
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
	return fmt.Sprintf("%d job(s) of %d app(s) as of %s, their history %s", b.Jobs, b.Apps, instant(b.TakenAt), logs)
}

type restore struct {
	File  string `arg:"" help:"The backup, or - for standard input."`
	Data  string `xor:"target" required:"" placeholder:"DIR" help:"Restore into this empty data folder."`
	NATS  string `xor:"target" required:"" name:"nats-url" placeholder:"URL" help:"Restore into this existing NATS, which has nothing of jetjob's yet."`
	Check bool   `xor:"target" required:"" help:"Only check the backup."`

	Replicas int `placeholder:"N" help:"How many of its servers keep each stream: by default three of a cluster."`
	program.NATSFlags
}

func (r *restore) Run(ctx context.Context, p *printer) error {
	file, done, err := openTwiceReadable(r.File)
	if err != nil {
		return err
	}
	defer done()
	if r.Check {
		found, err := scheduler.CheckBackup(file)
		if err != nil {
			return err
		}
		return p.say(found, "The backup is whole, with %s.", summarize(found))
	}
	target := scheduler.RestoreTarget{Data: r.Data, NATSURL: r.NATS, Replicas: r.Replicas}
	if target.NATSOptions, err = r.NATSOptions(r.NATS); err != nil {
		return err
	}
	restored, err := scheduler.Restore(ctx, file, target)
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted; nothing was restored")
	} else if err != nil {
		return err
	}
	return p.show(restored, func() {
		p.line("Restored %s.", summarize(restored))
		p.line("What may have run since the backup does not run again by itself:")
		p.line("  %d run(s) were running, and are now lost.", restored.Running)
		p.line("  %d run(s) were waiting, and are now cancelled.", restored.Waiting)
		p.line("  Due times from the backup to the first start will be recorded as missed.")
		p.line("%d run(s) are not due yet, and go on waiting.", restored.NotDue)
		p.line("Stop the old schedulers before you start a new one. `jetjob run rerun` repeats a run.")
	})
}

// openTwiceReadable copies a pipe to a temporary file, since a backup is checked before it is used.
func openTwiceReadable(path string) (_ io.ReadSeeker, done func(), err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return nil, nil, err
		}
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return file, func() { file.Close() }, nil
	}
	defer file.Close()
	spool, err := os.CreateTemp("", "jetjob-restore-")
	if err != nil {
		return nil, nil, err
	}
	done = func() {
		spool.Close()
		os.Remove(spool.Name())
	}
	size, err := io.Copy(spool, file)
	if err != nil {
		done()
		return nil, nil, err
	}
	return io.NewSectionReader(spool, 0, size), done, nil
}
