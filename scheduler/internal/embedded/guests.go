package embedded

import (
	"maps"
	"sync"

	"github.com/nats-io/nats-server/v2/server"
)

// guests knows with which token each worker came in.
type guests struct {
	mu      sync.Mutex
	tokens  map[uint64]string // by client
	pruneAt int
	// revoked also stops a worker whose token was checked a moment before.
	revoked map[string]bool
}

func newGuests() *guests { return &guests{tokens: map[uint64]string{}, revoked: map[string]bool{}} }

func (g *guests) admit(srv *server.Server, client uint64, tokenID string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.tokens) >= g.pruneAt {
		maps.DeleteFunc(g.tokens, func(client uint64, _ string) bool { return srv.GetClient(client) == nil })
		g.pruneAt = 2*len(g.tokens) + 64
	}
	g.tokens[client] = tokenID
	return !g.revoked[tokenID]
}

// Revoke disconnects the workers that came in with a token, and refuses it from now on.
func (s *Server) Revoke(tokenID string) {
	g := s.door.guests
	g.mu.Lock()
	defer g.mu.Unlock()
	g.revoked[tokenID] = true
	for client, id := range g.tokens {
		if id == tokenID {
			_ = s.nats.DisconnectClientByID(client) // it may have left already
		}
	}
}
