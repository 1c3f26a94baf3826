package subjects

import (
	"errors"
	"fmt"
	"time"

	"github.com/goccy/go-json"
)

// Version is that of the messages and of the stored format.
const Version = 1

// MaxMessageBytes is what a message may weigh, so that it fits NATS's default of 1 MiB with its headers.
const MaxMessageBytes = 1000 << 10

// ErrNewer means that a later release wrote a message, in a form that this one cannot read.
var ErrNewer = errors.New("written by a newer jetjob")

// Header opens every message.
type Header struct {
	V int `json:"v"`
}

// Current is the header of a message that this release writes.
var Current = Header{V: Version}

func (h Header) version() int { return h.V }

// Message is any type that has a Header.
type Message interface{ version() int }

// Decode reads a message and checks its version.
func Decode(data []byte, into Message) error {
	err := Unmarshal(data, into)
	switch v := into.version(); {
	case v > Version:
		return fmt.Errorf("%w: it has version %d, and this release reads up to %d", ErrNewer, v, Version)
	case err != nil:
		return err
	case v < 1:
		return errors.New("not a jetjob message: it has no version")
	default:
		return nil
	}
}

// Marshal is encoding/json's, only faster, and it leaves <, > and & readable.
func Marshal(value any) ([]byte, error) {
	return json.MarshalWithOption(value, json.DisableHTMLEscape())
}

// Unmarshal is encoding/json's, only faster. Nothing that it makes refers to data.
func Unmarshal(data []byte, into any) error { return json.Unmarshal(data, into) }

// Millis is an instant in Unix milliseconds, or a length of time in milliseconds. Zero is none.
type Millis int64

// At converts an instant.
func At(t time.Time) Millis {
	if t.IsZero() {
		return 0
	}
	return Millis(t.UnixMilli())
}

// Span converts a length of time.
func Span(d time.Duration) Millis { return Millis(d.Milliseconds()) }

// Time is the instant, in UTC.
func (m Millis) Time() time.Time {
	if m == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(m)).UTC()
}

// Duration is the length of time.
func (m Millis) Duration() time.Duration { return time.Duration(m) * time.Millisecond }
