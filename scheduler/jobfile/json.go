package jobfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"

	"go.yaml.in/yaml/v4"
)

// isJSON tells whether text is one or more JSON objects or arrays. These get a reader of
// their own because YAML parsers refuse some valid JSON, such as an escaped emoji.
func isJSON(text []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(text))
	for range maxDocuments + 1 {
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return errors.Is(err, io.EOF)
		}
		if value[0] != '{' && value[0] != '[' {
			return false
		}
	}
	return true // the rest is never read
}

func jsonDocuments(text []byte) iter.Seq2[*yaml.Node, error] {
	return func(yield func(*yaml.Node, error) bool) {
		for r := newJSONReader(text); r.tokens.More(); {
			if !r.document(yield) {
				return
			}
		}
	}
}

// document yields a list one job at a time, so that a list of any length takes little memory.
func (r *jsonReader) document(yield func(*yaml.Node, error) bool) bool {
	r.items = 0
	if !bytes.HasPrefix(bytes.TrimLeft(r.text[r.tokens.InputOffset():], " \t\r\n"), []byte("[")) {
		node, err := r.node()
		return yield(node, err) && err == nil
	}
	_, err := r.tokens.Token()
	for ; err == nil && r.tokens.More(); r.items = 0 {
		var node *yaml.Node
		if node, err = r.node(); err == nil && !yield(&yaml.Node{Kind: yaml.SequenceNode, Line: node.Line, Content: []*yaml.Node{node}}, nil) {
			return false
		}
	}
	if err == nil {
		_, err = r.tokens.Token()
	}
	return yield(&yaml.Node{Kind: yaml.SequenceNode, Line: r.line}, err) && err == nil
}

// jsonReader turns JSON into the nodes that the same text would give as YAML.
type jsonReader struct {
	text    []byte
	tokens  *json.Decoder
	line    int
	items   int   // in the job that is being read
	counted int64 // the offset up to which line is right
}

func newJSONReader(text []byte) *jsonReader {
	tokens := json.NewDecoder(bytes.NewReader(text))
	tokens.UseNumber()
	return &jsonReader{text: text, tokens: tokens, line: 1}
}

func (r *jsonReader) node() (*yaml.Node, error) {
	token, err := r.tokens.Token()
	if err != nil {
		return nil, err
	}
	offset := r.tokens.InputOffset()
	r.line += bytes.Count(r.text[r.counted:offset], []byte("\n"))
	r.counted = offset
	if r.items++; r.items > maxDocumentItems {
		return nil, tooManyItems(r.line)
	}

	node := &yaml.Node{Kind: yaml.ScalarNode, Line: r.line}
	switch token := token.(type) {
	case json.Delim:
		node.Kind = yaml.SequenceNode
		if token == '{' {
			node.Kind = yaml.MappingNode
		}
		return node, r.fill(node)
	case string:
		node.Value, node.Style = token, yaml.DoubleQuotedStyle
	case nil:
		node.Value = "null"
	default:
		node.Value = fmt.Sprint(token)
	}
	return node, nil
}

// fill reads the children of an object or an array, and its closing bracket.
func (r *jsonReader) fill(parent *yaml.Node) error {
	for r.tokens.More() {
		child, err := r.node()
		if err != nil {
			return err
		}
		parent.Content = append(parent.Content, child)
	}
	_, err := r.tokens.Token()
	return err
}
