package jobfile

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/jetjob/jetjob/subjects/job"
)

var (
	jsonNumber   = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)
	bareFraction = regexp.MustCompile(`^-?\.\d+$`)
)

// literal returns the JSON for a bare scalar that is null, a boolean or a number, and "" for text.
// Numbers keep their digits. What YAML versions disagree on (007, no, 1_000, 12:30, dates) is text.
func literal(bare string) string {
	switch bare {
	case "", "~", "null", "Null", "NULL":
		return "null"
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return strings.ToLower(bare)
	}
	switch {
	case jsonNumber.MatchString(bare):
		return bare
	case bareFraction.MatchString(bare):
		return strings.Replace(bare, ".", "0.", 1)
	}
	return ""
}

// params returns the JSON for a node that has been visited.
func (w *walker) params(node *yaml.Node) (json.RawMessage, error) {
	if node.Tag == jsonTag && node.Kind == yaml.ScalarNode {
		return json.RawMessage(node.Value), nil
	}
	p := paramsWriter{walker: w}
	p.strings = json.NewEncoder(&p.out)
	p.strings.SetEscapeHTML(false)
	err := p.value(node, 1)
	return p.out.Bytes(), err
}

// paramsWriter builds JSON straight from nodes, so that no number passes through a float.
type paramsWriter struct {
	*walker
	out     bytes.Buffer
	strings *json.Encoder
}

func (p *paramsWriter) value(node *yaml.Node, depth int) error {
	switch {
	case node.Kind == yaml.ScalarNode:
		return p.scalar(node)
	case depth > job.MaxValueDepth:
		return faultAt(node, "params", "nests more than %d levels deep: flatten it, and check for an alias that refers to itself", job.MaxValueDepth)
	case node.Kind == yaml.SequenceNode:
		items := make([]entry, len(node.Content))
		for i, item := range node.Content {
			items[i].value = item
		}
		return p.members('[', items, ']', depth)
	}
	entries, err := p.entries(node, "params", 0)
	if err != nil {
		return err
	}
	return p.members('{', entries, '}', depth)
}

// members writes an object or, from entries without keys, an array.
func (p *paramsWriter) members(opening byte, entries []entry, closing byte, depth int) error {
	p.out.WriteByte(opening)
	for i, e := range entries {
		if i > 0 {
			p.out.WriteByte(',')
		}
		if e.key != nil {
			if err := p.text(e.key.Value); err != nil {
				return err
			}
			p.out.WriteByte(':')
		}
		value, err := p.visit(e.value, "params")
		if err != nil {
			return err
		}
		if value.Tag == jsonTag {
			return faultAt(value, "params", "%s marks the whole of params: move it there", jsonTag)
		}
		if err := p.value(value, depth+1); err != nil {
			return err
		}
	}
	return p.out.WriteByte(closing)
}

func (p *paramsWriter) scalar(node *yaml.Node) error {
	if isPlain(node) {
		if value := literal(node.Value); value != "" {
			p.out.WriteString(value)
			return nil
		}
	}
	return p.text(node.Value)
}

func (p *paramsWriter) text(text string) error {
	if err := p.strings.Encode(text); err != nil {
		return err
	}
	p.out.Truncate(p.out.Len() - len("\n"))
	return nil
}
