package main

import (
	"crypto/x509"
	"fmt"
	"os"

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
