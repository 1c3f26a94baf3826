package job

import (
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"
)

// MaxValueDepth is how deep parameters and outputs may nest. JSON readers have limits of their
// own, and a value must stay readable inside every message that carries it.
const MaxValueDepth = 100

// CheckValue says why parameters or an output cannot be stored. The value must be well-formed JSON,
// as any is that came through a decoder or an encoder.
func CheckValue(value json.RawMessage, maxBytes int) error {
	switch {
	case len(value) > maxBytes:
		return fmt.Errorf("is %d bytes of JSON, and the limit is %d KiB: store the data elsewhere and pass a reference", len(value), maxBytes>>10)
	case !utf8.Valid(value):
		return errors.New("is not valid UTF-8")
	case len(value) > 2*MaxValueDepth && depth(value) > MaxValueDepth:
		return fmt.Errorf("nests more than %d levels deep", MaxValueDepth)
	default:
		return nil
	}
}

func depth(value []byte) (deepest int) {
	level, quoted := 0, false
	for i := 0; i < len(value); i++ {
		switch c := value[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			level++
			deepest = max(deepest, level)
		case c == ']' || c == '}':
			level--
		}
	}
	return deepest
}

// Bare gives a JSON string without its quotes, null as nothing, and any other value as JSON.
func Bare(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	return string(value)
}
