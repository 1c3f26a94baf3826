package client

import (
	"bytes"
	"context"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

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
			return unreadable(response, err)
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

// remove deletes what is at a path.
func remove(ctx context.Context, c *Client, path ...string) error {
	_, err := call[struct{}](ctx, c, request{method: http.MethodDelete, path: path})
	return err
}

// pages walks a list, up to limit items if that is above zero. An error ends it.
func pages[T any](ctx context.Context, c *Client, limit int, first func() request) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		r := first()
		for seen := 0; limit <= 0 || seen < limit; {
			r.query["limit"] = number(api.MaxPageSize)
			if limit > 0 {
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
