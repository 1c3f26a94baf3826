package harness

import (
	"math/rand/v2"
	"net"
	"strconv"
)

// Address reserves a TCP address on loopback until t ends, whether or not anything listens on it.
//
// The port is below those that Linux hands out by itself, so no outgoing connection or listener on
// port 0 takes it during a restart. Holding the UDP port of the same number keeps other harnesses off.
func Address(t T) string {
	t.Helper()
	const first, last = 12000, 32000
	var address string
	Await(t, "a free port", func() bool {
		address = "127.0.0.1:" + strconv.Itoa(first+rand.IntN(last-first))
		claim, err := net.ListenPacket("udp", address)
		if err != nil {
			return false
		}
		t.Cleanup(func() { _ = claim.Close() })
		probe, err := net.Listen("tcp", address)
		return err == nil && probe.Close() == nil
	})
	return address
}
