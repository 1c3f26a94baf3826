// Package params describes a handler's parameters as JSON Schema, and checks values against that.
//
// Both follow encoding/json, which is what decodes the parameters: unknown fields and nulls are
// fine, names match in any case, and 1.0 is not an integer. Where it cannot tell, it accepts.
package params

import (
	"encoding/json"
	"slices"
)

// Schema is the part of JSON Schema that is published and checked. A nil Schema accepts anything.
type Schema struct {
	Type        Types  `json:"type,omitempty"`
	Description string `json:"description,omitempty"`
	Format      string `json:"format,omitempty"`
	Minimum     *int64 `json:"minimum,omitempty"`
	Maximum     *int64 `json:"maximum,omitempty"`

	Properties map[string]*Schema `json:"properties,omitempty"`
	// Order has the names of Properties as the struct has them, for a form.
	Order                []string `json:"propertyOrder,omitempty"`
	Required             []string `json:"required,omitempty"`
	AdditionalProperties *Schema  `json:"additionalProperties,omitempty"`
	Items                *Schema  `json:"items,omitempty"`
}

// Parse reads a published schema. One that it cannot read gives nil, so that it refuses nothing.
func Parse(text []byte) *Schema {
	var s *Schema
	if json.Unmarshal(text, &s) != nil {
		return nil
	}
	return s
}

// Types is a set of JSON's types. The empty set stands for all.
type Types uint8

const (
	object Types = 1 << iota
	array
	text
	integer
	number
	boolean
	null
)

var typeNames = []string{"object", "array", "string", "integer", "number", "boolean", "null"}

func (t Types) names() (names []string) {
	for i, name := range typeNames {
		if t&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// MarshalJSON implements json.Marshaler.
func (t Types) MarshalJSON() ([]byte, error) {
	names := t.names()
	if len(names) == 1 {
		return json.Marshal(names[0])
	}
	return json.Marshal(names)
}

// UnmarshalJSON implements json.Unmarshaler.
func (t *Types) UnmarshalJSON(data []byte) error {
	names := make([]string, 1)
	if json.Unmarshal(data, &names[0]) != nil {
		if err := json.Unmarshal(data, &names); err != nil {
			return err
		}
	}
	for i, name := range typeNames {
		if slices.Contains(names, name) {
			*t |= 1 << i
		}
	}
	return nil
}
