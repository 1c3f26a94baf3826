package xxljob

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

const (
	tokenHeader = "Xxl-Job-Access-Token"
	appHeader   = "Xxl-Job-Appname"
	jsonType    = "application/json;charset=UTF-8"

	codeSuccess = 200
	codeFailure = 500
	codeTimeout = 502
)

// reply is the answer to every call, in either direction. Its payload is content before 3.3, and data since.
type reply struct {
	Code    int             `json:"code"`
	Msg     json.RawMessage `json:"msg"`
	Content json.RawMessage `json:"content"`
	Data    json.RawMessage `json:"data"`
}

func (r *reply) text() string { return job.Cut(job.Bare(r.Msg), job.MaxErrorBytes) }

type registration struct {
	Group   string `json:"registryGroup"`
	App     string `json:"registryKey"`
	Address string `json:"registryValue"`
}

type runRequest struct {
	JobID       int32  `json:"jobId"`
	LogID       int64  `json:"logId"`
	LogTime     int64  `json:"logDateTime"`
	Handler     string `json:"executorHandler"`
	Params      string `json:"executorParams"`
	Block       string `json:"executorBlockStrategy"`
	Timeout     int32  `json:"executorTimeout"`
	GlueType    string `json:"glueType"`
	GlueSource  string `json:"glueSource"`
	GlueVersion int64  `json:"glueUpdatetime"`
	ShardIndex  int    `json:"broadcastIndex"`
	ShardTotal  int    `json:"broadcastTotal"`
}

type jobRequest struct {
	JobID int32 `json:"jobId"`
}

type logRequest struct {
	LogID       int64 `json:"logId"`
	LogTime     int64 `json:"logDateTim"`
	LogTimeIn35 int64 `json:"logDateTime"`
	From        int   `json:"fromLineNum"`
}

type logPage struct {
	To   int    `json:"toLineNum"`
	Text string `json:"logContent"`
	End  bool   `json:"isEnd"`
}

// callback is an executor's word on how a run ended. Its message may be any JSON value.
type callback struct {
	LogID int64           `json:"logId"`
	Code  int             `json:"handleCode"`
	Msg   json.RawMessage `json:"handleMsg"`
	In22  *reply          `json:"executeResult"`
}

// parseCallbacks reads a list, or from 3.5 an object that holds one.
func parseCallbacks(body []byte) ([]callback, error) {
	var wrapped struct {
		List []callback `json:"callbackList"`
	}
	var err error
	if isList(body) {
		err = subjects.Unmarshal(body, &wrapped.List)
	} else if err = subjects.Unmarshal(body, &wrapped); err == nil && wrapped.List == nil {
		err = errors.New("it has no callbackList")
	}
	return wrapped.List, err
}

func isList(body []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) }

func (c *callback) reply() *reply {
	if c.Code == 0 && c.In22 != nil {
		return c.In22
	}
	return &reply{Code: c.Code, Msg: c.Msg}
}

// outcome makes the message of a success the output, and that of a failure the error.
func (c *callback) outcome() worker.Outcome {
	outcome, r := worker.Outcome{Attempt: c.LogID}, c.reply()
	if c.Code != 0 && c.In22 != nil {
		outcome.EndedAt = time.Now() // only Go and Python send both forms, and they keep nothing for later
	}
	switch text := r.text(); {
	case r.Code == codeTimeout:
		outcome.Verdict = worker.ErrTimeout
	case r.Code != codeSuccess:
		outcome.Verdict = errors.New(cmp.Or(text, fmt.Sprintf("the executor reports code %d", r.Code)))
	case text == "":
	case r.Msg[0] == '"' || len(r.Msg) > job.MaxErrorBytes:
		outcome.Output = text
	default:
		outcome.Output = r.Msg
	}
	return outcome
}
