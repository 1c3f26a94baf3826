package job

import (
	"encoding/binary"
	"encoding/hex"
)

// Span is a W3C trace context. Those of runs and attempts follow from their ids, so that every
// scheduler finds the same ones, with no random source and nothing stored.
type Span struct {
	Trace   [16]byte
	ID      [8]byte
	Sampled bool
}

const traceparentLength = 55

// ParseSpan reads what Span.String writes.
func ParseSpan(traceparent string) (s Span, ok bool) {
	if len(traceparent) != traceparentLength {
		return Span{}, false
	}
	_, badTrace := hex.Decode(s.Trace[:], []byte(traceparent[3:35]))
	_, badID := hex.Decode(s.ID[:], []byte(traceparent[36:52]))
	s.Sampled = traceparent[53:] == "01"
	return s, badTrace == nil && badID == nil
}

// String is the value of a traceparent header.
func (s Span) String() string {
	text := [traceparentLength]byte{0: '0', 1: '0', 2: '-', 35: '-', 52: '-', 53: '0', 54: '0'}
	hex.Encode(text[3:], s.Trace[:])
	hex.Encode(text[36:], s.ID[:])
	if s.Sampled {
		text[54] = '1'
	}
	return string(text[:])
}

// Child is the span of the run or the attempt with this id, in the same trace.
func (s Span) Child(id int64) Span {
	binary.BigEndian.PutUint64(s.ID[:], scramble(id))
	return s
}

// TraceRatio is the share, from 0 to 1, of the traces that begin in jetjob that is sampled.
type TraceRatio float64

// SpanOf gives the span of a run that has this Traceparent. One that has none begins a trace,
// unless the ratio is zero.
func (ratio TraceRatio) SpanOf(traceparent string, jobUID, run int64) (s Span, traced bool) {
	if s, ok := ParseSpan(traceparent); ok {
		return s.Child(run), true
	}
	if ratio <= 0 {
		return Span{}, false
	}
	// OpenTelemetry's ratio sampler judges the same bits in the same way.
	random := scramble(^run)
	binary.BigEndian.PutUint64(s.Trace[:8], scramble(jobUID))
	binary.BigEndian.PutUint64(s.Trace[8:], random)
	s.Sampled = random>>1 < uint64(ratio*(1<<63))
	return s.Child(run), true
}

// scramble spreads rising numbers evenly. It is one to one, and gives zero only for zero.
func scramble(id int64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	x := uint64(id)
	for range 3 {
		x = (x ^ x>>32) * odd
	}
	return x ^ x>>32
}
