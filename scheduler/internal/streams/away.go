package streams

import (
	"errors"
	"io"
	"net"
	"slices"
	"strings"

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
