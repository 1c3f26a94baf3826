package console

import (
	"cmp"
	"net/url"
	"reflect"
	"slices"
	"strings"
)

// control is how a field is entered.
type control string

const (
	line     control = ""
	lines    control = "lines"  // prose, or a list with one item on each line
	source   control = "source" // like lines, in a fixed-width font and with its spaces kept
	check    control = "check"
	switcher control = "switcher" // a row of choices that shows and hides other fields
	secret   control = "secret"
	hidden   control = "hidden"
	code     control = "code" // the script editor
	cron     control = "cron"
	upload   control = "upload"
)

// field is one input of a form. Its Name is the JSON path of what it edits, and so the name that
// the service's refusals have for it. One that starts with _ edits nothing.
type field struct {
	Name, Label, Help string // the last two are messages
	Control           control
	Example           string
	Choices           []choice
	List              string // the id of a list of suggestions
	// When shows the field only while another has one of some values, as in "_action=script command".
	When           string
	Wide, Required bool

	Value    string
	ReadOnly bool
}

// choice has a message as its Label, or else stands for itself.
type choice struct{ Value, Label string }

func choicesOf[T ~string](values ...T) (choices []choice) {
	for _, value := range values {
		choices = append(choices, choice{Value: string(value)})
	}
	return choices
}

// policies words each value of a policy, of which the first is the default.
func policies[T ~string](topic string, values []T) (choices []choice) {
	for _, value := range values {
		choices = append(choices, choice{string(value), "ui." + topic + "." + string(value)})
	}
	choices[0].Value = ""
	return choices
}

var maybe = []choice{{"", "ui.default"}, {"true", "ui.yes"}, {"false", "ui.no"}}

// form is fields in order.
type form []field

// filled copies the form with the values of a struct, and of others for the fields that edit nothing.
func (f form) filled(from any, others url.Values) form {
	f = slices.Clone(f)
	for i := range f {
		field := &f[i]
		if strings.HasPrefix(field.Name, "_") {
			field.Value = others.Get(field.Name)
		} else if value := locate(reflect.ValueOf(from), field.Name, false); value.IsValid() && !value.IsZero() {
			field.Value = field.text(value.Addr().Interface())
		}
		// A value that is not on offer must still survive an edit of something else.
		if field.Choices != nil && field.Value != "" && !slices.ContainsFunc(field.Choices, func(c choice) bool { return c.Value == field.Value }) {
			field.Choices = append(slices.Clone(field.Choices), choice{Value: field.Value})
		}
	}
	return f
}

// named is nil if the form has no such field.
func (f form) named(name string) *field {
	if at := slices.IndexFunc(f, func(f field) bool { return f.Name == name }); at >= 0 {
		return &f[at]
	}
	return nil
}

// Used reports whether any field has a value.
func (f form) Used() bool { return slices.ContainsFunc(f, func(f field) bool { return f.Value != "" }) }

// read sets the parts of a struct whose fields were sent with a value, in the form's order.
func (v *visit) read(f form, into any) error {
	for _, field := range f {
		text := v.form.Get(field.Name)
		if strings.HasPrefix(field.Name, "_") || strings.TrimSpace(text) == "" {
			continue
		}
		if complaint := v.parse(&field, text, locate(reflect.ValueOf(into), field.Name, true).Addr().Interface()); complaint != "" {
			return v.wrong(field.Name, complaint)
		}
	}
	return nil
}

// locate follows a JSON path. Where it meets nil, it either makes what is missing or gives the zero Value.
func locate(value reflect.Value, path string, create bool) reflect.Value {
	for name := range strings.SplitSeq(path, ".") {
		if value.Kind() == reflect.Pointer && value.IsNil() {
			if !create {
				return reflect.Value{}
			}
			value.Set(reflect.New(value.Type().Elem()))
		}
		value = reflect.Indirect(value)
		all := reflect.VisibleFields(value.Type())
		value = value.FieldByIndex(all[slices.IndexFunc(all, func(f reflect.StructField) bool { return jsonName(f) == name })].Index)
	}
	return value
}

func jsonName(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	return cmp.Or(name, f.Name)
}
