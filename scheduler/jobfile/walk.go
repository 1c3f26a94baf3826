package jobfile

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/jetjob/jetjob/subjects/job"
)

const (
	mergeKey = "<<"
	// jsonTag marks params that are given as JSON text.
	jsonTag = "!json"
	// nodeCost is what visiting a node counts for, beside the bytes of its text.
	nodeCost = 4
	// jobAllowance is more than any valid job costs.
	jobAllowance = 2 * job.MaxSpecBytes
)

// walker follows aliases and merge keys, and stops once they have expanded past what
// a job, or a whole request, could hold.
type walker struct {
	jobLeft, fileLeft int
}

func faultAt(node *yaml.Node, field, format string, args ...any) error {
	return &Error{Line: node.Line, Field: field, Message: fmt.Sprintf(format, args...)}
}

// visit returns the node, or the one that it is an alias of.
func (w *walker) visit(node *yaml.Node, field string) (*yaml.Node, error) {
	target := node
	if node.Kind == yaml.AliasNode {
		target = node.Alias
	}
	cost := nodeCost + len(target.Value)
	w.jobLeft -= cost
	w.fileLeft -= cost
	switch {
	case w.jobLeft < 0:
		return nil, faultAt(node, field, "the job, with any aliases expanded, is over the limit of %d KiB: keep large content on the worker", job.MaxSpecBytes>>10)
	case w.fileLeft < 0:
		return nil, faultAt(node, field, "aliases expand the file past the limit of %d MiB: split it into several", maxFileBytes>>20)
	case target.Style&yaml.TaggedStyle != 0 && target.Tag != "!!str" && (target.Tag != jsonTag || field != "params"):
		return nil, faultAt(node, field, "the YAML tag %.40q is not supported: remove it, or put the value in quotes if it is text", target.Tag)
	}
	return target, nil
}

// entry is a key of a mapping with its value, which has not been visited yet.
type entry struct{ key, value *yaml.Node }

// entries returns a mapping's own entries, and then those that it merges in and does not override.
func (w *walker) entries(mapping *yaml.Node, field string, depth int) ([]entry, error) {
	if depth > job.MaxValueDepth {
		return nil, faultAt(mapping, field, "merges more than %d levels deep: check for an alias that refers to itself", job.MaxValueDepth)
	}
	var own, merged []entry
	lines := map[string]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, err := w.visit(pair[0], field)
		if err != nil {
			return nil, err
		}
		if key.Kind != yaml.ScalarNode {
			return nil, faultAt(key, field, "a key must be text: put quotes around a value that starts with { or [, and fill in any {{template}}")
		}
		if key.Value == mergeKey && isPlain(key) {
			more, err := w.merge(pair[1], field, depth+1)
			if err != nil {
				return nil, err
			}
			merged = append(merged, more...)
			continue
		}
		if first, repeated := lines[key.Value]; repeated {
			return nil, faultAt(key, join(field, key.Value), "is already set at line %d: remove one, or put a line of --- between jobs", first)
		}
		lines[key.Value] = key.Line
		own = append(own, entry{key, pair[1]})
	}
	for _, e := range merged {
		if _, overridden := lines[e.key.Value]; !overridden {
			lines[e.key.Value] = e.key.Line
			own = append(own, e)
		}
	}
	return own, nil
}

// merge returns the entries that the value of a merge key brings in, the strongest first.
func (w *walker) merge(value *yaml.Node, field string, depth int) ([]entry, error) {
	sources := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode {
		sources = value.Content
	}
	var all []entry
	for _, source := range sources {
		mapping, err := w.visit(source, field)
		if err != nil {
			return nil, err
		}
		if mapping.Kind != yaml.MappingNode {
			return nil, faultAt(source, field, "<< merges only mappings: write <<: *name, where &name marks a mapping")
		}
		entries, err := w.entries(mapping, field, depth)
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
	}
	return all, nil
}

// join extends a field's path with a key, which is quoted if a terminal could misread it.
func join(field, key string) string {
	if len(key) > job.MaxLabelLength || key == "" || strings.ContainsFunc(key, func(r rune) bool { return !unicode.IsPrint(r) }) {
		key = fmt.Sprintf("%.40q", key)
	}
	if field == "" {
		return key
	}
	return field + "." + key
}

// isPlain tells whether a scalar is bare, so that it may stand for something other than text.
func isPlain(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Style == 0 }

func isNull(node *yaml.Node) bool { return isPlain(node) && literal(node.Value) == "null" }
