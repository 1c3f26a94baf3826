package xxljob

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

const (
	dialTimeout = 3 * time.Second
	callTimeout = 10 * time.Second // within worker.DefaultGrace, so that a stop can wait for a call
	// maxReplyBytes has room for a whole log, which is how Java executors send the rest of one.
	maxReplyBytes = job.MaxLogBytes + 16<<20
)

// newTransport uses no proxy, and a transport follows no redirect, so the token goes only to executors.
// It repeats a POST only if no byte of it was written.
func newTransport() *http.Transport {
	return &http.Transport{
		DialContext:         (&net.Dialer{Timeout: dialTimeout}).DialContext,
		TLSHandshakeTimeout: dialTimeout,
		MaxIdleConnsPerHost: MaxSlots,
		// Executors close idle connections too, and a run that crossed with that would be in doubt.
		IdleConnTimeout:    4 * time.Second,
		DisableCompression: true,
	}
}

// dialect is the library that an executor is built on.
type dialect int

const (
	java dialect = iota
	golang
	python
)

// client calls one executor.
type client struct {
	transport *http.Transport
	address   string
	header    http.Header
	// triggers says that the executor has /trigger in place of /run, as from 3.5.
	triggers atomic.Bool
}

// errUnsent marks a request of which the executor cannot have seen anything.
var errUnsent = errors.New("cannot connect")

// call fails if it is not known what the executor made of the request.
func (c *client) call(ctx context.Context, path string, request any) (*reply, error) {
	body, err := subjects.Marshal(request)
	if err != nil {
		return nil, err
	}
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, c.address+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	post.Header = c.header
	response, err := c.transport.RoundTrip(post)
	if err != nil && !connected.Load() {
		return nil, fmt.Errorf("%w: %w", errUnsent, err)
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplyBytes)); err != nil {
		return nil, err
	}
	return parseReply(response.StatusCode, body)
}

func parseReply(status int, body []byte) (*reply, error) {
	switch {
	case status > http.StatusInternalServerError:
		return nil, fmt.Errorf("HTTP status %d", status) // a proxy's, which may have passed the request on
	case status != http.StatusOK:
		return &reply{Code: status, Msg: fmt.Appendf(nil, `"HTTP status %d"`, status)}, nil
	case isList(body): // the Go executor's way to refuse
		refusal := &reply{}
		if list, _ := parseCallbacks(body); len(list) > 0 {
			refusal = list[0].reply()
		}
		return &reply{Code: codeFailure, Msg: refusal.Msg}, nil
	}
	var r reply
	if subjects.Unmarshal(body, &r) != nil || r.Code == 0 {
		return nil, errors.New("the answer is not that of an executor")
	}
	return &r, nil
}

// demand is call for a request that has no reason to be refused.
func (c *client) demand(ctx context.Context, path string, request any) (*reply, error) {
	r, err := c.call(ctx, path, request)
	if err == nil && r.Code != codeSuccess {
		return nil, fmt.Errorf("the executor refuses %s: %.200s", path, r.text())
	}
	return r, err
}

// beat asks whether the executor is there. None says what it is, but each has its own way to say nothing.
func (c *client) beat(ctx context.Context) (dialect, error) {
	switch r, err := c.demand(ctx, "/beat", struct{}{}); {
	case err != nil:
		return 0, err
	case string(r.Msg) == `""`:
		return golang, nil
	case string(r.Msg) == "null":
		return python, nil
	default:
		return java, nil
	}
}

// busy reports whether the executor is running or has queued any run of a job.
func (c *client) busy(ctx context.Context, jobID int32) (bool, error) {
	r, err := c.call(ctx, "/idleBeat", jobRequest{jobID})
	return err == nil && r.Code == codeFailure, err
}

// kill stops every run of a job.
func (c *client) kill(ctx context.Context, jobID int32) error {
	_, err := c.call(ctx, "/kill", jobRequest{jobID}) // Go refuses if there is none
	return err
}

// run is not safe to repeat. It tries the other path only when the executor has said that it lacks the first.
func (c *client) run(ctx context.Context, request *runRequest) (*reply, error) {
	path, other := "/run", "/trigger"
	triggers := c.triggers.Load()
	if triggers {
		path, other = other, path
	}
	r, err := c.call(ctx, path, request)
	if err != nil || r.Code == codeSuccess ||
		r.Code != http.StatusNotFound && !strings.Contains(r.text(), "uri-mapping("+path+") not found") {
		return r, err
	}
	c.triggers.Store(!triggers)
	return c.call(ctx, other, request)
}

func (c *client) log(ctx context.Context, request logRequest) (page logPage, err error) {
	r, err := c.demand(ctx, "/log", request)
	if err != nil {
		return page, err
	}
	for _, payload := range [][]byte{r.Data, r.Content} {
		if bytes.HasPrefix(payload, []byte("{")) {
			err = subjects.Unmarshal(payload, &page)
			break
		}
	}
	return page, err
}
