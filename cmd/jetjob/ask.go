package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

var answers = bufio.NewReader(io.LimitReader(os.Stdin, 64<<10))

func atTerminal() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// ask reads a line from the terminal, unseen if it is a secret, or else from standard input.
func ask(ctx context.Context, question string, secret bool) (string, error) {
	read := func() ([]byte, error) { return answers.ReadBytes('\n') }
	if fd := int(os.Stdin.Fd()); atTerminal() {
		fmt.Fprintf(os.Stderr, "%s: ", question)
		if state, err := term.GetState(fd); err == nil && secret {
			defer fmt.Fprintln(os.Stderr)
			defer term.Restore(fd, state) //nolint:errcheck // after Ctrl-C; there is no other way to try
			read = func() ([]byte, error) { return term.ReadPassword(fd) }
		}
	}
	answered := make(chan string, 1)
	go func() {
		line, _ := read() // an error leaves it empty, or is the end of a last line
		answered <- strings.TrimRight(strings.TrimPrefix(string(line), "\ufeff"), "\r\n")
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case line := <-answered:
		if line == "" {
			return "", fmt.Errorf("no %s was given: type it, or pass it as a line of standard input", strings.ToLower(question))
		}
		return line, nil
	}
}

func askNewPassword(ctx context.Context) (string, error) {
	password, err := ask(ctx, "New password", true)
	if err != nil || !atTerminal() {
		return password, err
	}
	again, err := ask(ctx, "Repeated password", true)
	if err == nil && again != password {
		err = errors.New("the two passwords differ")
	}
	return password, err
}
