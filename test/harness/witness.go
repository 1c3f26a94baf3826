package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/test/harness/witness"
)

// Witness is a file, independent of the product, in which workers note what they really ran.
type Witness struct {
	t   T
	dir string
}

// NewWitness makes an empty witness, which any number of workers may share.
func NewWitness(t T) *Witness {
	t.Helper()
	w := &Witness{t: t, dir: t.TempDir()}
	require.NoError(t, os.WriteFile(filepath.Join(w.dir, witness.File), nil, 0o600))
	return w
}

// StartWorker starts a worker whose handler, "witness", does what its [witness.Params] say. It does
// not wait for it to join. The flags are --name, --slots, --label K=V, --drain, --grace, --handler and --pprof.
func (w *Witness) StartWorker(access Access, flags ...string) *Process {
	w.t.Helper()
	return startWorker(w.t, "witness-worker", access, append(slices.Clone(flags), "--witness="+w.dir))
}

// Open lets through the handlers that wait at a gate, now and from now on.
func (w *Witness) Open(gate string) {
	w.t.Helper()
	require.NoError(w.t, os.WriteFile(witness.GatePath(w.dir, gate), nil, 0o600))
}

// Clear forgets all that has been noted, for a caller that runs for long and judges something else.
func (w *Witness) Clear() {
	w.t.Helper()
	require.NoError(w.t, os.Truncate(filepath.Join(w.dir, witness.File), 0))
}

// All lists every execution so far, in the order of their starts.
func (w *Witness) All() []witness.Execution {
	w.t.Helper()
	all, err := witness.Read(w.dir)
	require.NoError(w.t, err)
	return all
}

// Of lists the executions of the jobs of one name.
func (w *Witness) Of(job string) []witness.Execution {
	w.t.Helper()
	return slices.DeleteFunc(w.All(), func(e witness.Execution) bool { return e.Job != job })
}

// OfRun lists the executions of one run.
func (w *Witness) OfRun(run int64) []witness.Execution {
	w.t.Helper()
	return slices.DeleteFunc(w.All(), func(e witness.Execution) bool { return e.Run != run })
}

// AwaitStarted waits until at least n executions of a job have started, and returns all that have.
func (w *Witness) AwaitStarted(job string, n int) (started []witness.Execution) {
	w.t.Helper()
	Await(w.t, fmt.Sprintf("%d executions of %s to start", n, job), func() bool {
		started = w.Of(job)
		return len(started) >= n
	})
	return started
}

// AwaitEnded waits until at least n executions of a job have ended, and returns all that have.
func (w *Witness) AwaitEnded(job string, n int) (ended []witness.Execution) {
	w.t.Helper()
	Await(w.t, fmt.Sprintf("%d executions of %s to end", n, job), func() bool {
		ended = slices.DeleteFunc(w.Of(job), func(e witness.Execution) bool { return e.End.IsZero() })
		return len(ended) >= n
	})
	return ended
}
