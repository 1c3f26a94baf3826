package history

import (
	"encoding/binary"
	"time"
)

// codec reads or writes the body of a row. One function describes a type for both directions, so
// that they cannot drift apart. Writing never changes the value, which may be shared. Reading
// trusts its input, which has passed a checksum.
type codec struct {
	data    []byte
	reading bool
	second  int64 // of the previous time, which the next is close to
}

func number[T int | int64](c *codec, v *T) {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, int64(*v))
		return
	}
	n, width := binary.Varint(c.data)
	*v, c.data = T(n), c.data[width:]
}

func boolean(c *codec, v *bool) {
	n := 0
	if *v {
		n = 1
	}
	if number(c, &n); c.reading {
		*v = n == 1
	}
}

func text[T ~string](c *codec, v *T) {
	n := len(*v)
	number(c, &n)
	if !c.reading {
		c.data = append(c.data, *v...)
		return
	}
	*v, c.data = T(c.data[:n]), c.data[n:]
}

func instant(c *codec, v *time.Time) {
	seconds, nanos := v.Unix()-c.second, v.Nanosecond()
	number(c, &seconds)
	number(c, &nanos)
	c.second += seconds
	if c.reading {
		*v = time.Unix(c.second, int64(nanos)).UTC()
	}
}

func list[T any](c *codec, v *[]T, item func(*codec, *T)) {
	n := len(*v)
	if *v == nil {
		n = -1
	}
	number(c, &n)
	if c.reading && n >= 0 {
		*v = make([]T, n)
	}
	for i := range *v {
		item(c, &(*v)[i])
	}
}

func optional[T any](c *codec, v **T, item func(*codec, *T)) {
	present := 0
	if *v != nil {
		present = 1
	}
	number(c, &present)
	if present == 0 {
		return
	}
	if c.reading {
		*v = new(T)
	}
	item(c, *v)
}
