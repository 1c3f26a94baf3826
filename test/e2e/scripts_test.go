package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

// family is a script whose grandchild ignores SIGTERM and goes on writing. Each notes its process id.
const family = `echo before the end
echo $$ >> NAME.pids
sh -c 'echo $$ >> $0.pids; sh -c "$1" $0 & wait' NAME 'trap "" TERM; echo $$ >> $0.pids; while :; do echo . >> $0.ticks; sleep 0.1; done' &
wait
`

func TestEndOfAScriptReachesItsGrandchildren(t *testing.T) {
	s := embedded(t)
	w := harness.StartWorker(t, s.Access(app), "--allow=script", "--kill-grace=1s")
	start := func(name string, timeout time.Duration) (id int64, pids []string) {
		source := strings.ReplaceAll(family, "NAME", name)
		s.Put(&job.Spec{App: app, Name: name, Script: &job.Script{Lang: job.LangShell, Source: source}, Timeout: job.Duration(timeout)})
		id = s.trigger(name)
		s.await("the grandchild", func() bool {
			noted, _ := os.ReadFile(filepath.Join(w.Dir, name+".pids"))
			pids = strings.Fields(string(noted))
			return len(pids) == 3
		})
		return id, pids
	}
	requireGone := func(run *job.Run, pids []string) {
		require.Empty(t, where(pids, alive), "processes that outlived the run")
		ticks, err := os.Stat(filepath.Join(w.Dir, run.Job+".ticks"))
		require.NoError(t, err)
		assert.LessOrEqual(t, ticks.ModTime().Truncate(time.Millisecond), run.EndedAt)
		assert.Equal(t, "before the end", s.log(run.ID)[0].Text)
	}

	id, pids := start("cancelled", 0)
	asked := time.Now()
	require.Equal(t, job.Running, s.cancel(id).Status)
	run := s.ends(id, job.Cancelled)
	requireGone(run, pids)
	assert.Greater(t, run.EndedAt.Sub(asked), 990*time.Millisecond, "the grandchild gets its grace")

	id, pids = start("overdue", 4*time.Second)
	requireGone(s.ends(id, job.TimedOut), pids)

	_, pids = start("orphaned", 0)
	w.Kill()
	s.await("a killed worker's processes to end", func() bool { return !slices.ContainsFunc(pids, alive) })
}

// alive does not count a zombie, as nothing may be there to reap it.
func alive(pid string) bool {
	status, err := os.ReadFile("/proc/" + pid + "/status")
	return err == nil && !bytes.Contains(status, []byte("State:\tZ"))
}

func TestEditAndRollbackApplyToTheNextRun(t *testing.T) {
	s := embedded(t, "--checkpoint-bytes=1KiB")
	harness.StartWorker(t, s.Access(app), "--allow=script")
	edit := func(n int) {
		s.Put(&job.Spec{App: app, Name: "say", Script: &job.Script{Lang: job.LangShell, Source: fmt.Sprintf("echo version %d $1\r\n", n)}})
	}
	requireSays := func(text string, revision int) {
		run := s.runFrom("job", "trigger", "shop/say", "--params", `"eu; $HOME"`, "--wait")
		assert.Equal(t, revision, run.Revision)
		assert.Contains(t, s.CLI("run", "logs", strconv.FormatInt(run.ID, 10)), text+" eu; $HOME")
	}
	edit(1)
	requireSays("version 1", 1)
	for n := 2; n <= 30; n++ {
		edit(n)
	}
	requireSays("version 30", 30)
	s.crash()

	assert.Contains(t, s.CLI("job", "diff", "shop/say", "1"), "version 1 ")
	s.CLI("job", "rollback", "shop/say", "1", "--note", "back to the start")
	requireSays("version 1", 31)
	revisions, err := s.Client.Revisions(t.Context(), ref("say"))
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(revisions), 30)
	assert.Equal(t, []string{"admin", "back to the start"}, []string{revisions[0].Author, revisions[0].Note})
}

func TestCommandsAndCallsRunOnlyWhereAllowed(t *testing.T) {
	s := embedded(t)
	harness.StartWorker(t, s.Access(app), "--name=commands", "--allow=command")
	s.Apply(`{app: shop, name: command, command: [echo, "$HOME; *"]}`, fmt.Sprintf(`{app: shop, name: call, http: {url: "%s/healthz"}}`, s.URL))
	call := s.trigger("call")
	assert.Equal(t, "$HOME; *", s.log(s.ends(s.trigger("command"), job.Succeeded).ID)[0].Text)
	assert.Equal(t, []string{job.CommandHandler}, s.waits(call, job.ReasonHandler).Names)

	harness.StartWorker(t, s.Access(app), "--name=calls", "--allow=http", "--allow-host="+strings.TrimPrefix(s.URL, "http://"))
	assert.Equal(t, "calls", s.ends(call, job.Succeeded).Attempts[0].Worker)
}
