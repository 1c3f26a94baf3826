package xxljob_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
)

type object = map[string]any

// The executors that mocks can play.
const (
	java22 = "java-2.2"
	java24 = "java-2.4"
	java34 = "java-3.4"
	java35 = "java-3.5"
	golang = "go"
	python = "python"
)

var dialects = []string{java22, java24, java34, java35, golang, python}

// sent is a run as an executor gets it.
type sent struct {
	JobID, ExecutorTimeout, BroadcastIndex, BroadcastTotal int32
	LogID, LogDateTime, GlueUpdatetime                     int64
	ExecutorHandler, ExecutorParams, GlueType, GlueSource  string
}

type mockRun struct {
	sent
	lines []string
	ended bool
}

// mock answers as an executor does on the wire. A run's parameter says what it does: "fail", "wait"
// until it is ended, "hang up" on the request and wait, or anything else, which is its result.
type mock struct {
	*rig
	*httptest.Server
	dialect string
	calls   sync.WaitGroup

	mu       sync.Mutex
	admin    string
	runs     []*mockRun
	requests int
	kills    int
	overlaps int // runs that came while another of their job, or for Go their handler, was running
}

func (r *rig) newMock(dialect string, admin *bridge) *mock {
	m := &mock{rig: r, dialect: dialect, admin: admin.url}
	m.Server = httptest.NewServer(m)
	r.Cleanup(func() {
		m.Close()
		m.calls.Wait()
	})
	return m
}

// startMock returns once the executor is a ready worker.
func (r *rig) startMock(dialect string, admin *bridge) *mock {
	m := r.newMock(dialect, admin)
	m.announce("registry")
	r.awaitWorker(m.URL, "ready")
	return m
}

func (m *mock) isJava() bool { return strings.HasPrefix(m.dialect, "java") }

func (m *mock) locked(do func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	do()
}

func (m *mock) moveTo(b *bridge) { m.locked(func() { m.admin = b.url }) }

// tell calls the admin, and reports whether it answered as every executor needs.
func (m *mock) tell(ctx context.Context, path string, body any) bool {
	var url string
	m.locked(func() { url = m.admin + "/xxl-job-admin/api/" + path })
	header := http.Header{"XXL-JOB-ACCESS-TOKEN": {accessToken}}
	if m.dialect == java35 {
		header["XXL-JOB-APPNAME"], url = []string{appName}, strings.Replace(url, "/xxl-job-admin", "", 1)
	}
	data, _ := json.Marshal(body)
	answer, err := post(ctx, url, header, string(data))
	return err == nil && answer == `{"code":200,"msg":null,"content":null,"data":null}`
}

func post(ctx context.Context, url string, header http.Header, body string) (string, error) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	request.Header, request.Close = header, true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if kind := response.Header.Get("Content-Type"); err == nil && (response.StatusCode != http.StatusOK || kind != "application/json") {
		err = fmt.Errorf("status %d, type %s", response.StatusCode, kind)
	}
	return string(answer), err
}

func (m *mock) announce(path string) {
	address := m.URL
	if m.isJava() {
		address += "/"
	}
	assert.True(m, m.tell(m.Context(), path, object{"registryGroup": "EXECUTOR", "registryKey": appName, "registryValue": address}))
}

func (m *mock) callback(run *mockRun, code int, message any) any {
	result := object{"logId": run.LogID, "logDateTim": run.LogDateTime}
	if m.dialect != java22 {
		result["handleCode"], result["handleMsg"] = code, message
	}
	if m.dialect == java22 || !m.isJava() {
		result["executeResult"] = object{"code": code, "msg": message}
	}
	if m.dialect == java35 {
		return object{"callbackList": []object{result}}
	}
	return []object{result}
}

// end is called with the lock held. Only Java repeats a callback.
func (m *mock) end(run *mockRun, code int, message any) {
	run.ended, run.lines = true, append(run.lines, "last line")
	m.calls.Go(func() {
		for !m.tell(m.Context(), "callback", m.callback(run, code, message)) && m.isJava() && m.Context().Err() == nil {
			time.Sleep(20 * time.Millisecond)
		}
	})
}

func (m *mock) finish(run *mockRun, message any) { m.locked(func() { m.end(run, 200, message) }) }

