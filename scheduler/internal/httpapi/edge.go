package httpapi

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
)

const (
	// strangerTimeout is how long a body may take before its sender is known.
	strangerTimeout = 10 * time.Second
	// exchangeTimeout covers the slowest body, the longest poll and the answer. Streams set their own, write by write.
	exchangeTimeout = bodyTimeout + api.MaxWait + time.Minute
)

// edge does what every request needs before it is routed. It takes paths with the public URL's
// prefix and without, so a proxy may strip that or not.
func edge(prefix string, next http.Handler) http.Handler {
	stripped := http.StripPrefix(prefix, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		control, now := http.NewResponseController(w), time.Now()
		_ = control.SetWriteDeadline(now.Add(exchangeTimeout)) // only a recorder has no deadlines
		if r.ContentLength != 0 {
			_ = control.SetReadDeadline(now.Add(strangerTimeout))
		}
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Frame-Options", "DENY")
		w.Header().Set("Referrer-Policy", "same-origin")
		switch {
		case prefix != "" && r.URL.Path == prefix:
			http.Redirect(w, r, prefix+"/", http.StatusFound)
		case strings.HasPrefix(r.URL.Path, prefix+"/"):
			stripped.ServeHTTP(w, r)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// ClientAddress is the peer's, or, if that is a trusted proxy, the last in X-Forwarded-For that is
// not one. Whatever stands before that, the client wrote itself.
func ClientAddress(r *http.Request, trusted []netip.Prefix) netip.Addr {
	address := parseAddress(r.RemoteAddr)
	hops := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	for slices.ContainsFunc(trusted, func(network netip.Prefix) bool { return network.Contains(address) }) {
		comma := strings.LastIndexByte(hops, ',')
		earlier := parseAddress(strings.TrimSpace(hops[comma+1:]))
		if !earlier.IsValid() {
			break
		}
		address, hops = earlier, hops[:max(comma, 0)]
	}
	return address
}

// parseAddress allows a port, and gives the zero address for what is none.
func parseAddress(text string) netip.Addr {
	withPort, err := netip.ParseAddrPort(text)
	address := withPort.Addr()
	if err != nil {
		address, _ = netip.ParseAddr(text)
	}
	return address.Unmap().WithZone("")
}
