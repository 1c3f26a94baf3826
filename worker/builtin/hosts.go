package builtin

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// allowList holds the hosts that HTTP calls may reach.
type allowList []hostPattern

type hostPattern struct {
	host string // a name or an address, *.DOMAIN, or *
	port string // empty for any
}

var hostSyntax = regexp.MustCompile(`^(\*|(\*\.)?[\w-]+(\.[\w-]+)*|\[[0-9a-f:.]+\])(?::(\d{1,5}))?$`)

func parseAllowList(patterns []string) (allowList, error) {
	var list allowList
	for _, pattern := range patterns {
		parts := hostSyntax.FindStringSubmatch(strings.ToLower(strings.TrimSpace(pattern)))
		if parts == nil {
			return nil, fmt.Errorf("%q is not a host: write it like api.example.com, *.example.com, 10.0.0.5:8080 or [::1], with no scheme or path", pattern)
		}
		list = append(list, hostPattern{host: strings.Trim(parts[1], "[]"), port: parts[4]})
	}
	return list, nil
}

func (l allowList) check(target *url.URL) error {
	host, port := endpoint(target)
	if slices.ContainsFunc(l, func(p hostPattern) bool { return p.matches(host, port) }) {
		return nil
	}
	return fmt.Errorf("this worker may not call %s: start it with --allow-host %[1]s", net.JoinHostPort(host, port))
}

func (p hostPattern) matches(host, port string) bool {
	suffix, wild := strings.CutPrefix(p.host, "*")
	return (host == p.host || wild && strings.HasSuffix(host, suffix)) && (p.port == "" || p.port == port)
}

func endpoint(u *url.URL) (host, port string) {
	usual := "80"
	if u.Scheme == "https" {
		usual = "443"
	}
	return strings.TrimSuffix(strings.ToLower(u.Hostname()), "."), cmp.Or(u.Port(), usual)
}

func sameOrigin(a, b *url.URL) bool {
	hostA, portA := endpoint(a)
	hostB, portB := endpoint(b)
	return a.Scheme == b.Scheme && hostA == hostB && portA == portB
}