// awaitRun returns the nth run that the executor got, from 1.
func (m *mock) awaitRun(n int) (run *mockRun) {
	m.Helper()
	m.await(fmt.Sprint("run ", n), func() bool { return m.count() >= n })
	m.locked(func() { run = m.runs[n-1] })
	return run
}

func (m *mock) count() (n int) {
	m.locked(func() { n = len(m.runs) })
	return n
}

func (m *mock) running(jobID int32) []*mockRun {
	return slices.DeleteFunc(slices.Clone(m.runs), func(run *mockRun) bool { return run.ended || run.JobID != jobID })
}

func (m *mock) ok() object {
	switch m.dialect {
	case java34, java35:
		return object{"code": 200, "msg": "Success"}
	case golang:
		return object{"code": 200, "msg": ""}
	case python:
		return object{"code": 200, "msg": nil}
	default:
		return object{"code": 200}
	}
}

func refusal(message string) object { return object{"code": 500, "msg": message} }

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // a bridge that stops may break a request off
	}
	var request struct {
		sent
		LogDateTim  int64
		FromLineNum int
	}
	assert.NoError(m, json.Unmarshal(body, &request))
	assert.False(m, bytes.Contains(body, []byte(":null")), "%s", body)
	assert.Equal(m, []string{accessToken, appName}, []string{r.Header.Get("Xxl-Job-Access-Token"), r.Header.Get("Xxl-Job-Appname")})

	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests++
	var answer any = m.ok()
	switch path := r.URL.Path; {
	case path == "/beat":
	case path == "/idleBeat":
		if len(m.running(request.JobID)) > 0 {
			answer = refusal("busy")
		}
	case path == "/kill":
		m.kill(request.JobID)
	case path == "/log":
		assert.Equal(m, request.LogDateTime, request.LogDateTim)
		answer = m.log(request.sent, request.FromLineNum)
	case path == "/run" && m.dialect != java35, path == "/trigger" && m.dialect == java35:
		answer = m.run(request.sent)
	case m.isJava():
		answer = refusal("invalid request, uri-mapping(" + path + ") not found.")
	default:
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/html")
	_ = json.NewEncoder(w).Encode(answer)
}

func (m *mock) run(request sent) any {
	run := &mockRun{sent: request, lines: []string{"first line"}}
	if request.ExecutorHandler == "absent" && m.dialect == golang {
		return m.callback(run, 500, "no such handler")
	} else if request.ExecutorHandler == "absent" {
		return refusal("no such handler")
	}
	if slices.ContainsFunc(m.runs, func(other *mockRun) bool {
		return !other.ended && (other.JobID == run.JobID || m.dialect == golang && other.ExecutorHandler == run.ExecutorHandler)
	}) {
		m.overlaps++
	}
	m.runs = append(m.runs, run)
	switch request.ExecutorParams {
	case "wait":
	case "hang up":
		panic(http.ErrAbortHandler)
	case "fail":
		m.end(run, 500, "it broke")
	default:
		m.end(run, 200, request.ExecutorParams)
	}
	return m.ok()
}

func (m *mock) kill(jobID int32) {
	m.kills++
	for _, run := range m.running(jobID) {
		if m.dialect == golang {
			m.end(run, 200, "context canceled")
		} else {
			m.end(run, 500, "killed")
		}
	}
}

func (m *mock) log(request sent, from int) object {
	page := object{"fromLineNum": from, "toLineNum": 0, "logContent": "no such log", "isEnd": true}
	at := slices.IndexFunc(m.runs, func(run *mockRun) bool { return run.LogID == request.LogID && run.LogDateTime == request.LogDateTime })
	switch {
	case at >= 0:
		lines := m.runs[at].lines
		to := len(lines)
		if m.dialect == python {
			to = min(to, from+1) // it has pages
		}
		page["logContent"], page["toLineNum"] = strings.Join(lines[min(from-1, to):to], "\n"), to
		page["isEnd"] = !m.isJava() && to == len(lines)
		if from > to && (m.dialect == java34 || m.dialect == java35) {
			page["toLineNum"] = 0
		}
	case m.dialect == python:
		page["toLineNum"], page["isEnd"] = from, false
	}
	answer := m.ok()
	if m.dialect == java34 || m.dialect == java35 {
		answer["data"] = page
	} else {
		answer["content"] = page
	}
	return answer
}
