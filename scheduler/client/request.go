package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"go.opentelemetry.io/otel/propagation"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

type request struct {
	method string
	path   []string
	query  query
	body   any
	// repeatable says that sending it twice has the effect of sending it once.
	repeatable bool
}

func get(q query, path ...string) request {
	return request{method: http.MethodGet, path: path, query: q, repeatable: true}
}

func post(body any, path ...string) request {
	return request{method: http.MethodPost, path: path, body: body}
}

func put(body any, path ...string) request {
	return request{method: http.MethodPut, path: path, body: body}
}

// query holds a request's parameters. Empty ones are not sent.
type query map[string]string

func number[N int | int64](n N) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(int64(n), 10)
}

func instant(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}

// encode gives what follows the address in the URL, and the body.
func (r request) encode() (target string, body []byte, err error) {
	segments := []string{api.Prefix}
	for _, segment := range r.path {
		if segment == "" {
			return "", nil, job.Refuse(job.ErrInvalid, "a name or an id is empty")
		}
		// Dots are escaped, so that a name cannot climb the path.
		segments = append(segments, strings.ReplaceAll(url.PathEscape(segment), ".", "%2E"))
	}
	values := url.Values{}
	for name, value := range r.query {
		if value != "" {
			values.Set(name, value)
		}
	}
	target = strings.TrimSuffix(strings.Join(segments, "/")+"?"+values.Encode(), "?")
	if r.body == nil {
		return target, nil, nil
	}
	if body, err = subjects.Marshal(r.body); err != nil {
		return "", nil, job.Refuse(job.ErrInvalid, "the request cannot be written as JSON: %v", err)
	}
	if len(body) > job.MaxRequestBytes {
		return "", nil, api.ErrTooLarge
	}
	return target, body, nil
}

// call sends a request and decodes its answer.
func call[T any](ctx context.Context, c *Client, r request) (T, error) {
	var answer T
	err := c.send(ctx, r, func(response *http.Response) error {
		if response.StatusCode == http.StatusNoContent {
			return nil
		}
		var body bytes.Buffer
		body.Grow(int(min(max(response.ContentLength, 0), job.MaxRequestBytes)) + bytes.MinRead)
		if _, err := body.ReadFrom(response.Body); err != nil {
			return broken(ctx, r, response.Request.URL, err)
		}
		if err := subjects.Unmarshal(body.Bytes(), &answer); err != nil {
			return fmt.Errorf("%s did not answer as a jetjob scheduler does: %w", response.Request.URL.Host, err)
		}
		return nil
	})
	return answer, err
}

// items is call for a list that has one page.
func items[T any](ctx context.Context, c *Client, r request) ([]T, error) {
	list, err := call[api.List[T]](ctx, c, r)
	return list.Items, err
}

// pages walks a list, up to limit items if that is not zero. An error ends it.
func pages[T any](ctx context.Context, c *Client, limit int, first func() request) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		r := first()
		for seen := 0; limit == 0 || seen < limit; {
			r.query["limit"] = number(api.MaxPageSize)
			if limit != 0 {
				r.query["limit"] = number(min(limit-seen, api.MaxPageSize))
			}
			page, err := call[api.List[T]](ctx, c, r)
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if page.Next == "" {
				return
			}
			seen += len(page.Items)
			r.query["cursor"] = page.Next
		}
	}
}

// Collect gathers what an iterator of this package yields, or returns its error.
func Collect[T any](all iter.Seq2[T, error]) ([]T, error) {
	list := []T{}
	for item, err := range all {
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	return list, nil
}

// send gives a successful response to read. It tries each address at most once, and goes on to
// the next only if that cannot make a change happen twice.
func (c *Client) send(ctx context.Context, r request, read func(*http.Response) error) error {
	target, body, err := r.encode()
	if err != nil {
		return err
	}
	var failures []error
	first := c.current.Load()
	for i := range int64(len(c.addresses)) {
		at := (first + i) % int64(len(c.addresses))
		err := c.sendTo(ctx, c.addresses[at].String()+target, r, body, read)
		if !errors.Is(err, job.ErrUnavailable) {
			return err
		}
		c.current.CompareAndSwap(at, (at+1)%int64(len(c.addresses)))
		if !r.repeatable && !neverSent(err) {
			return err
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func (c *Client) sendTo(ctx context.Context, address string, r request, body []byte, read func(*http.Response) error) error {
	out, err := http.NewRequestWithContext(ctx, r.method, address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	out.Header.Set("Authorization", c.authorization)
	propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(out.Header))
	if body != nil {
		out.Header.Set("Content-Type", "application/json")
	}
	response, err := c.http.Do(out)
	if err != nil {
		return broken(ctx, r, out.URL, errors.Unwrap(err)) // without the whole URL
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return refusal(response)
	}
	return read(response)
}

// neverSent reports whether a request failed before there was a connection.
func neverSent(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && (op.Op == "dial" || op.Op == "proxyconnect")
}

// broken describes a failure of the connection.
func broken(ctx context.Context, r request, to *url.URL, cause error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case r.repeatable || neverSent(cause):
		return fmt.Errorf("the scheduler at %s is %w: %w", to.Host, job.ErrUnavailable, cause)
	default:
		return fmt.Errorf("the scheduler at %s became %w, and %w: %w", to.Host, job.ErrUnavailable, ErrUnanswered, cause)
	}
}

// refusal reads an error, which may come from a proxy rather than a scheduler.
func refusal(response *http.Response) error {
	var problem api.Problem
	body, err := io.ReadAll(io.LimitReader(response.Body, 64<<10))
	if err == nil && subjects.Unmarshal(body, &problem) == nil && problem.Code != "" {
		return problem.Err()
	}
	host := response.Request.URL.Host
	switch response.StatusCode {
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return job.Refuse(job.ErrUnavailable, "%s answered %s", host, response.Status)
	default:
		return fmt.Errorf("%s answered %s, and not as a jetjob scheduler does: check the URL", host, response.Status)
	}
}

// persist repeats a read for as long as no scheduler is available.
func persist[T any](ctx context.Context, read func() (T, error)) (T, error) {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 50*time.Millisecond, time.Second
	return backoff.Retry(ctx, func() (T, error) {
		answer, err := read()
		if err != nil && !errors.Is(err, job.ErrUnavailable) {
			err = backoff.Permanent(err)
		}
		return answer, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
}
