package harness

import (
	"io"
	"net"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"
)

// Proxy passes TCP connections on to one address, until it is cut. It is safe for concurrent use.
type Proxy struct {
	Address string
	URL     string // Address as a NATS URL

	mu    sync.Mutex
	cut   bool
	conns map[net.Conn]struct{}
}

// StartProxy listens for connections to pass on to target, an address or a NATS URL.
func StartProxy(t T, target string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := listener.Addr().String()
	p := &Proxy{Address: address, URL: "nats://" + address, conns: map[net.Conn]struct{}{}}
	t.Cleanup(func() {
		_ = listener.Close()
		p.Cut()
	})
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go p.pass(conn, strings.TrimPrefix(target, "nats://"))
		}
	}()
	return p
}

// Cut closes all connections, and each new one at once.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut = true
	for conn := range p.conns {
		_ = conn.Close()
	}
}

// InUse reports whether a connection is passing through, so that Cut would cut something.
func (p *Proxy) InUse() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.conns) > 0
}

// Mend undoes Cut.
func (p *Proxy) Mend() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut = false
}

func (p *Proxy) pass(near net.Conn, target string) {
	defer near.Close()
	if !p.admit(near) {
		return
	}
	defer p.forget(near)
	far, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	go func() {
		defer far.Close()
		_, _ = io.Copy(far, near)
	}()
	_, _ = io.Copy(near, far)
}

func (p *Proxy) admit(conn net.Conn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.cut {
		p.conns[conn] = struct{}{}
	}
	return !p.cut
}

func (p *Proxy) forget(conn net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.conns, conn)
}
