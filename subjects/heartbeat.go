package subjects

import (
	"encoding/json"
	"time"
)

// The rhythm of the worker registry.
const (
	HeartbeatInterval = 30 * time.Second
	HeartbeatTTL      = 90 * time.Second
)

// Heartbeat is a worker's entry in the registry. It is sent every HeartbeatInterval, on connecting,
// on a change of state, and when a Signal asks for it. A clean stop deletes it.
//
// The worker's id is in its key. It is one subject token, and differs for each start of the process.
type Heartbeat struct {
	Header
	Name      string            `json:"name"`
	Handlers  []string          `json:"handlers"`
	Labels    map[string]string `json:"labels,omitempty"`
	Slots     int               `json:"slots"`
	Running   int               `json:"running"`
	Draining  bool              `json:"draining,omitempty"`
	Version   string            `json:"version,omitempty"`
	Host      string            `json:"host,omitempty"`
	StartedAt time.Time         `json:"started_at"`
	// Schemas describe the parameters of handlers, as package params does. One that has none takes any.
	Schemas map[string]json.RawMessage `json:"schemas,omitempty"`
}
