package streams

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Away reports whether an error may be only that NATS cannot be reached, or lacks servers, for now.
// A refusal, as of credentials or of more replicas than there are servers, is not.
func Away(err error) bool {
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode == codeNoPlacement {
		return strings.Contains(refusal.Description, "peer offline") && !lacksStorage(err)
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return slices.Contains([]string{"dial", "read", "write"}, failure.Op) // the others are alerts of TLS
	}
	return Passing(err) || slices.ContainsFunc([]error{
		io.EOF, nats.ErrNoServers, nats.ErrTimeout, nats.ErrDisconnected, nats.ErrReconnectBufExceeded, jetstream.ErrNoStreamResponse,
	}, func(sign error) bool { return errors.Is(err, sign) })
}

// Passing reports whether an error may be only that of a cluster whose servers are still finding each other.
func Passing(err error) bool {
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		return refusal.ErrorCode == codeNoLeader || refusal.ErrorCode == codeOffline || refusal.ErrorCode == codeNoPlacement && !lacksStorage(err)
	}
	return errors.Is(err, context.DeadlineExceeded) || errors.Is(err, nats.ErrNoResponders)
}

// offlineAfter is how long a server may be silent before it is taken for down. NATS takes minutes
// to say so of one that was killed.
const offlineAfter = 5 * time.Second

// Silent reports whether a peer is to be taken for down, from how long ago its leader heard from it
// and how long that one has led. NATS forgets the first at an election, and gives zero until the peer speaks.
func Silent(active, led time.Duration) bool { return cmp.Or(active, led) > offlineAfter }
