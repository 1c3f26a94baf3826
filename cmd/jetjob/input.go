package main

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/jetjob/jetjob/subjects/job"
)

// readInput reads a file, or standard input for "-", as UTF-8. It also says what errors should call it.
func readInput(path string) (name string, data []byte, err error) {
	name, file := "<stdin>", os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return "", nil, err
		}
		defer file.Close()
		name = path
	}
	data, err = io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), job.MaxRequestBytes+1))
	if len(data) > job.MaxRequestBytes {
		return "", nil, fmt.Errorf("%s is over the limit of %d MiB: split it", name, job.MaxRequestBytes>>20)
	}
	return name, data, err
}
