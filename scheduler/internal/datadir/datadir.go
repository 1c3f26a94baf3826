// Package datadir keeps a scheduler's data folder to one process, and holds its small files.
package datadir

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/moby/sys/atomicwriter"
)

// The files that Lock leaves in the folder.
const (
	LockFile = "lock"
	NodeFile = "node"
)

// Lock creates the folder if need be, and locks it until unlock is called or the process ends.
// node names the scheduler. It stays the same for as long as the folder lasts.
func Lock(dir string) (unlock func(), node string, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, "", fmt.Errorf("create the data folder: %w", err)
	}
	lock := flock.New(filepath.Join(dir, LockFile))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, "", fmt.Errorf("lock the data folder: %w", err)
	case !locked:
		return nil, "", fmt.Errorf("another scheduler is using the data folder %s: stop it, or give this one a folder of its own", dir)
	}
	unlock = func() { _ = lock.Unlock() }
	node, err = Word(filepath.Join(dir, NodeFile), func() string { return "node-" + strings.ToLower(rand.Text()[:8]) })
	if err != nil {
		unlock()
		return nil, "", err
	}
	return unlock, node, nil
}

// Word reads a file that holds one word. If there is no such file, it writes one with a fresh word.
func Word(path string, fresh func() string) (string, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		content = []byte(fresh() + "\n")
		err = Write(path, content)
	}
	if err != nil {
		return "", err
	}
	words := strings.Fields(strings.TrimPrefix(string(content), "\ufeff"))
	if len(words) != 1 {
		return "", fmt.Errorf("%s must hold one word: mend it, or delete it to get a new one", path)
	}
	return words[0], nil
}

// Write replaces a file, wholly or not at all. Only its owner may read it.
func Write(path string, content []byte) error {
	return atomicwriter.WriteFile(path, content, 0o600)
}
