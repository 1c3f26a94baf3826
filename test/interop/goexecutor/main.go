// Command goexecutor is an application on xxl-job-executor-go. Its arguments are the admin's URL,
// the app, the token and a port.
package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	xxl "github.com/xxl-job/xxl-job-executor-go"
)

func main() {
	admin, app, token, port := os.Args[1], os.Args[2], os.Args[3], os.Args[4]
	// The library's own Run listens on every address.
	listener, err := net.Listen("tcp", "127.0.0.1:"+port)
	if err != nil {
		log.Fatal(err)
	}
	executor := xxl.NewExecutor(xxl.ServerAddr(admin), xxl.RegistryKey(app), xxl.AccessToken(token), xxl.ExecutorIp("127.0.0.1"), xxl.ExecutorPort(port))
	executor.Init()
	executor.RegTask("work", work)
	executor.LogHandler(readLog)
	http.HandleFunc("/run", executor.RunTask)
	http.HandleFunc("/kill", executor.KillTask)
	http.HandleFunc("/log", executor.TaskLog)
	http.HandleFunc("/beat", executor.Beat)
	http.HandleFunc("/idleBeat", executor.IdleBeat)
	log.Fatal(http.Serve(listener, nil))
}

func work(ctx context.Context, run *xxl.RunReq) string {
	param, logFile := run.ExecutorParams, fmt.Sprint(run.LogID, ".log")
	what := fmt.Sprintf("job %d shard %d/%d %s", run.JobID, run.BroadcastIndex, run.BroadcastTotal, param)
	addLine("starts", param)
	addLine(logFile, "began "+what)
	if param == "fail" {
		panic("it broke") // the only failure that the library knows
	}
	for strings.HasPrefix(param, "wait") && ctx.Err() == nil {
		if _, err := os.Stat(param); err == nil {
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	addLine(logFile, "ended "+what)
	return what
}

func addLine(name, line string) {
	file, err := os.OpenFile(name, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	fmt.Fprintln(file, line)
}

func readLog(request *xxl.LogReq) *xxl.LogRes {
	text, _ := os.ReadFile(fmt.Sprint(request.LogID, ".log")) // there is none before the run starts
	lines := strings.SplitAfter(string(text), "\n")
	return &xxl.LogRes{Code: xxl.SuccessCode, Content: xxl.LogResContent{
		FromLineNum: request.FromLineNum, ToLineNum: len(lines) - 1, IsEnd: true,
		LogContent: strings.Join(lines[min(request.FromLineNum-1, len(lines)):], ""),
	}}
}
