package orc

import (
	"github.com/minisql/minisql/internal/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/types"
	"github.com/minisql/minisql/internal/vector"
)

// decoder gives the values of one column in order. It reports a failure through its streams.
type decoder interface {
	// read appends the next n values to v.
	read(v *vector.Vector, n int)
	skip(n int)
}

// ColumnReader reads one column of a stripe. It reads nothing until rows are asked for,
// and passes the rows between by seeking where it can.
type ColumnReader struct {
	stripe *Stripe
	column *Column
	root   decoder
	parts  []*part
	row    int64 // the row that the decoders are at

	positions []uint64
}

// part is one of the ORC columns that a reader needs: its own, a struct above it, or one inside it.
type part struct {
	id     int
	tracks []track         // in the order of their positions in the row index
	whole  []storage.Range // streams that have no positions
}

// track is a stream, with the decoder that has to seek along with it.
type track struct {
	in           *stream
	seek         func(*positions)
	runPositions int // how many of its positions are the decoder's
}

// Column returns a reader for c, which is the root or lies below structs only.
func (s *Stripe) Column(c *Column) (*ColumnReader, error) {
	if c.Encrypted {
		return nil, fault.New(fault.ErrUnsupported, "encrypted columns are not supported")
	}
	r := &ColumnReader{stripe: s, column: c}
	var err error
	r.root, err = r.newDecoder(c)
	// A struct that is NULL has no entry in its fields.
	for above := c.Parent; above != nil && err == nil; above = above.Parent {
		var b builder
		if b, err = r.newBuilder(above); err == nil {
			r.root = b.nullable(r.root)
		}
	}
	return r, err
}

// Read makes v hold n rows from the given one on. If rows is not nil, v gets only those of them,
// which count from first and ascend.
func (r *ColumnReader) Read(v *vector.Vector, first int64, n int, rows []int32) error {
	v.Reset(r.column.Type)
	if rows == nil {
		return r.readRun(v, first, n)
	}
	for len(rows) > 0 {
		run := 1
		for run < len(rows) && rows[run] == rows[0]+int32(run) {
			run++
		}
		if err := r.readRun(v, first+int64(rows[0]), run); err != nil {
			return err
		}
		rows = rows[run:]
	}
	return nil
}

func (r *ColumnReader) readRun(v *vector.Vector, first int64, n int) error {
	if stride := r.stripe.tail.Stride; stride > 0 && first != r.row && first/stride > r.row/stride {
		if err := r.seek(int(first / stride)); err != nil {
			return err
		}
	}
	if first > r.row {
		r.root.skip(int(first - r.row))
	}
	r.root.read(v, n)
	r.row = first + int64(n)
	return r.err()
}

func (r *ColumnReader) err() error {
	for _, p := range r.parts {
		for _, t := range p.tracks {
			if t.in.err != nil {
				return t.in.err
			}
		}
	}
	return nil
}

// seek moves to the start of a row group, if every part has a row index.
func (r *ColumnReader) seek(group int) error {
	for _, p := range r.parts {
		if len(p.tracks) == 0 {
			continue
		}
		if index, err := r.stripe.rowIndex(p.id); err != nil || len(index) == 0 {
			return err
		}
	}
	for _, p := range r.parts {
		if len(p.tracks) == 0 {
			continue
		}
		entry := r.stripe.columns[p.id].index[group].positions(r.positions[:0])
		r.positions = entry.rest
		for _, t := range p.tracks {
			t.seek(&entry)
		}
		if entry.short && p.tracks[len(p.tracks)-1].in.extent.Length > 0 {
			return corrupt("the row index of column %d lacks positions", p.id)
		}
	}
	r.row, _ = r.stripe.GroupRows(group)
	return nil
}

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
	if b.dictionary && c.Type.Layout() != types.Bytes {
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
		values, err = b.timestamps(t)
	case types.Varchar, types.Char, types.Binary:
		values = b.texts(t)
	case types.Struct:
		values = structDecoder(children)
	case types.List, types.Map:
		values = &listDecoder{lengths: lengthDecoder{ints: b.ints(streamLength, false)}, children: children, reader: r}
	case types.Union:
		values = &unionDecoder{tags: b.bytes(streamData), variants: children}
	default:
		values = integerDecoder{b.ints(streamData, true), t.Kind == types.Date && r.stripe.tail.julian}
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
