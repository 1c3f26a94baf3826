package jobfile

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/jetjob/jetjob/subjects/job"
)

// Schema is the JSON Schema of a document in a job file, for editors. It knows the fields and their
// usual spellings; Read also checks how they go together.
func Schema() (json.RawMessage, error) { return schemaOnce() }

var schemaOnce = sync.OnceValues(func() (json.RawMessage, error) {
	spec, errSpec := schemaOf[job.Spec]()
	calendar, errCalendar := schemaOf[job.Calendar]()
	app, errApp := schemaOf[job.AppDocument]()
	if err := errors.Join(errSpec, errCalendar, errApp); err != nil {
		return nil, err
	}
	item := func() []*jsonschema.Schema {
		return []*jsonschema.Schema{{Ref: "#/$defs/job"}, {Ref: "#/$defs/calendar"}, {Ref: "#/$defs/app"}}
	}
	return json.MarshalIndent(&jsonschema.Schema{
		Schema: "https://json-schema.org/draft/2020-12/schema",
		Title:  "jetjob job file",
		Defs:   map[string]*jsonschema.Schema{"job": spec, "calendar": calendar, "app": app},
		AnyOf:  append(item(), &jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{AnyOf: item()}}, &jsonschema.Schema{Type: "null"}),
	}, "", "  ")
})

func schemaOf[T any]() (*jsonschema.Schema, error) {
	types := map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[json.RawMessage](): {},
		reflect.TypeFor[time.Time]():       {Type: "string"}, // the offset may be left to the schedule's zone
		reflect.TypeFor[job.Duration]():    {Type: "string", Pattern: `^(0|(\d*\.?\d+(ns|us|µs|ms|s|m|h))+)$`},
		reflect.TypeFor[string]():          {Types: []string{"string", "number", "boolean"}}, // each is read as text
	}
	addChoices(types, job.Langs...)
	lang := types[reflect.TypeFor[job.Lang]()]
	lang.Examples, lang.Enum = lang.Enum, nil // each has other names too
	addChoices(types, job.Routes...)
	addChoices(types, job.Overlaps...)
	addChoices(types, job.Misfires...)
	addChoices(types, job.WaitAll, job.WaitAny)
	addChoices(types, job.Ons...)
	addChoices(types, job.Matches...)
	addChoices(types, job.ExcludedSkip, job.ExcludedNext, job.ExcludedPrevious)
	schema, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: types})
	if err == nil {
		document(schema, reflect.TypeFor[T]())
	}
	return schema, err
}

func addChoices[T ~string](types map[reflect.Type]*jsonschema.Schema, choices ...T) {
	schema := &jsonschema.Schema{Type: "string"}
	for _, choice := range choices {
		schema.Enum = append(schema.Enum, string(choice))
	}
	types[reflect.TypeFor[T]()] = schema
}

// document gives each field the description that the API has for it.
func document(schema *jsonschema.Schema, t reflect.Type) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		property := schema.Properties[name]
		if property == nil {
			continue
		}
		property.Description = field.Tag.Get("doc")
		if field.Type.Kind() == reflect.Pointer && slices.Contains(property.Types, "object") {
			document(property, field.Type.Elem())
		}
	}
}
