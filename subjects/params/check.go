package params

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

const dateTime = "date-time"

// Check reads well-formed JSON once, and allocates nothing for what it accepts. An empty value
// lacks only what is required. The error is a *job.FieldError, with a path such as params.items[2].count.
func (s *Schema) Check(value []byte) error {
	if len(value) == 0 {
		if s == nil || len(s.Required) == 0 {
			return nil
		}
		value = nothing
	}
	r := reader{data: value}
	if fault := r.value(s); fault != nil {
		fault.Field = "params" + fault.Field
		return fault
	}
	return nil
}

var nothing = []byte("null")

type reader struct {
	data []byte
	at   int
}

// peek goes past blanks and separators, which well-formed JSON has only where they belong.
// The end of the data looks like the end of whatever is open.
func (r *reader) peek() byte {
	for ; r.at < len(r.data); r.at++ {
		if c := r.data[r.at]; c > ' ' && c != ',' && c != ':' {
			return c
		}
	}
	return '}'
}

// more tells whether an object or an array has another member, and goes past its end if not.
func (r *reader) more() bool {
	if c := r.peek(); c != '}' && c != ']' {
		return true
	}
	r.at = min(r.at+1, len(r.data))
	return false
}

// skip goes past one value, and returns it.
func (r *reader) skip() []byte {
	r.peek()
	start := r.at
	for depth := 0; r.at < len(r.data); r.peek() {
		c := r.data[r.at]
		r.at++
		switch c {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case '"':
			r.finishString()
		default:
			for r.at < len(r.data) && !endsWord(r.data[r.at]) {
				r.at++
			}
		}
		if depth <= 0 {
			break
		}
	}
	return r.data[start:r.at]
}

func endsWord(c byte) bool { return c <= ' ' || c == ',' || c == '}' || c == ']' }

func (r *reader) finishString() {
	i := r.at
	for ; i < len(r.data) && r.data[i] != '"'; i++ {
		if r.data[i] == '\\' {
			i++
		}
	}
	r.at = min(i+1, len(r.data))
}

func typeOf(first byte) Types {
	switch first {
	case '{':
		return object
	case '[':
		return array
	case '"':
		return text
	case 't', 'f':
		return boolean
	case 'n':
		return null
	default:
		return integer | number
	}
}

func (r *reader) value(s *Schema) *job.FieldError {
	if s == nil || s.Type == 0 {
		r.skip()
		return nil
	}
	switch s.Type & typeOf(r.peek()) {
	case 0:
		return s.mismatch(r.skip())
	case object:
		return r.object(s)
	case array:
		return r.array(s)
	case integer:
		return s.checkInteger(r.skip())
	case text:
		if word := r.skip(); s.Format == dateTime && new(time.Time).UnmarshalJSON(word) != nil {
			return refuse(word, `a time such as "2030-01-31T02:00:00Z"`)
		}
	default:
		r.skip()
	}
	return nil
}

func (r *reader) array(s *Schema) *job.FieldError {
	r.at++
	for i := 0; r.more(); i++ {
		if fault := r.value(s.Items); fault != nil {
			fault.Field = fmt.Sprintf("[%d]%s", i, fault.Field)
			return fault
		}
	}
	return nil
}

func (r *reader) object(s *Schema) *job.FieldError {
	r.at++
	required, present := s.Required[:min(len(s.Required), 64)], uint64(0)
	for r.more() {
		name := unquote(r.skip())
		for i, wanted := range required {
			if strings.EqualFold(wanted, string(name)) {
				present |= 1 << i
			}
		}
		if fault := r.value(s.property(name)); fault != nil {
			fault.Field = "." + job.Cut(string(name), job.MaxLabelLength) + fault.Field
			return fault
		}
	}
	for i, name := range required {
		if present&(1<<i) == 0 {
			return missing(name)
		}
	}
	return nil
}

func unquote(word []byte) []byte {
	if len(word) >= 2 && bytes.IndexByte(word, '\\') < 0 {
		return word[1 : len(word)-1]
	}
	var name string
	_ = json.Unmarshal(word, &name) // it is well-formed
	return []byte(name)
}

func (s *Schema) property(name []byte) *Schema {
	if property, ok := s.Properties[string(name)]; ok {
		return property
	}
	if i := slices.IndexFunc(s.Order, func(known string) bool { return strings.EqualFold(known, string(name)) }); i >= 0 {
		return s.Properties[s.Order[i]]
	}
	return s.AdditionalProperties
}

func (s *Schema) checkInteger(word []byte) *job.FieldError {
	least, most := int64(math.MinInt64), uint64(math.MaxInt64)
	if s.Minimum != nil {
		least, most = *s.Minimum, math.MaxUint64
	}
	if s.Maximum != nil {
		most = uint64(*s.Maximum)
	}
	if len(word) > 0 && word[0] == '-' {
		if n, err := strconv.ParseInt(string(word), 10, 64); err == nil && n >= least && least < 0 {
			return nil
		}
	} else if n, err := strconv.ParseUint(string(word), 10, 64); err == nil && n <= most {
		return nil
	}
	if bytes.ContainsAny(word, ".eE") {
		return refuse(word, "an integer, with no point or exponent")
	}
	return refuse(word, fmt.Sprintf("an integer from %d to %d", least, most))
}

func (s *Schema) mismatch(word []byte) *job.FieldError {
	if len(s.Required) > 0 && bytes.Equal(word, nothing) {
		return missing(s.Required[0])
	}
	return refuse(word, "a value of type "+strings.Join((s.Type&^null).names(), " or "))
}

func missing(name string) *job.FieldError {
	return &job.FieldError{Field: "." + name, Message: "is missing, and the handler requires it"}
}

// refuse shows no text, which may be a secret.
func refuse(word []byte, wanted string) *job.FieldError {
	given := fmt.Sprintf("%.40s", word)
	if len(word) > 0 && typeOf(word[0]) <= text {
		given = "this " + typeOf(word[0]).names()[0]
	}
	return &job.FieldError{Message: fmt.Sprintf("the handler takes %s, not %s", wanted, given)}
}
