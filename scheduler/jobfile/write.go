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
		if i > 0 {
			_, _ = out.WriteString("---\n") // an error sticks to the writer
		}
		if err := writeJob(out, spec); err != nil {
			return fmt.Errorf("write job %s: %w", spec.Ref(), err)
		}
	}
	return out.Flush()
}

func writeJob(w io.Writer, spec job.Spec) error {
	spec.Normalize()
	if spec.Schedule != nil {
		showInZone(spec.Schedule)
	}
	root, err := nodeOf(spec)
	if err != nil {
		return err
	}
	for pair := range slices.Chunk(root.Content, 2) {
		if pair[0].Value == "params" && !survives(pair[1], spec.Params) {
			*pair[1] = yaml.Node{Kind: yaml.ScalarNode, Tag: jsonTag, Style: yaml.DoubleQuotedStyle, Value: string(spec.Params)}
		}
	}
	tidy(root)
	return dump(w, root)
}

// nodeOf gives a document the field names and the values that it has in JSON.
func nodeOf[D job.Spec | job.Calendar | job.AppDocument](document D) (*yaml.Node, error) {
	encoded, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}
	return newJSONReader(encoded).node()
}

func dump(w io.Writer, root *yaml.Node) error {
	document, err := yaml.Dump(root,
		yaml.WithV4Defaults(), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1), yaml.WithQuotePreference(yaml.QuoteDouble))
	if err == nil {
		_, err = w.Write(undisguise(document))
	}
	return err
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
