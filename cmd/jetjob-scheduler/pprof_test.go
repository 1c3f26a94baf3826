package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPprofIsOnlyForLoopback(t *testing.T) {
	require.NoError(t, servePprof(t.Context(), "127.0.0.1:0"))
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0", "6060"} {
		assert.ErrorContains(t, servePprof(t.Context(), address), "not a loopback address", address)
	}
}
