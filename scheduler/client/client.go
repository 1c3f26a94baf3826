// Package client is the Go client of a jetjob scheduler's HTTP API.
//
// A refusal matches one of job.ErrInvalid, job.ErrNotFound, job.ErrConflict, job.ErrFull,
// [ErrUnauthorized] and [ErrForbidden] under errors.Is. Where they apply, errors.As finds a *job.FieldError and a
// *job.ItemError in it. When no scheduler can answer, the error matches job.ErrUnavailable.
package client

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/jetjob/jetjob/scheduler/api"
)

// DefaultURL is where a scheduler listens unless it is told otherwise.
const DefaultURL = "http://127.0.0.1:8080"

var (
	// ErrUnauthorized means that the token is missing or wrong.
	ErrUnauthorized = api.ErrUnauthorized
	// ErrForbidden means that the token lacks the role.
	ErrForbidden = api.ErrForbidden
	// ErrUnanswered comes with job.ErrUnavailable when a change was sent and its answer was lost.
	// The client does not send it again. A trigger that has a key is safe to repeat.
	ErrUnanswered = errors.New("the request may have taken effect")
)

// Config says how to reach the schedulers.
type Config struct {
	// URL is a scheduler's address, or several with commas between. The client stays with one
	// until it cannot be reached. The default is DefaultURL.
	URL   string
	Token string
	// RootCAs are the authorities to trust in place of the system's. An HTTPClient brings its own.
	RootCAs *x509.CertPool
	// HTTPClient is optional. Bound calls with their contexts: its Timeout would cut long polls short.
	HTTPClient *http.Client
}

// Client calls the API. It is safe for concurrent use.
type Client struct {
	addresses     []*url.URL
	current       atomic.Int64 // the index of the address that answered last
	authorization string
	http          *http.Client
}

// New checks the configuration. It does not connect.
func New(config Config) (*Client, error) {
	token := strings.TrimSpace(config.Token)
	if strings.ContainsFunc(token, unicode.IsControl) {
		return nil, errors.New("the token has a line break or another control character in it")
	}
	c := &Client{authorization: "Bearer " + token, http: config.HTTPClient}
	if c.http == nil {
		c.http = newHTTPClient(config.RootCAs)
	}
	if config.URL == "" {
		config.URL = DefaultURL
	}
	for i, text := range strings.Split(config.URL, ",") {
		address, err := url.Parse(strings.TrimRight(strings.TrimSpace(text), "/"))
		if err != nil || address.Host == "" || address.RawQuery != "" || address.Fragment != "" ||
			(address.Scheme != "http" && address.Scheme != "https") {
			// The text is not repeated, because it may hold a password.
			return nil, fmt.Errorf("address %d of the scheduler is not an HTTP URL: write it like %s", i+1, DefaultURL)
		}
		c.addresses = append(c.addresses, address)
	}
	return c, nil
}

func newHTTPClient(roots *x509.CertPool) *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: 5 * time.Second}).DialContext,
			TLSClientConfig:     &tls.Config{RootCAs: roots},
			TLSHandshakeTimeout: 10 * time.Second,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 128,
			IdleConnTimeout:     30 * time.Second,
		},
		// Following a redirect would turn a change into a GET, which would then seem to succeed.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Close closes the connections that are idle.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Status says how the scheduler stands. It answers even when there is no leader.
func (c *Client) Status(ctx context.Context) (api.Status, error) {
	return call[api.Status](ctx, c, get(nil, "status"))
}
