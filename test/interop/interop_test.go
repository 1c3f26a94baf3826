package interop_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

const workJob = `{app: billing, name: work, handler: work, xxl_job_id: 7}`

func TestEachExecutor(t *testing.T) {
	for _, library := range libraries {
		t.Run(library, func(t *testing.T) {
			r := newRig(t)
			e := r.startExecutor(library, r.startBridge("--allow", "script").url()+"/xxl-job-admin")
			r.AwaitWorkers(app, e.url)
			r.Apply(workJob,
				`{app: billing, name: slow, handler: work, timeout: 2s}`,
				`{app: billing, name: split, handler: work, shards: 3, xxl_job_id: 8}`,
				`{app: billing, name: child, handler: work, params: child, after: {jobs: [split]}}`,
				`{app: billing, name: typo, handler: absent}`)

			id := r.trigger("work", `参数"x"`)
			assert.JSONEq(t, `"job 7 shard 0/1 参数\"x\""`, string(r.expect(id, job.Succeeded).Output))
			log := strings.Join(r.awaitLog(id, `ended job 7 shard 0/1 参数"x"`), "\n")
			assert.Equal(t, 1, strings.Count(log, "began job 7"))
			assert.NotContains(t, log, "<br>")

			assert.Contains(t, r.expect(r.trigger("work", "fail"), job.Failed).Error, "it broke")
			assert.Contains(t, r.expect(r.trigger("typo", ""), job.Failed).Error, "refused")
			assert.NotContains(t, r.expect(r.trigger("slow", "wait-timeout"), job.TimedOut).Error, "not confirmed")

			id = r.trigger("work", "wait-cancel")
			r.awaitLog(id, "began") // while it runs
			r.CLI("run", "cancel", fmt.Sprint(id))
			assert.NotContains(t, r.expect(id, job.Cancelled).Error, "not confirmed")
			r.expect(r.trigger("work", "again"), job.Succeeded)

			split := r.AwaitEnd(r.trigger("split", "part"))
			require.Len(t, split.Attempts, 3)
			for _, attempt := range split.Attempts {
				assert.JSONEq(t, fmt.Sprintf(`"job 8 shard %d/3 part"`, attempt.Shard), string(attempt.Output))
			}
			harness.Await(t, "the child", func() bool { return len(e.starts()) >= 9 })
			assert.Equal(t, []string{`参数"x"`, "fail", "wait-timeout", "wait-cancel", "again", "part", "part", "part", "child"}, e.starts())

			if strings.HasPrefix(library, "java") {
				testScripts(r)
			}
		})
	}
}

func testScripts(r *rig) {
	run := func(lang job.Lang, source string) int64 {
		r.Put(&job.Spec{App: app, Name: "script", Script: &job.Script{Lang: lang, Source: source}})
		return r.trigger("script", "one two")
	}
	id := run(job.LangShell, `echo "got $1, $2 of $3"`)
	r.expect(id, job.Succeeded)
	r.awaitLog(id, "got one two, 0 of 1")
	assert.Contains(r.t, r.expect(run(job.LangShell, "exit 3"), job.Failed).Error, "exit value(3)", "an edit takes effect")

	id = run(job.LangGroovy, `
		import com.xxl.job.core.context.XxlJobHelper
		class Sum extends com.xxl.job.core.handler.IJobHandler {
			void execute() { XxlJobHelper.handleSuccess("sum " + (1..4).sum()) }
		}`)
	assert.JSONEq(r.t, `"sum 10"`, string(r.expect(id, job.Succeeded).Output))
}

func TestAllExecutorsBehindTwoBridges(t *testing.T) {
	r := newRig(t)
	first, second := r.startBridge(), r.startBridge()
	admin := r.balance(first, second)
	var urls []string
	var executors []*executor
	for _, library := range libraries {
		e := r.startExecutor(library, admin)
		urls, executors = append(urls, e.url), append(executors, e)
	}
	r.AwaitWorkers(app, urls...)
	r.Apply(`{app: billing, name: all, handler: work, route: broadcast, retry: {count: 3}}`)
	params := []string{"wait-both", "wait-first", "wait-second"}
	for i, victim := range []*bridge{nil, first, second} {
		id := r.trigger("all", params[i])
		for _, e := range executors {
			harness.Await(t, "every shard to start", func() bool { return len(e.starts()) > i })
		}
		if victim != nil {
			victim.Kill()
		}
		for _, e := range executors {
			e.release(params[i])
		}
		run := r.AwaitEnd(id)
		assert.Equal(t, job.Succeeded, run.Status)
		assert.Len(t, run.Attempts, len(executors))
		if victim != nil {
			victim.Start()
			harness.Await(t, "the bridge to listen", victim.listens)
		}
		r.AwaitWorkers(app, urls...)
	}
	for _, e := range executors {
		assert.Equal(t, params, e.starts())
	}
}

func TestAResultOutlivesTheOnlyBridge(t *testing.T) {
	r := newRig(t)
	b := r.startBridge()
	e := r.startExecutor(java2, b.url())
	r.Apply(`{app: billing, name: work, handler: work, retry: {count: 3}}`)
	id := r.trigger("work", "wait")
	r.awaitLog(id, "began")

	b.Kill()
	e.release("wait")
	harness.Await(t, "the executor to keep its callback for later", func() bool {
		kept, _ := filepath.Glob(filepath.Join(e.dir, "logs", "callbacklog*", "*"))
		return len(kept) > 0
	})
	b.Start()
	r.expect(id, job.Succeeded)
	r.awaitLog(id, "ended")

	id = r.trigger("work", "wait-clean")
	r.awaitLog(id, "began")
	b.Stop()
	b.Start()
	r.awaitLog(id, "taken over")
	e.release("wait-clean")
	r.expect(id, job.Succeeded)
	assert.Equal(t, []string{"wait", "wait-clean"}, e.starts())
}

func TestARunEndsWhenItsExecutorRestarts(t *testing.T) {
	r := newRig(t)
	e := r.startExecutor("goexecutor", r.startBridge("--lost-after", "5s").url())
	r.Apply(workJob)
	id := r.trigger("work", "wait")
	r.awaitLog(id, "began")
	e.kill()
	e.start()
	assert.Contains(t, r.expect(id, job.Lost).Error, "restart")
	r.expect(r.trigger("work", "next"), job.Succeeded)
}
