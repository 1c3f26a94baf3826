package scheduler

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/scheduler/internal/auth"
	"github.com/jetjob/jetjob/scheduler/internal/backup"
	"github.com/jetjob/jetjob/scheduler/internal/datadir"
	"github.com/jetjob/jetjob/scheduler/internal/embedded"
)

// Backup describes a backup, and what a restore does to the runs that had not ended in it.
type Backup struct {
	TakenAt time.Time `json:"taken_at"`
	Release string    `json:"release"`
	Logs    bool      `json:"logs"`
	Apps    int       `json:"apps"`
	Jobs    int       `json:"jobs"`
	// Running runs end as lost, and Waiting ones as cancelled. Those that are NotDue go on waiting.
	Running int `json:"running"`
	Waiting int `json:"waiting"`
	NotDue  int `json:"not_due"`
}

func describeBackup(c *backup.Contents) Backup {
	return Backup{
		TakenAt: c.TakenAt, Release: c.Release, Logs: c.HasLogs(), Apps: c.Restored.Apps, Jobs: c.Restored.Jobs,
		Running: c.Restored.Lost, Waiting: c.Restored.Cancelled, NotDue: c.Restored.Kept,
	}
}

// CheckBackup reads a backup to its end, and fails unless this release can restore it.
func CheckBackup(from io.Reader) (Backup, error) {
	contents, err := backup.Inspect(from)
	if err != nil {
		return Backup{}, err
	}
	return describeBackup(contents), nil
}

// RestoreTarget is an empty data folder, or else an existing NATS that has nothing of jetjob's.
type RestoreTarget struct {
	Data string

	NATSURL     string
	NATSOptions []nats.Option
	Replicas    int
}

// Restore puts all of a backup into the target, or nothing. It checks the whole backup first.
func Restore(ctx context.Context, from io.ReadSeeker, target RestoreTarget) (Backup, error) {
	switch {
	case (target.Data == "") == (target.NATSURL == ""):
		return Backup{}, errors.New("a restore needs either a data folder or an existing NATS")
	case target.Replicas < 0 || target.Replicas > 1 && target.Data != "":
		return Backup{}, errors.New("a data folder holds one replica, and an existing NATS one or more")
	}
	contents, err := backup.Inspect(from)
	if err != nil {
		return Backup{}, err
	}
	if _, err := from.Seek(0, io.SeekStart); err != nil {
		return Backup{}, err
	}
	load := func(conn *nats.Conn, err error) error {
		if err != nil {
			return fmt.Errorf("connecting to NATS: %w", err)
		}
		defer conn.Close()
		js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(30*time.Second))
		if err != nil {
			return err
		}
		return contents.Restore(ctx, js, from, target.Replicas)
	}
	if target.Data != "" {
		err = restoreFolder(ctx, target.Data, load)
	} else {
		err = load(nats.Connect(target.NATSURL, append([]nats.Option{nats.Name("jetjob restore"), nats.NoReconnect()}, target.NATSOptions...)...))
	}
	return describeBackup(contents), err
}

// stagingFolder is inside the data folder, which may be a file system of its own.
const stagingFolder = "restoring"

// restoreFolder builds the store to one side, and moves it into place in one step.
func restoreFolder(ctx context.Context, data string, load func(*nats.Conn, error) error) error {
	if err := checkEmpty(data); err != nil {
		return err
	}
	unlock, node, err := datadir.Lock(data)
	if err != nil {
		return err
	}
	defer unlock()
	staging := filepath.Join(data, stagingFolder)
	defer os.RemoveAll(staging)
	if err := errors.Join(os.RemoveAll(staging), os.Mkdir(staging, 0o700)); err != nil {
		return err
	}
	server, err := embedded.Start(ctx, embedded.Config{Dir: staging, Listen: "127.0.0.1:0", Name: node})
	if err != nil {
		return err
	}
	err = load(server.Connect())
	if server.Shutdown(); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(staging, embedded.StoreFolder), filepath.Join(data, embedded.StoreFolder)); err != nil {
		return err
	}
	if folder, err := os.Open(data); err == nil {
		defer folder.Close()
		_ = folder.Sync() // not every system can sync a folder
	}
	return nil
}

// checkEmpty allows what a failed restore leaves, and an admin token that the operator has brought along.
func checkEmpty(data string) error {
	entries, err := os.ReadDir(data)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !slices.Contains([]string{"lost+found", datadir.LockFile, datadir.NodeFile, stagingFolder, auth.AdminTokenFile}, entry.Name()) {
			return fmt.Errorf("the data folder %s is not empty: it has %s; move it away, or restore into another", data, entry.Name())
		}
	}
	return err
}
