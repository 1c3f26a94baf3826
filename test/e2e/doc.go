// Package e2e tests one scheduler and its workers as real processes. Each test judges by the
// witness first, and then checks that history agrees. They assert order, counts and states, never speed.
package e2e
