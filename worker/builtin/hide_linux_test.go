package builtin_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/jetjob/jetjob/worker/builtin"
	"github.com/jetjob/jetjob/worker/workertest"
)

func TestAScriptCannotReadTheWorkersEnvironment(t *testing.T) {
	got := run(t.Context(), t, builtin.Config{}, workertest.Attempt{Action: shell(`LC_ALL=C cat /proc/$PPID/environ >/dev/null`)})
	dumpable, err := unix.PrctlRetInt(unix.PR_GET_DUMPABLE, 0, 0, 0, 0)
	require.NoError(t, err)
	require.Zero(t, dumpable)
	if os.Geteuid() != 0 { // root may read anything
		require.Contains(t, got.Error, "Permission denied")
	}
}
