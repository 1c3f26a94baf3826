package scheduler

import (
	"cmp"
	"crypto/tls"
	"net"
	"os"
	"slices"
	"strings"
)

// secure adds TLS to the API's listener, if there is to be any, and says where to reach it.
func (c *Config) secure(listener net.Listener) (_ net.Listener, url string) {
	if c.TLS == nil {
		return listener, "http://" + listener.Addr().String()
	}
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	return tls.NewListener(listener, c.TLS), "https://" + net.JoinHostPort(cmp.Or(c.certifiedHost(c.HTTP), host), port)
}

// certifiedHost is a name for an address under which clients will accept the certificate, if it can tell one.
func (c *Config) certifiedHost(address string) string {
	if c.TLS == nil || c.TLS.GetCertificate == nil {
		return ""
	}
	certificate, err := c.TLS.GetCertificate(&tls.ClientHelloInfo{})
	if err != nil || certificate == nil || certificate.Leaf == nil {
		return ""
	}
	host, _, _ := net.SplitHostPort(address)
	machine, _ := os.Hostname()
	for _, name := range slices.Concat([]string{host, machine}, certificate.Leaf.DNSNames) {
		if !strings.Contains(name, "*") && certificate.Leaf.VerifyHostname(name) == nil {
			return name
		}
	}
	return ""
}
