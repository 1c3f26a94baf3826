package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/cenkalti/backoff/v5"
	"go.opentelemetry.io/otel/propagation"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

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
		return refusal(ctx, r, response)
	}
	return read(response)
}

// neverSent reports whether a request failed before there was a connection to write it to.
func neverSent(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return ok && (op.Op == "dial" || op.Op == "proxyconnect") || untrusted || errors.Is(err, http.ErrSchemeMismatch)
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
func refusal(ctx context.Context, r request, response *http.Response) error {
	var problem api.Problem
	body, err := io.ReadAll(io.LimitReader(response.Body, 64<<10))
	if err == nil && subjects.Unmarshal(body, &problem) == nil && problem.Code != "" {
		return problem.Err()
	}
	switch response.StatusCode {
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		// The proxy may have passed the request on, and lost the answer.
		return broken(ctx, r, response.Request.URL, fmt.Errorf("a proxy answered %s", response.Status))
	default:
		return fmt.Errorf("%s answered %s, and not as a jetjob scheduler does: check the URL", response.Request.URL.Host, response.Status)
	}
}

// unreadable describes a successful answer that does not decode.
func unreadable(response *http.Response, err error) error {
	return fmt.Errorf("%s did not answer as a jetjob scheduler does: %w", response.Request.URL.Host, err)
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
