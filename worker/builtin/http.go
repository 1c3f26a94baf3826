package builtin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

const (
	maxResponseBytes = job.MaxOutputBytes
	maxQuotedBytes   = 512 // of a response, in an error
	maxRedirects     = 10
	maxRetryAfter    = job.DefaultMaxRetryDelay
)

type caller struct {
	hosts     allowList
	transport *http.Transport
}

func newCaller(patterns []string) (*caller, error) {
	if len(patterns) == 0 {
		return nil, errors.New("HTTP calls are allowed, but no host is: name each with --allow-host")
	}
	hosts, err := parseAllowList(patterns)
	return &caller{hosts: hosts, transport: &http.Transport{
		Proxy:                  http.ProxyFromEnvironment,
		TLSHandshakeTimeout:    10 * time.Second,
		MaxResponseHeaderBytes: 1 << 20,
		// When a reused connection breaks, net/http sends a request that has an Idempotency-Key
		// again. Only the job's retry policy may do that.
		DisableKeepAlives: true,
	}}, err
}

func (c *caller) call(ctx context.Context, a *attempt) error {
	if a.Action.HTTP == nil {
		return errNoAction
	}
	request, err := a.request(ctx)
	if err != nil {
		return worker.Permanent(withoutURL(err))
	}
	if err := c.hosts.check(request.URL); err != nil {
		return err
	}
	client := http.Client{Transport: c.transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		return c.redirect(a, next, via)
	}}
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("%s: %w", summary(request), withoutURL(err))
	}
	defer response.Body.Close()
	return a.judge(response)
}

func (a *attempt) request(ctx context.Context) (*http.Request, error) {
	call := a.Action.HTTP
	method, body := call.Method, call.Body
	ownBody := body != "" || method == http.MethodGet || method == http.MethodHead
	if !ownBody {
		body = a.defaultBody()
	}
	if body != "" {
		method = cmp.Or(method, http.MethodPost)
	}
	request, err := http.NewRequestWithContext(ctx, method, call.URL, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "jetjob")
	request.Header.Set("Idempotency-Key", a.IdempotencyKey())
	if a.Traceparent != "" {
		request.Header.Set("Traceparent", a.Traceparent)
	}
	if ownBody && a.Item != nil {
		request.Header.Set(itemHeader, a.escapedItem())
	}
	if json.Valid([]byte(body)) {
		request.Header.Set("Content-Type", "application/json")
	}
	for name, value := range call.Headers {
		request.Header.Set(name, a.secrets.expand(value))
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	return request, nil
}

func (c *caller) redirect(a *attempt, next *http.Request, via []*http.Request) error {
	status := next.Response.StatusCode
	switch {
	case slices.Contains(a.Action.HTTP.Expect, status):
		return http.ErrUseLastResponse
	case len(via) > maxRedirects:
		return fmt.Errorf("more than %d redirects", maxRedirects)
	case next.Method != via[len(via)-1].Method && status != http.StatusSeeOther:
		// The GET would seem to succeed, with the work not done.
		return fmt.Errorf("a %d redirect would turn it into %s: put that address in the job, or expect %[1]d", status, summary(next))
	}
	if err := c.hosts.check(next.URL); err != nil {
		return fmt.Errorf("redirected, and %w", err)
	}
	next.Header.Del("Referer")
	// Once another origin has had a say in where the call goes, it goes on without credentials.
	if slices.ContainsFunc(via, func(earlier *http.Request) bool { return !sameOrigin(earlier.URL, next.URL) }) {
		next.Header.Del("Authorization")
		next.Header.Del("Cookie")
		for name, value := range a.Action.HTTP.Headers {
			if a.secrets.expand(value) != value {
				next.Header.Del(name)
			}
		}
	}
	return nil
}

// judge logs a response, keeps its body as the output if that fits, and gives the verdict.
func (a *attempt) judge(response *http.Response) error {
	answered := a.mask.text(summary(response.Request) + " answered " + response.Status)
	a.Log.Info(answered)
	// The bytes past the limit show whether it falls inside a secret.
	data, readErr := io.ReadAll(io.LimitReader(response.Body, int64(maxResponseBytes+a.mask.longest()+1)))
	body, _ := a.mask.prefix(string(data), min(len(data), maxResponseBytes))
	_, _ = io.WriteString(a.Stdout(), body)

	switch {
	case !expected(a.Action.HTTP, response.StatusCode):
		err := errors.New(strings.TrimSuffix(answered+": "+job.Cut(strings.TrimSpace(body), maxQuotedBytes), ": "))
		if seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32); seconds > 0 {
			return worker.RetryAfter(err, min(time.Duration(seconds)*time.Second, maxRetryAfter))
		}
		return err
	case readErr != nil:
		return fmt.Errorf("%s, and then broke off: %w", answered, readErr)
	case len(data) > maxResponseBytes:
		a.Log.Warn(fmt.Sprintf("the response is cut at %d KiB, and is not kept as the output", maxResponseBytes>>10))
	case len(data) > 0:
		if err := a.SetOutput(a.mask.output(data)); err != nil {
			a.Log.Warn("the response is not kept as the output", zap.Error(err))
		}
	}
	return nil
}

func expected(call *job.HTTPCall, status int) bool {
	if len(call.Expect) == 0 {
		return status/100 == 2
	}
	return slices.Contains(call.Expect, status)
}

// summary leaves out the URL's user and query, where tokens are often put.
func summary(r *http.Request) string {
	return r.Method + " " + r.URL.Scheme + "://" + r.URL.Host + r.URL.EscapedPath()
}

func withoutURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}
