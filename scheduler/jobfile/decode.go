package jobfile

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/jetjob/jetjob/subjects/job"
)

// decoder fills in a job.Spec by its JSON field names. The type of a field, not the look
// of a scalar, decides how the scalar is read, so that "name: 2024" is text.
type decoder struct {
	walker
	places places
	times  []writtenTime // read last, when the schedule's zone is known
}

func newDecoder(fileBytes int) *decoder {
	return &decoder{walker: walker{fileLeft: nodeCost*fileBytes + maxFileBytes}}
}

func (d *decoder) job(node *yaml.Node) (job.Spec, places, error) {
	d.jobLeft, d.places, d.times = jobAllowance, places{{line: node.Line}}, nil
	var spec job.Spec
	node, err := d.visit(node, "")
	if err == nil {
		err = d.value(node, "", reflect.ValueOf(&spec).Elem())
	}
	if err == nil && len(d.times) > 0 {
		err = readTimes(d.times, *spec.Schedule)
	}
	return spec, d.places, err
}

// value decodes a node that has been visited.
func (d *decoder) value(node *yaml.Node, field string, into reflect.Value) (err error) {
	switch target := into.Addr().Interface().(type) {
	case *json.RawMessage:
		*target, err = d.params(node)
		return err
	case *time.Time:
		d.times = append(d.times, writtenTime{node: node, field: field, into: target})
		return nil
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return d.value(node, field, into.Elem())
	case reflect.Struct:
		return d.object(node, field, into)
	case reflect.Slice:
		return d.list(node, field, into)
	case reflect.Map:
		return d.pairs(node, field, into)
	default:
		return scalar(node, field, into)
	}
}

func (d *decoder) object(node *yaml.Node, field string, into reflect.Value) error {
	known := fieldsOf[into.Type()]
	if node.Kind != yaml.MappingNode {
		if field == "" {
			return faultAt(node, field, `this is not a job: write its fields one to a line, such as "app: billing", with a space after the colon`)
		}
		return faultAt(node, field, "needs fields of its own: write %s: {%s: ...} (it can have %s)", field, known.names[0], strings.Join(known.names, ", "))
	}
	entries, err := d.entries(node, field, 0)
	if err != nil {
		return err
	}
	for _, e := range entries {
		path := join(field, e.key.Value)
		index, ok := known.indexes[e.key.Value]
		if !ok && isCutAtComma(node, e) {
			return faultAt(e.key, path, "is not a field: inside { } a comma ends a value, so put quotes around a value that has one")
		}
		if !ok {
			return faultAt(e.key, path, "is not a field: %s", known.suggest(e.key.Value))
		}
		value, err := d.enter(e.value, path, e.key.Line)
		if err == nil && !isNull(value) {
			err = d.value(value, path, into.Field(index))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isCutAtComma recognizes the "18 * * *" of {cron: 0 9,18 * * *}, which YAML reads as a key.
func isCutAtComma(mapping *yaml.Node, e entry) bool {
	return mapping.Style&yaml.FlowStyle != 0 && isPlain(e.value) && e.value.Value == ""
}

func (d *decoder) list(node *yaml.Node, field string, into reflect.Value) error {
	if node.Kind != yaml.SequenceNode {
		if field == "command" {
			return faultAt(node, field, "must be a list of the program and its arguments, such as [backup, --all]; for a shell line, use script: {lang: shell, source: ...}")
		}
		return faultAt(node, field, "must be a list: put its items in brackets, as in [a, b]")
	}
	into.Set(reflect.MakeSlice(into.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		path := fmt.Sprintf("%s[%d]", field, i)
		value, err := d.enter(item, path, item.Line)
		if err == nil {
			err = d.value(value, path, into.Index(i))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) pairs(node *yaml.Node, field string, into reflect.Value) error {
	if node.Kind != yaml.MappingNode {
		return faultAt(node, field, "must be names with values: write {name: value}")
	}
	entries, err := d.entries(node, field, 0)
	if err != nil {
		return err
	}
	into.Set(reflect.MakeMapWithSize(into.Type(), len(entries)))
	for _, e := range entries {
		path := join(field, e.key.Value)
		if isCutAtComma(node, e) {
			return faultAt(e.key, path, "has no value: write name: value, with a space after the colon and quotes around a value that has a comma")
		}
		item := reflect.New(into.Type().Elem()).Elem()
		value, err := d.enter(e.value, path, e.key.Line)
		if err == nil {
			err = d.value(value, path, item)
		}
		if err != nil {
			return err
		}
		into.SetMapIndex(reflect.ValueOf(e.key.Value), item)
	}
	return nil
}

// enter notes where a field is written, and visits its value.
func (d *decoder) enter(node *yaml.Node, field string, line int) (*yaml.Node, error) {
	d.places = append(d.places, place{field, line})
	return d.visit(node, field)
}

var booleans = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

func scalar(node *yaml.Node, field string, into reflect.Value) error {
	if node.Kind != yaml.ScalarNode {
		return faultAt(node, field, `must be a single value: put quotes around text that starts with [ or {, or has ": " in it`)
	}
	word := strings.TrimSpace(node.Value)
	switch target := into.Addr().Interface().(type) {
	case *job.Duration:
		if target.UnmarshalText([]byte(word)) != nil {
			return faultAt(node, field, "%.40q is not a duration: %s", word, durationMend(word))
		}
	case *int:
		n, err := strconv.Atoi(strings.TrimSuffix(word, ".0"))
		if err != nil {
			return faultAt(node, field, "%.40q is not a whole number in range: write digits alone, such as 3", word)
		}
		*target = n
	case *bool:
		value, ok := booleans[strings.ToLower(word)]
		if !ok {
			return faultAt(node, field, "%.40q is neither true nor false: write one of those", word)
		}
		*target = value
	default:
		into.SetString(node.Value)
	}
	return nil
}

func durationMend(word string) string {
	if jsonNumber.MatchString(word) {
		return fmt.Sprintf("add a unit, as in %.20[1]ss, %.20[1]sm or %.20[1]sh", word)
	}
	return "write a number and a unit (ms, s, m or h), such as 30s or 1h30m; a day is 24h"
}
