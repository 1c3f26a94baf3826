package streams_test

import (
	"fmt"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"

	"github.com/jetjob/jetjob/scheduler/internal/streams"
)

func TestAFormingClusterIsAwayAndASmallOneIsNot(t *testing.T) {
	for description, away := range map[string]bool{
		"no suitable peers for placement, peer offline":                       true,
		"no suitable peers for placement":                                     false,
		"no suitable peers for placement, peer offline, insufficient storage": false,
	} {
		err := fmt.Errorf("set up a stream: %w", &jetstream.APIError{Code: 400, ErrorCode: 10005, Description: description})
		assert.Equal(t, away, streams.Away(err), description)
	}
}
