package orc

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

type structDecoder []decoder

func (d structDecoder) read(v *vector.Vector, n int) {
	v.Extend(n)
	for i, field := range d {
		field.read(v.Children[i], n)
	}
}

func (d structDecoder) skip(n int) {
	for _, field := range d {
		field.skip(n)
	}
}

// listDecoder reads lists, and maps as lists of a key and a value.
type listDecoder struct {
	lengths  lengthDecoder
	children []decoder
	width    int64
	reader   *ColumnReader
}

var errTooManyElements = fault.New(fault.ErrLimit,
	"the lists or maps of a row are over the limit of %d values, plus four for each byte of the stripe", maxElements)

// width returns how many values each element of c brings, without the elements of lists in it.
func width(c *Column) (values int64) {
	for _, child := range c.Children {
		values++
		if child.Type.Kind == types.Struct || child.Type.Kind == types.Union {
			values += width(child)
		}
	}
	return values
}

func (d *listDecoder) read(v *vector.Vector, n int) {
	elements := d.lengths.appendEnds(v, n)
	const bytesPerValue = 16
	d.reader.take(int(min(int64(elements), maxElements) * d.width * bytesPerValue))
	// In steps, so that a forged length fails on the data that it lacks before much is allocated.
	for left := elements; left > 0; left -= vector.BatchRows {
		d.reader.elementsLeft -= int64(min(left, vector.BatchRows)) * d.width
		if d.reader.elementsLeft < 0 && !d.reader.overflowed {
			d.lengths.ints.in.fail(errTooManyElements)
		}
		if d.reader.err() != nil {
			emptyRows(v, n)
			return
		}
		for i, child := range d.children {
			child.read(v.Children[i], min(left, vector.BatchRows))
		}
	}
}

func (d *listDecoder) skip(n int) { structDecoder(d.children).skip(d.lengths.skip(n)) }

type unionDecoder struct {
	tags     *byteDecoder
	variants []decoder
	gaps     []bool
}

func (d *unionDecoder) nextTag() int {
	tag := int(d.tags.next())
	if tag >= len(d.variants) {
		d.tags.in.fail(corrupt("a union has the unknown tag %d", tag))
		return 0
	}
	return tag
}

func (d *unionDecoder) read(v *vector.Vector, n int) {
	tags := extendInts(v, n)
	for i := range tags {
		tags[i] = int64(d.nextTag())
	}
	d.gaps = vector.Resize(d.gaps, n)
	for variant, values := range d.variants {
		count := 0
		for i, tag := range tags {
			if d.gaps[i] = tag != int64(variant); !d.gaps[i] {
				count++
			}
		}
		values.read(v.Children[variant], count)
		v.Children[variant].Spread(v.Len-n, d.gaps)
	}
}

func (d *unionDecoder) skip(n int) {
	var counts [256]int
	for ; n > 0 && d.tags.in.err == nil; n-- {
		counts[d.nextTag()]++
	}
	for variant, values := range d.variants {
		values.skip(counts[variant])
	}
}
