package harness

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
)

// Binary is the path of jetjob, jetjob-scheduler, jetjob-worker, witness-worker or nats-server.
// They are built on first use, with the race detector if the caller has it.
func Binary(t T, name string) string {
	t.Helper()
	dir, err := built()
	require.NoError(t, err)
	return filepath.Join(dir, name)
}

var built = sync.OnceValues(func() (string, error) {
	if runtime.GOOS != "linux" {
		return "", errors.New("the harness needs Linux")
	}
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/jetjob/jetjob").Output()
	if err != nil {
		return "", fmt.Errorf("finding the source, which must be at or above the current directory: %w", err)
	}
	root := strings.TrimSpace(string(module))
	if err := dependOnSource(root); err != nil {
		return "", err
	}
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})

	// Go does not link what is up to date, so all callers build into one folder, in turn.
	shared := filepath.Join(root, ".tools", "harness", "race-"+strconv.FormatBool(race))
	if err := os.MkdirAll(filepath.Join(shared, "users"), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(shared, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	build := exec.Command("go", "build", "-race="+strconv.FormatBool(race), "-buildvcs=false", "-ldflags=-w",
		"-o", filepath.Join(shared, "bin")+"/", "./cmd/...", "./test/harness/cmd/...")
	build.Dir = root
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the binaries: %w\n%s", err, output)
	}
	return pin(shared)
})

// dependOnSource looks at go.mod and the source's folders. That is how go test learns that a cached
// result is stale when code has changed that the test runs and does not import.
func dependOnSource(root string) error {
	for _, name := range []string{"go.mod", "cmd", "kvstore", "scheduler", "subjects", "worker", "test/harness"} {
		if err := filepath.WalkDir(filepath.Join(root, name), func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			return err
		}
	}
	return nil
}

// pin links the binaries into a folder of this process's own, so that a later build changes nothing
// between a stop and a restart. It removes the folders of processes that have ended.
func pin(shared string) (string, error) {
	own := filepath.Join(shared, "users", strconv.Itoa(os.Getpid()))
	users, _ := filepath.Glob(filepath.Join(shared, "users", "*"))
	for _, user := range users {
		if _, err := os.Stat("/proc/" + filepath.Base(user)); err != nil || user == own {
			if err := os.RemoveAll(user); err != nil {
				return "", err
			}
		}
	}
	err := os.Mkdir(own, 0o755)
	binaries, _ := filepath.Glob(filepath.Join(shared, "bin", "*"))
	for _, binary := range binaries {
		err = errors.Join(err, os.Link(binary, filepath.Join(own, filepath.Base(binary))))
	}
	return own, err
}
