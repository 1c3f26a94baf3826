// Package security tests, with real processes on loopback, who gets into NATS, what they can do there, and TLS.
package security
