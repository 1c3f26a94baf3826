package proctree

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// stubborn ignores the polite signal, and notes its id once it does.
const stubborn = `sh -c 'trap "" TERM; echo $$ >>ids; while :; do sleep 1; done'`

// family starts five processes, each of which leaves its parent in another way.
const family = `echo started
(` + stubborn + ` & wait) &
timeout 600 ` + stubborn + ` &
(setsid ` + stubborn + ` &)
env -i setsid ` + stubborn + ` &
echo $$ >>ids
wait`

func shell(dir, source string, stdout io.Writer) *exec.Cmd {
	cmd := exec.Command("sh", "-c", source)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, stdout, io.Discard
	return cmd
}

func awaitIDs(t *testing.T, dir string, count int) (ids []string) {
	t.Helper()
	require.Eventually(t, func() bool {
		text, _ := os.ReadFile(filepath.Join(dir, "ids"))
		ids = strings.Fields(string(text))
		return len(ids) == count
	}, time.Minute, 5*time.Millisecond)
	return ids
}

func living(ids []string) (alive []string) {
	for _, text := range ids {
		if id, _ := strconv.Atoi(text); !statusOf(id).ended {
			alive = append(alive, text)
		}
	}
	return alive
}

func TestCancelEndsEveryDescendantAndNoNeighbour(t *testing.T) {
	t.Parallel()
	const grace = 300 * time.Millisecond
	var output bytes.Buffer
	launch := func(stdout io.Writer) (ids []string, end func(error) error) {
		dir, result := t.TempDir(), make(chan error, 1)
		ctx, cancel := context.WithCancelCause(t.Context())
		go func() { result <- Run(ctx, shell(dir, family, stdout), grace, "") }()
		return awaitIDs(t, dir, 5), func(cause error) error { cancel(cause); return <-result }
	}
	ids, end := launch(&output)
	neighbours, endNeighbours := launch(io.Discard)

	cause, asked := errors.New("cancelled by a test"), time.Now()
	require.ErrorIs(t, end(cause), cause)
	require.GreaterOrEqual(t, time.Since(asked), grace)
	require.Empty(t, living(ids))
	require.Equal(t, "started\n", output.String())
	require.Equal(t, neighbours, living(neighbours))
	require.ErrorIs(t, endNeighbours(cause), cause)
}

func TestAProgramMayCleanUpAndNeedNotWaitOutTheGrace(t *testing.T) {
	t.Parallel()
	dir, result := t.TempDir(), make(chan error, 1)
	ctx, cancel := context.WithCancel(t.Context())
	var output bytes.Buffer
	const source = `trap 'echo tidy; exit 0' TERM; echo $$ >>ids; while :; do sleep 0.1; done`
	go func() { result <- Run(ctx, shell(dir, source, &output), time.Hour, "") }()
	awaitIDs(t, dir, 1)
	cancel()
	require.ErrorIs(t, <-result, context.Canceled)
	require.Equal(t, "tidy\n", output.String())
}

func TestABackgroundChildNeitherHangsNorOutlivesTheProgram(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var output bytes.Buffer
	require.NoError(t, Run(t.Context(), shell(dir, `sleep 600 & echo $! >>ids; echo done`, &output), time.Hour, ""))
	require.Empty(t, living(awaitIDs(t, dir, 1)))
	require.Equal(t, "done\n", output.String())
}

func TestAKilledOwnerLeavesNothing(t *testing.T) {
	t.Parallel()
	const dirVariable = "PROCTREE_OWNER_DIR"
	if dir := os.Getenv(dirVariable); dir != "" {
		t.Fatal(Run(t.Context(), shell(dir, family, io.Discard), time.Hour, dir))
	}
	dir := t.TempDir()
	owner := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	owner.Env = append(os.Environ(), dirVariable+"="+dir)
	require.NoError(t, owner.Start())
	ids := awaitIDs(t, dir, 5)

	require.NoError(t, owner.Process.Kill())
	require.Error(t, owner.Wait())
	require.Eventually(t, func() bool {
		_, err := os.Stat(dir)
		return os.IsNotExist(err)
	}, time.Minute, 5*time.Millisecond)
	require.Empty(t, living(ids))
}
