package engine

import (
	"context"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"
)

func TestARequestEndsWhenItsConnectionDrops(t *testing.T) {
	s, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true})
	require.NoError(t, err)
	s.Start()
	defer s.Shutdown()
	require.True(t, s.ReadyForConnections(time.Minute))
	conn, err := nats.Connect(s.ClientURL(), nats.Timeout(time.Minute), nats.ReconnectWait(time.Hour))
	require.NoError(t, err)
	defer conn.Close()
	_, err = conn.Subscribe("write", func(*nats.Msg) { s.Shutdown() })
	require.NoError(t, err)

	line := watchLine(conn)
	defer line.close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	require.ErrorIs(t, line.unlessDropped(ctx, func(ctx context.Context) error {
		_, err := conn.RequestWithContext(ctx, "write", nil)
		return err
	}), errDropped)
}
