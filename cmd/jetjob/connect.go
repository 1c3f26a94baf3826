package main

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"os"

	"github.com/jetjob/jetjob/cmd/internal/program"
	"github.com/jetjob/jetjob/scheduler/client"
)

func (g *grammar) connect(url, token string) (*client.Client, error) {
	config := client.Config{URL: url, Token: token}
	if g.CAFile != "" {
		pem, err := os.ReadFile(g.CAFile)
		if err != nil {
			return nil, fmt.Errorf("--ca-file: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--ca-file: %s has no certificate in PEM form", g.CAFile)
		}
	}
	return client.New(config)
}

const tokenVariable = "JETJOB_TOKEN"

var errNoToken = errors.New("you are not signed in, and have no API token")

// client leaves the saved login aside if there is a token, so that no token goes to the address of some earlier login.
func (g *grammar) client() (*client.Client, error) {
	token, err := program.Token(g.TokenFile, tokenVariable)
	if err != nil {
		return nil, err
	}
	if token == "" {
		saved, err := g.readLogins()
		if err != nil {
			return nil, err
		}
		g.URL = cmp.Or(g.URL, saved.Current)
		token, g.bySession = saved.session(cmp.Or(g.URL, client.DefaultURL)), true
	}
	g.URL = cmp.Or(g.URL, client.DefaultURL)
	if token == "" {
		return nil, errNoToken
	}
	c, err := g.connect(g.URL, token)
	if err != nil {
		return nil, fmt.Errorf("check JETJOB_URL and JETJOB_TOKEN: %w", err)
	}
	return c, nil
}
