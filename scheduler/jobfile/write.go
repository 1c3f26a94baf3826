package jobfile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

// Write writes each spec, normalized, as a YAML document. Read gives valid specs back unchanged.
func Write(w io.Writer, specs []job.Spec) error {
	out := bufio.NewWriter(w)
	for i, spec := range specs {
		document, err := encode(spec)
		if err != nil {
			return fmt.Errorf("write job %s: %w", spec.Ref(), err)
		}
		if i > 0 {
			document = append([]byte("---\n"), document...)
		}
		if _, err := out.Write(document); err != nil {
			return err
		}
	}
	return out.Flush()
}

func encode(spec job.Spec) ([]byte, error) {
	spec.Normalize()
	if spec.Schedule != nil {
		showInZone(spec.Schedule)
	}
	encoded, err := json.Marshal(spec)
	if err != nil {
		return nil, err
	}
	root, err := newJSONReader(encoded).node()
	if err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(root.Content, 2) {
		if pair[0].Value == "params" && !survives(pair[1], spec.Params) {
			*pair[1] = yaml.Node{Kind: yaml.ScalarNode, Tag: jsonTag, Style: yaml.DoubleQuotedStyle, Value: string(spec.Params)}
		}
	}
	tidy(root)
	return dump(root)
}

func dump(root *yaml.Node) ([]byte, error) {
	document, err := yaml.Dump(root,
		yaml.WithV4Defaults(), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1), yaml.WithQuotePreference(yaml.QuoteDouble))
	return undisguise(document), err
}

// showInZone gives a schedule's times the offset of its zone, which is how their author wrote them.
func showInZone(s *job.Schedule) {
	location, err := schedule.Location(*s)
	if err != nil {
		return // the times are just as right in UTC
	}
	for _, t := range []*time.Time{&s.At, &s.Start, &s.End} {
		// RFC 3339 has no seconds in its offsets.
		if _, offset := t.In(location).Zone(); offset%60 == 0 {
			*t = t.In(location)
		}
	}
}

// survives tells whether YAML can say what the JSON says. It cannot repeat a key, for one.
func survives(node *yaml.Node, params json.RawMessage) bool {
	w := walker{jobLeft: jobAllowance, fileLeft: jobAllowance}
	read, err := w.params(node)
	return err == nil && bytes.Equal(read, params)
}

// tidy takes off the quotes that JSON needed and YAML does not, and puts short lists on one line.
func tidy(node *yaml.Node) {
	const shortList = 60
	width := 0
	for _, child := range node.Content {
		tidy(child)
		width += len(child.Value) + len(", ")
		if child.Kind != yaml.ScalarNode || child.Style == yaml.LiteralStyle {
			width += shortList
		}
	}
	switch {
	case node.Kind == yaml.SequenceNode && width <= shortList:
		node.Style = yaml.FlowStyle
	case node.Style == yaml.DoubleQuotedStyle && node.Tag == "":
		node.Tag, node.Style = "!!str", textStyle(node.Value)
	}
	node.Value = disguise(node.Value)
}

// textStyle picks the barest style in which text reads back as itself. The YAML library
// adds the quotes that YAML's own syntax calls for.
func textStyle(text string) yaml.Style {
	needsEscape := func(r rune) bool {
		return !unicode.IsGraphic(r) && !unicode.Is(unicode.Join_Control, r) && r != '\n' && r != '\t'
	}
	_, isBoolean := booleans[strings.ToLower(text)]
	switch {
	case strings.ContainsFunc(text, needsEscape), strings.TrimSpace(text) == "":
		return yaml.DoubleQuotedStyle
	case strings.Contains(text, "\n"):
		return yaml.LiteralStyle
	case literal(text) != "", isBoolean, text == mergeKey:
		return yaml.DoubleQuotedStyle
	}
	return 0
}
