package link

import (
	"context"

	"github.com/nats-io/nats.go"
)

// Ask repeats a request until accept takes an answer. It fails only when ctx ends or the link is Lost.
func (l *Link) Ask(ctx context.Context, subject string, data []byte, accept func(answer []byte) error) error {
	return l.insist(ctx, "cannot get an answer on ", func() *nats.Msg { return &nats.Msg{Subject: subject, Data: data} }, accept)
}
