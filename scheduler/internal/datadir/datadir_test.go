package datadir_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/internal/datadir"
)

func TestAFolderHasOneSchedulerAndOneName(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "data")
	unlock, node, err := datadir.Lock(dir)
	require.NoError(t, err)
	info, err := os.Stat(dir)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o700), info.Mode().Perm())

	_, _, err = datadir.Lock(dir)
	require.ErrorContains(t, err, "another scheduler")

	unlock()
	unlock, again, err := datadir.Lock(dir)
	require.NoError(t, err)
	unlock()
	assert.Equal(t, node, again)

	unlock, other, err := datadir.Lock(t.TempDir())
	require.NoError(t, err)
	unlock()
	assert.NotEqual(t, node, other)
}
