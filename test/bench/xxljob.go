package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

var bridged = workload{"xxl-job", "throughput through the bridge to an XXL-JOB executor", func(o *options) []scenario {
	n := cmp.Or(o.size, 30_000)
	return []scenario{{
		name: count(n, "runs"), size: n, systems: jetjobAlone,
		run: func(ctx context.Context, t *trial) ([]figure, error) {
			t.system = &bridgedSystem{jetjobSystem: t.jetjob(), trial: t}
			return measureThroughput(ctx, t)
		},
		targets: []target{atLeast(runsPerSecond, 2000)},
	}}
}}

// bridgedJobs is how many jobs share the runs. An executor gets one run of a job at a time.
const bridgedJobs = 200

// bridgedSystem is jetjob with the bridge and an executor in place of a worker.
type bridgedSystem struct {
	*jetjobSystem
	trial  *trial
	bridge *process
}

func (b *bridgedSystem) Servers() []*process { return append(b.jetjobSystem.Servers(), b.bridge) }

func (b *bridgedSystem) Work(ctx context.Context, h handler) error {
	jobs := make([]*job.Spec, bridgedJobs)
	for i := range jobs {
		jobs[i] = noopJob(benchApp, jobName(i))
	}
	credential, tokenErr := b.client.WorkerToken(ctx, benchApp)
	free, err := freeAddresses(1)
	if err := cmp.Or(tokenErr, err, b.apply(ctx, jobs...)); err != nil {
		return err
	}
	listen := free[0].String()
	e := &noopExecutor{admin: "http://" + listen, token: rand.Text(), started: h, ended: make(chan int64, bridgedJobs)}
	b.bridge = &process{
		name: "bridge", ready: "serving an executor",
		argv: []string{
			b.trial.worker, "xxl-job", "--nats-url", b.natsURL, "--app", benchApp, "--listen", listen,
			"--executor", benchApp + "=" + httptest.NewServer(e).URL,
		},
		env: []string{"JETJOB_WORKER_TOKEN=" + credential.Token, "JETJOB_XXL_JOB_ACCESS_TOKEN=" + e.token},
	}
	go e.callBack()
	return startAll(ctx, b.trial.folder, b.bridge)
}

func (b *bridgedSystem) SubmitMany(ctx context.Context, n int, at time.Time) error {
	return b.submitTo(ctx, n, at, func(i int) string { return jobName(i % bridgedJobs) })
}

// noopExecutor speaks as a Java executor does, and like it has one batch of callbacks on its way at a time.
type noopExecutor struct {
	admin, token string
	started      handler
	ended        chan int64
}

func (e *noopExecutor) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var run struct{ LogID int64 }
	if err := json.NewDecoder(r.Body).Decode(&run); err != nil {
		log.Fatal("bench: the executor cannot read a request: ", err)
	}
	answer := `{"code":200}`
	switch r.URL.Path {
	case "/run":
		e.started(0, time.Time{})
		e.ended <- run.LogID
	case "/log":
		answer = `{"code":200,"content":{"fromLineNum":1,"toLineNum":1,"logContent":"nothing to do\n"}}`
	}
	_, _ = io.WriteString(w, answer) // the bridge says so if this fails
}

func (e *noopExecutor) callBack() {
	for first := range e.ended {
		const result = `{"logId":%d,"handleCode":200}`
		body := fmt.Appendf(nil, "["+result, first)
		for range len(e.ended) {
			body = fmt.Appendf(body, ","+result, <-e.ended)
		}
		request, _ := http.NewRequest(http.MethodPost, e.admin+"/api/callback", bytes.NewReader(append(body, ']'))) // the address is valid
		request.Header.Set("Xxl-Job-Access-Token", e.token)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			log.Fatal("bench: a callback has failed: ", err)
		}
		_, _ = io.Copy(io.Discard, response.Body)
		response.Body.Close()
	}
}
