package program

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"
)

// TLSFlags is embedded in the grammar of a command that listens.
type TLSFlags struct {
	TLSCert        string `name:"tls-cert" group:"TLS" placeholder:"FILE" help:"Require TLS, with this certificate chain. It is read again when it changes."`
	TLSKey         string `name:"tls-key" group:"TLS" placeholder:"FILE" help:"Its private key."`
	AllowPlaintext bool   `group:"TLS" help:"Listen beyond loopback without TLS."`
}

// Listener is an address to listen on, and the flag that gave it.
type Listener struct{ Flag, Address string }

// ServerTLS is nil without a certificate. Then it refuses listeners beyond loopback, unless they are allowed.
func (f *TLSFlags) ServerTLS(log *zap.Logger, listeners ...Listener) (*tls.Config, error) {
	switch {
	case (f.TLSCert == "") != (f.TLSKey == ""):
		return nil, errors.New("pass --tls-cert and --tls-key together")
	case f.TLSCert != "":
		return f.reloading(log)
	}
	for _, l := range listeners {
		// An address that cannot be split fails when it is listened on.
		host, _, err := net.SplitHostPort(l.Address)
		if err == nil && !f.AllowPlaintext && host != "localhost" && !net.ParseIP(host).IsLoopback() {
			return nil, fmt.Errorf("%s %s is beyond loopback, where credentials would travel in the clear: "+
				"pass --tls-cert and --tls-key, or --allow-plaintext if something else protects that network", l.Flag, l.Address)
		}
	}
	return nil, nil
}

// reloading reads the files at most once a second, and keeps the last good pair while they are being replaced.
func (f *TLSFlags) reloading(log *zap.Logger) (*tls.Config, error) {
	first, err := tls.LoadX509KeyPair(f.TLSCert, f.TLSKey)
	if err != nil {
		return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	var current atomic.Pointer[tls.Certificate]
	current.Store(&first)
	reading, warning := rate.Sometimes{Interval: time.Second}, rate.Sometimes{Interval: time.Minute}
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		reading.Do(func() {
			if next, err := tls.LoadX509KeyPair(f.TLSCert, f.TLSKey); err == nil {
				current.Store(&next)
			} else {
				warning.Do(func() { log.Warn("cannot read the certificate again, and goes on with the last", zap.Error(err)) })
			}
		})
		return current.Load(), nil
	}}, nil
}
