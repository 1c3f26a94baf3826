package main

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/jetjob/jetjob/cmd/internal/program"
	"github.com/jetjob/jetjob/scheduler"
)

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
		p.line("  Running, and now lost: %s.", counted(restored.Running, "run"))
		p.line("  Waiting, and now cancelled: %s.", counted(restored.Waiting, "run"))
		p.line("  Due times from the backup to the first start will be recorded as missed.")
		p.line("Not due yet, and still waiting: %s.", counted(restored.NotDue, "run"))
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
