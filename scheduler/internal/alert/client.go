package alert

import (
	"github.com/nats-io/nats.go"

	"github.com/jetjob/jetjob/scheduler/internal/engine"
)

// Client is not needed to reach the alerts: their operations take the engine.
type Client struct {
	Conn   *nats.Conn
	Engine *engine.Engine
}
