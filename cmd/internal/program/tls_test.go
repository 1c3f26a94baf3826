package program_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/cmd/internal/program"
)

func TestPlaintextIsForLoopbackUnlessAllowed(t *testing.T) {
	for address, loopback := range map[string]bool{
		"127.0.0.1:1": true, "127.8.8.8:1": true, "[::1]:1": true, "localhost:1": true,
		":1": false, "0.0.0.0:1": false, "[::]:1": false, "192.0.2.1:1": false, "localhost.example:1": false,
	} {
		for _, allowed := range []bool{false, true} {
			_, err := (&program.TLSFlags{AllowPlaintext: allowed}).ServerTLS(nil, program.Listener{Flag: "--http", Address: address})
			require.Equal(t, loopback || allowed, err == nil, address)
		}
	}
}
