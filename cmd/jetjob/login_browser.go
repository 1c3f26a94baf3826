package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/oauth2"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
)

// signInByBrowser waits on loopback for the browser to bring a code, which only this process can redeem.
func signInByBrowser(ctx context.Context, c *client.Client, p *printer, start string) (api.Session, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return api.Session{}, err
	}
	verifier := oauth2.GenerateVerifier()
	challenge, brought := oauth2.S256ChallengeFromVerifier(verifier), make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("challenge") != challenge {
			http.NotFound(w, r)
			return
		}
		const farewell = "You can close this page and go back to the terminal.\n"
		w.Header().Set("Content-Length", number(len(farewell)))
		fmt.Fprint(w, farewell)
		_ = http.NewResponseController(w).Flush() // the server is about to close
		select {
		case brought <- r.URL.Query():
		default:
		}
	})}
	defer server.Close()
	go func() { _ = server.Serve(listener) }()
	p.note("Open this in a browser on this machine:")
	p.note("  %s?port=%d&challenge=%s", start, listener.Addr().(*net.TCPAddr).Port, challenge)
	select {
	case <-ctx.Done():
		return api.Session{}, ctx.Err()
	case <-time.After(10 * time.Minute):
		return api.Session{}, errors.New("no browser came back within ten minutes")
	case answer := <-brought:
		if answer.Has("error") {
			return api.Session{}, errors.New(answer.Get("error"))
		}
		return c.RedeemSSO(ctx, api.SSOCode{Code: answer.Get("code"), Verifier: verifier})
	}
}
