package jobfile

import (
	"io"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/jetjob/jetjob/subjects/job"
)

func hasKey(mapping *yaml.Node, key string) bool {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return true
		}
	}
	return false
}

func isApp(node *yaml.Node) bool {
	return node.Kind == yaml.MappingNode && hasKey(node, "settings") && !hasKey(node, "name")
}

func (f *File) readApp(d *decoder, node *yaml.Node) error {
	d.jobLeft, d.places = jobAllowance, places{{line: node.Line}}
	var document job.AppDocument
	err := d.value(node, "", reflect.ValueOf(&document).Elem())
	if err == nil {
		err = document.Validate()
	}
	if err != nil {
		return d.places.place(err)
	}
	f.Apps = append(f.Apps, document)
	return nil
}

// WriteApp writes an app's settings as a YAML document.
func WriteApp(w io.Writer, app job.AppDocument) error {
	root, err := nodeOf(app)
	if err != nil {
		return err
	}
	tidy(root)
	return dump(w, root)
}
