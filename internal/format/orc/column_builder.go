package orc

import (
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// builder makes the decoders of one part, in the order of their positions.
type builder struct {
	stripe *Stripe
	*stripeColumn
	part    *part
	present *bitDecoder
}

func (r *ColumnReader) newBuilder(c *Column) (builder, error) {
	if c.ID >= len(r.stripe.columns) {
		return builder{}, corrupt("a stripe footer lacks column %d", c.ID)
	}
	b := builder{stripe: r.stripe, stripeColumn: &r.stripe.columns[c.ID], part: &part{id: c.ID}}
	switch {
	case c.Type.Kind == types.Struct: // it has no values to encode, and cuDF gives it the encoding -1
	case b.unknownEncoding:
		return b, corrupt("a column of type %s has an unknown encoding", c.Type)
	case b.dictionary && c.Type.Layout() != types.Bytes:
		return b, corrupt("a column of type %s has a dictionary", c.Type)
	}
	r.parts = append(r.parts, b.part)
	if b.streams[streamPresent].Length > 0 {
		b.present = b.bits(streamPresent)
	}
	return b, nil
}

// open treats a missing stream as an empty one: a column that is all NULL may have none.
func (b builder) open(kind streamKind) *stream {
	in := b.stripe.streams.get()
	in.reset(b.stripe.source, b.stripe.tail.compression, b.streams[kind])
	return in
}

func (b builder) track(in *stream, seek func(*positions), runPositions int) {
	b.part.tracks = append(b.part.tracks, track{in, seek, runPositions})
}

func (b builder) raw(kind streamKind) *lazyStream {
	d := &lazyStream{in: b.open(kind)}
	b.track(d.in, d.seek, 0)
	return d
}

func (b builder) bytes(kind streamKind) *byteDecoder {
	d := &byteDecoder{in: b.open(kind)}
	b.track(d.in, d.seek, 1)
	return d
}

func (b builder) bits(kind streamKind) *bitDecoder {
	d := &bitDecoder{bytes: byteDecoder{in: b.open(kind)}}
	b.track(d.bytes.in, d.seek, 2)
	return d
}

func (b builder) untrackedInts(kind streamKind, signed bool) *intDecoder {
	d := b.stripe.integers.get()
	d.in, d.v2, d.signed, d.at, d.end = b.open(kind), b.v2, signed, 0, 0
	return d
}

func (b builder) ints(kind streamKind, signed bool) *intDecoder {
	d := b.untrackedInts(kind, signed)
	b.track(d.in, d.seek, 1)
	return d
}

func (b builder) nullable(values decoder) decoder {
	if b.present == nil {
		return values
	}
	return &nullableDecoder{present: b.present, values: values}
}

func (r *ColumnReader) newDecoder(c *Column) (decoder, error) {
	b, err := r.newBuilder(c)
	if err != nil {
		return nil, err
	}
	children := make([]decoder, len(c.Children))
	for i, child := range c.Children {
		if children[i], err = r.newDecoder(child); err != nil {
			return nil, err
		}
	}
	var values decoder
	switch t := c.Type; t.Kind {
	case types.Boolean:
		values = booleanDecoder{b.bits(streamData)}
	case types.TinyInt:
		values = tinyDecoder{b.bytes(streamData)}
	case types.Real, types.Double:
		values = floatDecoder{b.raw(streamData), t.FloatBits() / 8}
	case types.Decimal:
		values = &decimalDecoder{digits: b.raw(streamData), scales: b.ints(streamSecondary, true), scale: t.Scale}
	case types.Timestamp:
		values, err = b.timestamps(c)
	case types.IntervalDay:
		values = intervalDecoder{b.ints(streamData, true)}
	case types.Varchar, types.Char, types.Binary:
		values = b.texts(t, r)
	case types.Struct:
		values = structDecoder(children)
	case types.List, types.Map:
		values = &listDecoder{
			lengths: lengthDecoder{ints: b.ints(streamLength, false)}, children: children, width: width(c), reader: r,
		}
	case types.Union:
		values = &unionDecoder{tags: b.bytes(streamData), variants: children}
	default:
		values = integerDecoder{b.ints(streamData, true), t.Kind == types.Date && r.stripe.tail.isJulian(c)}
	}
	return b.nullable(values), err
}

// nullableDecoder puts NULLs between the values that are stored.
type nullableDecoder struct {
	present *bitDecoder
	values  decoder
	gaps    []bool
}

func (d *nullableDecoder) read(v *vector.Vector, n int) {
	d.gaps = vector.Resize(d.gaps, n)
	start := v.Len
	d.values.read(v, d.present.readInverted(d.gaps))
	v.Spread(start, d.gaps)
}

func (d *nullableDecoder) skip(n int) { d.values.skip(d.present.skip(n)) }
