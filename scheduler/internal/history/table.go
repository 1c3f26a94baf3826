package history

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
)

// The tables of a segment.
const (
	runTable      = iota // id: the run's; time: when it was scheduled
	revisionTable        // id: the revision's number, or deletion
	jobDayTable          // tallies of jobs; time: the day
	totalDayTable        // tallies of apps and of everything, which are far fewer
	flowTable            // id: a flow's; uid: the row in runTable of one of its steps
	minuteTable          // beats of apps and of everything; time: their start
	hourTable            // likewise
	tableCount
)

// deletion is the id of the row in revisionTable that says that its job is gone.
const deletion = -1

// The parts of a table: columns of 64-bit numbers, then the bodies of the rows.
const (
	keyColumn = iota
	idColumn
	timeColumn
	uidColumn  // of the job
	seqColumn  // of the frame
	spanColumn // the body's offset and length, 32 bits each
	bodyPart
	partCount
)

var (
	errDamaged = errors.New("a checksum does not match")
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

func checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli) }

// seal appends the checksum of data[from:].
func seal(data []byte, from int) []byte {
	return binary.LittleEndian.AppendUint32(data, checksum(data[from:]))
}

// unseal checks and removes what seal added.
func unseal(data []byte) ([]byte, error) {
	end := len(data) - crc32.Size
	if end < 0 || checksum(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, errDamaged
	}
	return data[:end], nil
}

type column []byte

func (c column) len() int         { return len(c) / 8 }
func (c column) at(row int) int64 { return int64(binary.LittleEndian.Uint64(c[row*8 : row*8+8])) }

// row has a value for each column.
type row [bodyPart]int64

// extent locates a part in its segment's file.
type extent struct {
	Offset, Length int64
	Checksum       uint32
}

// table holds rows column by column, so that a scan reads only what it tests.
type table struct {
	Rows     int
	area                // of all rows but the strays
	Strays   [][2]int64 // the id and the time of each
	Statuses uint16
	Extents  [partCount]extent

	parts [partCount][]byte // until the segment is saved
	codec codec
}

// addBody stores a body, and returns its span.
func addBody[T any](t *table, value *T, code func(*codec, *T)) int64 {
	start := len(t.parts[bodyPart])
	t.codec = codec{data: t.parts[bodyPart]}
	code(&t.codec, value)
	t.parts[bodyPart], t.codec.data = seal(t.codec.data, start), nil
	return int64(start)<<32 | int64(len(t.parts[bodyPart])-start)
}

func (t *table) add(r row) {
	id, at := r[idColumn], r[timeColumn]
	if t.Rows == 0 {
		t.IDs, t.Times = bounds{id, id}, bounds{at, at}
	}
	t.Rows++
	t.IDs = bounds{min(t.IDs.Min, id), max(t.IDs.Max, id)}
	t.Times = bounds{min(t.Times.Min, at), max(t.Times.Max, at)}
	t.Statuses |= 1 << (r[keyColumn] & statusBits)
	for c, value := range r {
		t.parts[c] = binary.LittleEndian.AppendUint64(t.parts[c], uint64(value))
	}
}

// view reads one table, each part when it is first needed. After an error it yields zeros, and
// scan reports the error.
type view struct {
	*table
	segment *segment
	file    *os.File
	buffers [partCount][]byte
	loaded  [partCount]bool
	err     error
}

// scan shows a table of each segment, unless it is empty, to visit.
func (x *index) scan(segments []*segment, kind int, visit func(*view)) error {
	var v view
	for _, seg := range segments {
		if seg.Tables[kind].Rows == 0 {
			continue
		}
		v = view{table: &seg.Tables[kind], segment: seg, buffers: v.buffers}
		visit(&v)
		if v.file != nil {
			v.file.Close()
		}
		if v.err != nil {
			if errors.Is(v.err, errDamaged) || errors.Is(v.err, os.ErrNotExist) {
				x.damaged.Store(true)
			}
			return fmt.Errorf("read %s: %w", seg.path, v.err)
		}
	}
	return nil
}

func (v *view) readAt(into []byte, offset int64) {
	if v.file == nil && v.err == nil {
		v.file, v.err = os.Open(v.segment.path)
	}
	if v.err == nil {
		if _, err := v.file.ReadAt(into, offset); err != nil {
			v.err = errors.Join(errDamaged, err)
		}
	}
}

// part is valid until the visit ends.
func (v *view) part(p int) column {
	if v.segment.path == "" {
		return v.parts[p]
	}
	if !v.loaded[p] {
		e := v.Extents[p]
		v.buffers[p], v.loaded[p] = slices.Grow(v.buffers[p][:0], int(e.Length))[:e.Length], true
		v.readAt(v.buffers[p], e.Offset)
		if v.err == nil && checksum(v.buffers[p]) != e.Checksum {
			v.err = errDamaged
		}
		if v.err != nil {
			clear(v.buffers[p])
		}
	}
	return v.buffers[p]
}

func (v *view) at(c, row int) int64 { return v.part(c).at(row) }

// spanOf finds a row's body without reading a whole column for it. The body's own checksum guards the result.
func (v *view) spanOf(row int) (offset, length int64) {
	if v.segment.path == "" || v.loaded[spanColumn] || v.loaded[bodyPart] {
		span := v.at(spanColumn, row)
		return span >> 32, int64(uint32(span))
	}
	cell := make(column, 8)
	v.readAt(cell, v.Extents[spanColumn].Offset+int64(row)*8)
	offset, length = cell.at(0)>>32, int64(uint32(cell.at(0)))
	if offset < 0 || offset+length > v.Extents[bodyPart].Length {
		v.err = errDamaged
		return 0, 0
	}
	return offset, length
}

// decode reads the body of a row. To read many, load bodyPart first.
func decode[T any](v *view, row int, code func(*codec, *T)) *T {
	offset, length := v.spanOf(row)
	var body []byte
	if v.segment.path == "" || v.loaded[bodyPart] {
		body = v.part(bodyPart)[offset : offset+length]
	} else {
		body = make([]byte, length)
		v.readAt(body, v.Extents[bodyPart].Offset+offset)
	}
	value := new(T)
	if v.err == nil {
		body, v.err = unseal(body)
	}
	if v.err == nil {
		code(&codec{data: body, reading: true}, value)
	}
	return value
}
