package orc

import (
	"bytes"
	"math"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// lengthDecoder reads the lengths of texts, lists or maps.
type lengthDecoder struct {
	ints    *intDecoder
	scratch []int64
}

// next returns n lengths, which are all zero if any is out of range.
func (d *lengthDecoder) next(n int) []int64 {
	d.scratch = vector.Resize(d.scratch, n)
	d.ints.read(d.scratch)
	var all int64
	for _, length := range d.scratch {
		all |= length
	}
	if uint64(all) > math.MaxInt32 {
		d.ints.in.fail(corrupt("a length is negative or too large"))
		clear(d.scratch)
	}
	return d.scratch
}

// appendEnds adds n rows to v and its Offsets, and returns their total length.
func (d *lengthDecoder) appendEnds(v *vector.Vector, n int) int {
	start := v.Extend(n)
	v.Offsets = vector.Resize(v.Offsets, v.Len+1)
	end, ends := v.Offsets[start], v.Offsets[start+1:]
	for i, length := range d.next(n) {
		end += int(length)
		ends[i] = end
	}
	return end - v.Offsets[start]
}

// skip passes n lengths and returns their total.
func (d *lengthDecoder) skip(n int) (total int) {
	for ; n > 0 && d.ints.in.err == nil; n -= len(d.scratch) {
		for _, length := range d.next(min(n, 2*maxRun)) {
			total += int(length)
		}
	}
	return total
}

// emptyRows makes v's last n rows empty, which keeps v consistent after a failure.
func emptyRows(v *vector.Vector, n int) {
	for i := v.Len - n; i < v.Len; i++ {
		v.Offsets[i+1] = v.Offsets[i]
	}
}

func (b builder) texts(t *types.Type, r *ColumnReader) decoder {
	if !b.dictionary {
		return &textDecoder{reader: r, data: b.raw(streamData), lengths: lengthDecoder{ints: b.ints(streamLength, false)}}
	}
	b.part.whole = append(b.part.whole, b.streams[streamDictionary], b.streams[streamLength])
	return &dictionaryDecoder{
		reader:  r,
		codes:   b.ints(streamData, false),
		data:    b.open(streamDictionary),
		lengths: lengthDecoder{ints: b.untrackedInts(streamLength, false)},
		size:    b.dictionarySize,
		typ:     t,
	}
}

type textDecoder struct {
	reader  *ColumnReader
	data    *lazyStream
	lengths lengthDecoder
}

func (d *textDecoder) read(v *vector.Vector, n int) {
	size := d.lengths.appendEnds(v, n)
	if size == 0 {
		return
	}
	if !d.reader.take(size) {
		emptyRows(v, n)
		return
	}
	v.Data = d.data.readyFor(size).appendTo(v.Data, size)
	if d.data.in.err != nil {
		emptyRows(v, n)
	} else if v.Type.Kind == types.Char {
		trimPadding(v, v.Len-n)
	}
}

func (d *textDecoder) skip(n int) { d.data.skip(d.lengths.skip(n)) }

func trimPadding(v *vector.Vector, start int) {
	from := v.Offsets[start]
	for i := start; i < v.Len; i++ {
		text := bytes.TrimRight(v.Data[from:v.Offsets[i+1]], " ")
		from = v.Offsets[i+1]
		v.Offsets[i+1] = v.Offsets[i] + copy(v.Data[v.Offsets[i]:], text)
	}
	v.Data = v.Data[:v.Offsets[v.Len]]
}
