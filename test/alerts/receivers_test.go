// Package alerts_test runs real schedulers and workers against mock receivers on loopback.
package alerts_test

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/http"
	"net/http/httptest"
	"net/mail"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

const (
	urlToken = "token-in-the-url"
	password = "secret-of-the-channel"
	quick    = job.Duration(200 * time.Millisecond)
)

// inbox is what a receiver has taken.
type inbox[T any] struct {
	mu    sync.Mutex
	items []T
}

func (b *inbox[T]) add(item T) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.items = append(b.items, item)
}

func (b *inbox[T]) all() []T {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.items)
}

func (b *inbox[T]) await(t *testing.T, what string, matches func(T) bool) T {
	t.Helper()
	harness.Await(t, what, func() bool { return slices.ContainsFunc(b.all(), matches) })
	return b.all()[slices.IndexFunc(b.all(), matches)]
}

type webhook struct {
	inbox[api.Alert]
	url          string
	refuse, hang atomic.Bool
	calls        atomic.Int64
}

func newWebhook(t *testing.T) *webhook {
	h := &webhook{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		refuse, hang := h.refuse.Load(), h.hang.Load()
		h.calls.Add(1)
		var m api.AlertMessage
		switch {
		case hang:
			select {
			case <-r.Context().Done():
			case <-t.Context().Done():
			}
		case refuse:
			http.Error(w, "no route to "+r.URL.String(), http.StatusBadGateway)
		case assert.NoError(t, json.Unmarshal(body, &m)):
			for _, alert := range m.Alerts {
				h.add(alert)
			}
		}
	}))
	t.Cleanup(server.Close)
	h.url = server.URL + "/" + urlToken
	return h
}

func (h *webhook) serve(t *testing.T, s *harness.Scheduler, name string, wait job.Duration) *webhook {
	_, err := s.Client.SetChannel(t.Context(), api.ChannelSpec{
		ChannelSettings: api.ChannelSettings{Name: name, Kind: api.ChannelWebhook, Default: true, GroupWait: wait}, URL: h.url, Secret: password,
	})
	require.NoError(t, err)
	return h
}

func (h *webhook) awaitAlert(t *testing.T, event api.AlertEvent, rule api.Rule, name string) api.Alert {
	t.Helper()
	return h.await(t, string(event)+" "+string(rule)+" "+name, func(a api.Alert) bool { return a.Event == event && a.Rule == rule && a.Job == name })
}

type letter struct{ to, subject, contentType, text string }

// mailServer wants the password, and has no mailbox called nobody.
type mailServer struct {
	inbox[letter]
	address string
}

// newMailServer offers STARTTLS if it has a certificate, and then takes no password without it.
func newMailServer(t *testing.T, certificates ...tls.Certificate) *mailServer {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	m := &mailServer{address: listener.Addr().String()}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &mailSession{server: m}, nil }))
	if server.AllowInsecureAuth = len(certificates) == 0; !server.AllowInsecureAuth {
		server.TLSConfig = &tls.Config{Certificates: certificates}
	}
	go server.Serve(listener) //nolint:errcheck // it ends with Close
	t.Cleanup(func() { _ = server.Close() })
	return m
}

type mailSession struct {
	server   *mailServer
	signedIn bool
	to       string
}

func (*mailSession) AuthMechanisms() []string { return []string{sasl.Plain} }
func (*mailSession) Reset()                   {}
func (*mailSession) Logout() error            { return nil }

func (s *mailSession) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, _, given string) error {
		if s.signedIn = given == password; !s.signedIn {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (s *mailSession) Mail(string, *smtp.MailOptions) error {
	if !s.signedIn {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *mailSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	if s.to = to; strings.HasPrefix(to, "nobody@") {
		return errors.New("no such mailbox")
	}
	return nil
}

func (s *mailSession) Data(r io.Reader) error {
	message, err := mail.ReadMessage(r)
	if err != nil {
		return err
	}
	subject, wrongSubject := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	text, err := io.ReadAll(quotedprintable.NewReader(message.Body))
	s.server.add(letter{s.to, subject, message.Header.Get("Content-Type"), string(text)})
	return errors.Join(wrongSubject, err)
}
