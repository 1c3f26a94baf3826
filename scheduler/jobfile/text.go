package jobfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/jetjob/jetjob/subjects/job"
)

// maxFileBytes is the most that the server would accept in one request.
const maxFileBytes = job.MaxRequestBytes

// readText returns the input as UTF-8 without byte order marks.
func readText(r io.Reader) ([]byte, error) {
	raw, err := io.ReadAll(io.LimitReader(r, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(raw) > maxFileBytes {
		return nil, &Error{Message: fmt.Sprintf("the file is larger than %d MiB: split it into several", maxFileBytes>>20)}
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err != nil {
		return nil, err
	}
	if !isText(text) {
		number := 0
		for line := range bytes.Lines(text) {
			if number++; !isText(line) {
				break
			}
		}
		return nil, &Error{Line: number, Message: "the text is not UTF-8: save the file as UTF-8"}
	}
	// Files that were joined together keep a mark at the start of each.
	return bytes.ReplaceAll(text, []byte("\n\ufeff"), []byte("\n")), nil
}

func isText(text []byte) bool { return utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 }

// documents yields the top node of each document, and stops after an error.
func documents(text []byte) iter.Seq2[*yaml.Node, error] {
	if isJSON(text) {
		return jsonDocuments(text)
	}
	return func(yield func(*yaml.Node, error) bool) {
		input := &meter{text: text}
		for decoder := yaml.NewDecoder(input); ; input.items = 0 {
			var document yaml.Node
			if err := decoder.Decode(&document); err != nil {
				if input.exceeded() {
					yield(nil, tooManyItems(input.line()))
				} else if !errors.Is(err, io.EOF) {
					yield(nil, syntaxError(text, err))
				}
				return
			}
			if len(document.Content) > 0 && !yield(document.Content[0], nil) {
				return
			}
		}
	}
}
