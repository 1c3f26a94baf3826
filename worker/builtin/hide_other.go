//go:build !linux

package builtin

func hideFromChildren() error { return nil }
