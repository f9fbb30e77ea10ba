package orc

import (
	"encoding/binary"
	"math"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// extendInts adds n rows to v and returns their integers.
func extendInts(v *vector.Vector, n int) []int64 {
	start := v.Extend(n)
	return v.Ints[start:]
}

type booleanDecoder struct{ bits *bitDecoder }

func (d booleanDecoder) read(v *vector.Vector, n int) {
	values := extendInts(v, n)
	for i := range values {
		values[i] = int64(d.bits.next())
	}
}

func (d booleanDecoder) skip(n int) { d.bits.skip(n) }

type tinyDecoder struct{ *byteDecoder }

func (d tinyDecoder) read(v *vector.Vector, n int) {
	values := extendInts(v, n)
	for i := range values {
		values[i] = int64(int8(d.next()))
	}
}

// integerDecoder reads smallint, int, bigint and date.
type integerDecoder struct {
	ints   *intDecoder
	julian bool
}

func (d integerDecoder) read(v *vector.Vector, n int) {
	values := extendInts(v, n)
	d.ints.read(values)
	if d.julian {
		for i, day := range values {
			values[i] = types.FromJulian(day)
		}
	}
}

func (d integerDecoder) skip(n int) { d.ints.skip(n) }

// lazyStream adds up a seek and the skips after it, and moves only when it is read.
// So a lookup decompresses just the chunk that holds its value.
type lazyStream struct {
	in      *stream
	target  positions // the position of a pending seek
	pending int
}

func (l *lazyStream) seek(p *positions) {
	l.target, l.pending = append(l.target[:0], uint64(p.next())), 0
	if l.in.codec != codecNone {
		l.target = append(l.target, uint64(p.next()))
	}
}

func (l *lazyStream) skip(n int) { l.pending += n }

// readyFor is ready for a caller that will read size bytes.
func (l *lazyStream) readyFor(size int) *stream {
	const few = 1 << 10
	if len(l.target) > 0 && size <= few && l.in.expected.isLookup {
		l.in.expected.fewBytes = size
	}
	return l.ready()
}

func (l *lazyStream) ready() *stream {
	if len(l.target) > 0 {
		target := l.target
		l.in.seek(&target, l.pending)
	} else if l.pending > 0 {
		l.in.skip(l.pending)
	}
	l.target, l.pending = l.target[:0], 0
	return l.in
}

type floatDecoder struct {
	data *lazyStream
	size int
}

func (d floatDecoder) read(v *vector.Vector, n int) {
	start := v.Extend(n)
	for values := v.Floats[start:]; len(values) > 0; {
		step := min(len(values), maxRun)
		raw := d.data.readyFor(step * d.size).take(step * d.size)
		if d.size == 4 {
			for i := range step {
				values[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:])))
			}
		} else {
			for i := range step {
				values[i] = math.Float64frombits(binary.LittleEndian.Uint64(raw[8*i:]))
			}
		}
		values = values[step:]
	}
}

func (d floatDecoder) skip(n int) { d.data.skip(n * d.size) }
