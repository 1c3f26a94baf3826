package params

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"
)

// maxNodes bounds a schema. What lies beyond is left undescribed.
const maxNodes = 1000

// For describes what encoding/json decodes into a type. It is nil if that could be anything.
// A field's tag required:"true" makes it required, and doc:"..." describes it.
func For(t reflect.Type) *Schema {
	s := (&inference{}).describe(t)
	if s.Type == 0 {
		return nil
	}
	if len(s.Required) > 0 {
		s.Type &^= null
	}
	return s
}

type inference struct {
	path  []reflect.Type
	nodes int
}

func (in *inference) describe(t reflect.Type) *Schema {
	if in.nodes++; in.nodes > maxNodes || slices.Contains(in.path, t) {
		return &Schema{}
	}
	in.path = append(in.path, t)
	s := in.describeValue(t)
	in.path = in.path[:len(in.path)-1]
	if s.Type != 0 {
		s.Type |= null
	}
	return s
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

func (in *inference) describeValue(t reflect.Type) *Schema {
	switch readsText := implements[encoding.TextUnmarshaler](t); {
	case t == reflect.TypeFor[time.Time]():
		return &Schema{Type: text, Format: dateTime}
	case t == reflect.TypeFor[json.Number]():
		return &Schema{Type: number | text}
	case implements[json.Unmarshaler](t), readsText && t.Name() == "":
		return &Schema{}
	case readsText:
		return &Schema{Type: text}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return in.describe(t.Elem())
	case reflect.Bool:
		return &Schema{Type: boolean}
	case reflect.String:
		return &Schema{Type: text}
	case reflect.Float32, reflect.Float64:
		return &Schema{Type: number}
	case reflect.Int, reflect.Int64:
		return &Schema{Type: integer}
	case reflect.Uint, reflect.Uint64, reflect.Uintptr:
		return &Schema{Type: integer, Minimum: new(int64)}
	case reflect.Int8, reflect.Int16, reflect.Int32:
		half := int64(1) << (t.Bits() - 1)
		return &Schema{Type: integer, Minimum: new(-half), Maximum: new(half - 1)}
	case reflect.Uint8, reflect.Uint16, reflect.Uint32:
		return &Schema{Type: integer, Minimum: new(int64), Maximum: new(int64(1)<<t.Bits() - 1)}
	case reflect.Array: // items past its length may be anything
		return &Schema{Type: array}
	case reflect.Slice:
		s := &Schema{Type: array, Items: in.describe(t.Elem())}
		if t.Elem().Kind() == reflect.Uint8 {
			s.Type |= text // base64
		}
		return s
	case reflect.Map:
		return &Schema{Type: object, AdditionalProperties: in.describe(t.Elem())}
	case reflect.Struct:
		return in.describeStruct(t)
	default:
		return &Schema{}
	}
}

func (in *inference) describeStruct(t reflect.Type) *Schema {
	s := &Schema{Type: object, Properties: map[string]*Schema{}}
	fields := fieldsOf(t, nil)
	for i, f := range fields {
		if hidden(fields, i) {
			continue
		}
		property := in.describe(f.Type)
		if f.quoted && property.Type&(integer|number|boolean) != 0 {
			property = &Schema{Type: text | null}
		}
		if property.Description = f.Tag.Get("doc"); f.Tag.Get("required") == "true" {
			s.Required = append(s.Required, f.name)
			property.Type &^= null
		}
		s.Properties[f.name], s.Order = property, append(s.Order, f.name)
	}
	return s
}

type field struct {
	reflect.StructField
	name   string
	quoted bool
	// rank is lower for the field that wins a name: the less deeply embedded, and then the tagged.
	rank int
}

// fieldsOf includes those of embedded structs. Outer has the structs that t is embedded in.
func fieldsOf(t reflect.Type, outer []reflect.Type) (fields []field) {
	if slices.Contains(outer, t) {
		return nil
	}
	for f := range t.Fields() {
		tag, inner := f.Tag.Get("json"), f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		options := strings.Split(tag, ",")
		found := field{f, options[0], slices.Contains(options[1:], "string") && inner.Kind() != reflect.Pointer, 2 * len(outer)}
		embedded, untagged := f.Anonymous && inner.Kind() == reflect.Struct, !validName(found.name)
		switch {
		case tag == "-", !f.IsExported() && !embedded:
		case embedded && untagged:
			fields = append(fields, fieldsOf(inner, append(outer, t))...)
		case untagged:
			found.name, found.rank = f.Name, found.rank+1
			fallthrough
		default:
			fields = append(fields, found)
		}
	}
	return fields
}

func validName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
	})
}

// hidden tells whether another field wins the name, or ties for it.
func hidden(fields []field, index int) bool {
	for i, rival := range fields {
		if i != index && rival.name == fields[index].name && rival.rank <= fields[index].rank {
			return true
		}
	}
	return false
}
